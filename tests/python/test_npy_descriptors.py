"""Every descriptor of a .npy header, against what NumPy makes of the same file."""

import itertools
import string
import warnings

import numpy as np
import pytest

import twinarray

SIZED = [f"{kind}{size}" for kind in "biufcdB?" for size in (0, 1, 2, 3, 4, 8, 16, 32)]
TYPES = [*string.ascii_letters, "?", *SIZED, *np.sctypeDict, "f08", "f+8", "f 8", "f8 ", "f8,"]
ORDERS = ["", "<", ">", "=", "|", "!"]


def descriptors():
    for order, name in itertools.product(ORDERS, TYPES):
        yield order + name
    for before, shape, after, name in itertools.product(
        ORDERS, ["()", "() ", "1", "(1,)", "(1, 1)", "2", "(2,)"], ORDERS, ["d", "i2 ", "float32"]
    ):
        yield before + shape + after + name
    for shape in (), 1, (1,), (1, 1), 2, (2,):
        yield ">i4", shape
        yield ("d", ()), shape
    yield [("x", "<f8")]


def write(path, descriptor):
    """A file of three elements, or of 24 bytes if NumPy knows no such type."""
    try:
        size = np.lib.format.descr_to_dtype(descriptor).base.itemsize
    except (TypeError, ValueError, SyntaxError):
        size = 8
    header = repr({"descr": descriptor, "fortran_order": False, "shape": (3,)}).encode() + b"\n"
    values = bytes([1, 0, 1] if size == 1 else range(1, 3 * size + 1))
    path.write_bytes(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + values)


def loaded_by_numpy(path):
    """The values, or None unless they are of a type that a file may hold."""
    try:
        values = np.load(path)
    except (TypeError, ValueError, SyntaxError):
        return None
    is_numpys = values.dtype.kind in "biufc" and values.dtype.type.__module__ == "numpy"
    return values if is_numpys and values.dtype.char not in "gG" else None


def test_a_descriptor_loads_as_in_numpy_or_is_refused(tmp_path):
    path, taken = tmp_path / "a.npy", 0
    for descriptor in descriptors():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            write(path, descriptor)
            expected = loaded_by_numpy(path)
        if expected is None:
            with pytest.raises(twinarray.FormatError, match=r"dtype|pickled"):
                pytest.fail(f"{descriptor!r} loads as {twinarray.load(path)!r}")
            continue
        found = twinarray.load(path).numpy()
        assert found.dtype == expected.dtype.newbyteorder("="), descriptor
        assert found.tolist() == expected.tolist(), descriptor
        taken += 1
    assert taken > 250
