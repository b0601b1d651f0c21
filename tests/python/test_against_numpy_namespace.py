"""`twinarray.numpy` gives what NumPy gives, with no fallback unless one is expected."""

import warnings

import expressions
import numpy
import pytest
from expressions import assert_same, evaluate, on_device, operands

import twinarray
import twinarray.numpy

REALS = ["int32", "uint8", "float32", "float64"]
GROUPS = {
    "ANY_TYPE": [*REALS, "bool", "complex128"],
    "ORDERED_TYPES": [*REALS, "bool"],
    "REAL_TYPES": ["int64", "float32", "float64"],
    "SOLVES": ["int64", "float32", "complex128"],
    "OWN_TYPES": ["float64"],
    "HABITS": ["float64"],
}


def check(source, dtype):
    names = operands(dtype)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            expected = evaluate(source, numpy, names)
    except (TypeError, ValueError, IndexError, ZeroDivisionError) as error:
        kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
        with pytest.raises((kind, twinarray.FallbackError) if kind is TypeError else kind):
            evaluate(source, twinarray.numpy, on_device(names))
    else:
        assert_same(evaluate(source, twinarray.numpy, on_device(names)), expected, source)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize(
    ("group", "dtype"), [(group, dtype) for group, types in GROUPS.items() for dtype in types]
)
def test_an_expression_stays_on_the_device(device, monkeypatch, subtests, group, dtype):
    monkeypatch.setenv("TWIN_FALLBACK", "error")
    for source in getattr(expressions, group):
        with subtests.test(source):
            check(source, dtype)


@pytest.mark.parametrize("source", expressions.FALLBACKS)
def test_a_fallback_gives_arrays_or_is_refused(device, monkeypatch, source):
    check(source, "float64")
    monkeypatch.setenv("TWIN_FALLBACK", "error")
    with pytest.raises(twinarray.FallbackError):
        evaluate(source, twinarray.numpy, on_device(operands("float64")))


@pytest.mark.parametrize("module", ["", "linalg", "fft", "random"])
def test_every_name_of_numpy_is_there(module):
    ours, theirs = (getattr(each, module, each) for each in (twinarray.numpy, numpy))
    needs_tools = {"f2py", "test"}
    assert [n for n in theirs.__all__ if n not in needs_tools and not hasattr(ours, n)] == []
    with pytest.raises(AttributeError, match="no_such_name"):
        _ = ours.no_such_name


@pytest.mark.parametrize(
    "view",
    expressions.lines("""
        np.ravel(m) ¦ np.reshape(m, -1) ¦ np.transpose(m) ¦ np.moveaxis(m, 0, 1) ¦ np.rot90(m)
        np.atleast_3d(m) ¦ np.split(m, 2)[1] ¦ np.unstack(m)[2] ¦ np.asarray(m) ¦ np.real(m)
        m.view() ¦ np.einsum("ij->ji", m) ¦ np.ascontiguousarray(m) ¦ m.astype(float, copy=False)
        np.ravel(m.T) ¦ m.flatten() ¦ np.array(m) ¦ np.copy(m) ¦ m.flat[:] ¦ np.meshgrid(m[0])[0]
        np.block(m) ¦ +m ¦ np.sum(m, ()) ¦ np.concatenate([m]) ¦ np.nan_to_num(m)
        np.clip(m, None, None) ¦ np.round(m) ¦ np.tile(m, 1) ¦ np.roll(m, 0) ¦ np.pad(m, 0)
        np.select([k], [m]) ¦ m[True] ¦ np.real_if_close(m)
    """),
)
def test_a_write_goes_through_exactly_where_it_does_in_numpy(device, view):
    check(f"r = {view}; r[...] = 9; m", "float64")


@pytest.mark.parametrize(
    "change",
    expressions.lines("""
        np.ravel(x)[0] = 1 ¦ np.split(x, 2)[1][0] = 1 ¦ np.real(x)[0] = 1 ¦ np.atleast_3d(x)[0] = 1
        np.einsum("ii->i", x)[0] = 1 ¦ np.nan_to_num(x, copy=False) ¦ np.trim_zeros(x[0])[0] = 1
    """),
)
def test_a_write_reaches_numpys_own_array(device, change):
    names = {"x": numpy.full((2, 2), numpy.nan)}
    ours, theirs = (evaluate(f"{change}; x", each, names) for each in (twinarray.numpy, numpy))
    assert_same(ours, theirs, change, numpy.ndarray)


def test_a_part_is_read_only_while_a_write_would_miss_its_array(device):
    c = twinarray.asarray([1 + 2j, 3j])
    part = c[1:].real
    assert not part.writable
    del c
    assert part.writable
    assert not twinarray.from_dlpack(numpy.ones(2, complex)).imag.writable


def test_a_reduction_of_version_0_1_is_still_written_in_place(device):
    total = same = twinarray.ones(3).sum()
    total += 1
    assert same.item() == 4


@pytest.mark.parametrize(
    "source",
    expressions.lines("""
        np.lib.stride_tricks.as_strided(m[:, ::2], (2, 2), (56, 16)) ¦ i.view(">i8")
        np.lib.stride_tricks.as_strided(v[2:], (3, 3), (-8, 8))
        np.lib.stride_tricks.as_strided(v[:2], (3,))
    """),
)
def test_bytes_that_would_be_misread_are_refused(device, source):
    with pytest.raises((TypeError, twinarray.ShapeError), match=r"as_strided|byte order"):
        evaluate(source, twinarray.numpy, on_device(operands("float64")))
