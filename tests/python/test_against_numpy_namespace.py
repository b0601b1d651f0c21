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
