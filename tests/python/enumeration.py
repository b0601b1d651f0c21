"""The types, values and layouts that the maths is tested in, and how results are compared."""

import contextlib

import numpy as np
import pytest

import twinarray

try:
    import ml_dtypes
except ImportError:
    ml_dtypes = None

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
REALS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
ORDERED = ["bool", *INTEGERS, *REALS]
TYPES = [*ORDERED, *COMPLEX]

needs_bfloat16 = pytest.mark.skipif(ml_dtypes is None, reason="ml_dtypes is not installed")
BFLOAT16 = pytest.param("bfloat16", marks=needs_bfloat16)


def limits(dtype):
    return (ml_dtypes if np.dtype(dtype).name == "bfloat16" else np).finfo(dtype)


def is_inexact(dtype):
    return np.dtype(dtype).kind not in "biu"


def special_values(dtype):
    """Ordinary values and the extremes. Complex ones are finite, and off the branch cuts."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        least, most, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        signed = [-1, -2, -7, least, least + 1] if least else []
        return np.array([0, 1, 2, 3, 7, bits - 1, bits, 100, most - 1, most, *signed], dtype)
    if dtype.kind == "c":
        return np.array([0.5 + 0.25j, -1.5 + 2j, 3 - 0.75j, -0.125 - 2.5j, 1e-3 + 1e-4j], dtype)
    info = limits(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 1e-3, 0.5, 1, 1.5, 2, 2.5, 7, info.max, np.inf]
    sizes = np.array([float(size) for size in sizes])
    return np.array([*sizes, *-sizes, np.nan]).astype(dtype)


def small_values(dtype, shape, seed=0):
    """Values with many ties, whose sums are exact."""
    dtype = np.dtype(dtype)
    real, imaginary = np.random.default_rng(seed).integers(
        0 if dtype.kind in "bu" else -3, 4, (2, *shape)
    )
    made = {"b": real % 2, "c": (real + 1j * imaginary) / 2}.get(dtype.kind)
    return np.array((real if dtype.kind in "iu" else real / 2) if made is None else made, dtype)


def on_device(values):
    """An array whose only copy is at the current place."""
    return twinarray.asarray(values, place=twinarray.current_place())


def _stepped(values, step):
    whole = np.ones([extent * abs(step) for extent in values.shape], values.dtype)
    key = (*[slice(None, None, step)] * values.ndim, ...)
    whole[key] = values
    return on_device(whole)[key]


#: Each gives an array of the same values.
LAYOUTS = {
    "rows": on_device,
    "columns": lambda values: on_device(np.array(values, order="F")),
    "stepped": lambda values: _stepped(values, 2),
    "backwards": lambda values: _stepped(values, -1),
}


@contextlib.contextmanager
def nothing_comes_down(but=0):
    """`but` is room for the counts and checks that an operation reads."""
    before = twinarray.stats()
    yield
    assert (twinarray.stats() - before).bytes_to_host <= but


def assert_matches(actual, expected, ulps=0, note="", zero_signs=True):
    """The same type, shape and values. With no `ulps`, real zeros have the same signs too."""
    assert isinstance(actual, twinarray.Array), note
    actual, expected = actual.numpy(), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), note
    if not is_inexact(expected.dtype):
        wrong = actual != expected
    else:
        info = limits(expected.dtype)
        wide = complex if expected.dtype.kind == "c" else float
        with np.errstate(all="ignore"):
            actual, expected = actual.astype(wide), expected.astype(wide)
            room = ulps * (float(info.eps) * abs(expected) + float(info.smallest_subnormal))
            is_near = np.isfinite(expected) & (abs(actual - expected) <= room)
        wrong = ~(is_near | (actual == expected) | (np.isnan(actual) & np.isnan(expected)))
        if zero_signs and not ulps and wide is float:
            wrong |= (expected == 0) & (np.signbit(actual) != np.signbit(expected))
    assert not wrong.any(), (
        f"{note}: at {np.argwhere(wrong)[:4].tolist()}, "
        f"{actual[wrong][:4]} should be {expected[wrong][:4]}"
    )


def assert_agrees(ours, numpys, ulps=0, note="", **options):
    """Both raise the same kind of error, or both give the same."""
    try:
        expected = numpys()
    except (TypeError, ValueError, OverflowError, IndexError) as error:
        with pytest.raises(type(error)):
            ours()
    else:
        assert_matches(ours(), expected, ulps, note, **options)
