"""Every reduction and running reduction, in every type, gives NumPy's types and values."""

import itertools
from functools import partial

import numpy as np
import pytest
from enumeration import (
    BFLOAT16,
    INTEGERS,
    LAYOUTS,
    REALS,
    TYPES,
    assert_agrees,
    assert_matches,
    needs_bfloat16,
    nothing_comes_down,
    on_device,
    small_values,
    special_values,
)

import twinarray
from twinarray import _core

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ROWS = _core.reductions
RUNNING = {
    "cumsum": np.cumsum,
    "cumprod": np.cumprod,
    "cummin": np.minimum.accumulate,
    "cummax": np.maximum.accumulate,
}
AXES = [None, 0, 1, -1, (0, 1), (2, 0), (1, 2), (0, 1, 2), ()]
ROUNDED = {"prod", "mean", "variance", "stddev", "abs_sum", "norm"}


def widened(x):
    return x.astype({"f": "f8", "c": "c16"}.get(x.dtype.kind, x.dtype))


def magnitudes(x):
    return abs(x.astype(object)) if x.dtype.kind in "iu" else abs(widened(x))


def abs_sum(x, **options):
    if x.dtype.kind in "fc":
        return magnitudes(x).sum(**options).astype("f8" if x.dtype == "f2" else x.real.dtype)
    return abs(x.astype("f8" if x.dtype == "u8" else "i8")).sum(**options)


def norm(x, **options):
    dtype = x.real.dtype if x.dtype.char in "fF" else "f8"
    return np.sqrt((abs(x.astype("G")) ** 2).sum(**options)).astype(dtype)


def model(name, x, **options):
    """The reduction in double precision, rounded to NumPy's type."""
    if name in ("abs_argmin", "abs_argmax"):
        return getattr(np, name[4:])(magnitudes(x), **options)
    if not ROWS[name].numpy_name:
        return {"abs_sum": abs_sum, "norm": norm}[name](x, **options)
    function = getattr(np, ROWS[name].numpy_name)
    dtype = np.asarray(function(x, **options)).dtype
    return np.asarray(function(widened(x), **options)).astype(dtype)


def check(name, x, a, **options):
    if name.startswith("abs_arg") and isinstance(options.get("axis"), tuple):
        return  # NumPy has no positions over several axes to compare with.
    assert_agrees(
        partial(getattr(twinarray, name), a, **options),
        partial(model, name, x, **options),
        ulps=16 if name in ROUNDED and x.dtype != "f2" else int(name in ROUNDED),
        note=f"{name} of {x.dtype} {x.shape}, {options}",
        zero_signs=False,
    )


def cases(device, dtype):
    """Each new form of a kernel is compiled on a GPU, so there most types take only one."""
    if device.device.kind == "cuda" and dtype != "float32":
        return [("rows", 1)]
    return itertools.product(LAYOUTS, AXES)


@pytest.mark.parametrize("name", ROWS)
def test_a_reduction_in_each_type_and_layout_over_each_set_of_axes(device, name):
    for dtype in TYPES:
        x = small_values(dtype, (3, 4, 5))
        arrays = {layout: lay_out(x) for layout, lay_out in LAYOUTS.items()}
        if ROWS[name].result_type(arrays["rows"]) is not None:
            with nothing_comes_down():
                getattr(twinarray, name)(arrays["rows"], 1)
        for layout, axis in cases(device, dtype):
            check(name, x, arrays[layout], axis=axis, keepdims=layout == "stepped")


@needs_bfloat16
@pytest.mark.parametrize("name", ROWS)
def test_a_reduction_in_bfloat16_rounds_that_of_float32(device, name):
    x = small_values("float32", (3, 4, 5))
    expected = model(name, x, axis=1)
    expected = expected.astype("bfloat16") if expected.dtype == "f4" else expected
    result = getattr(twinarray, name)(on_device(x.astype("bfloat16")), 1)
    assert_matches(result, expected, ulps=int(name in ROUNDED), zero_signs=False)


@pytest.mark.parametrize("name", ROWS)
def test_a_reduction_of_each_pair_of_special_values(device, name):
    for dtype in [*INTEGERS, *REALS]:
        values = special_values(dtype)
        if name in ("variance", "stddev") and dtype in ("int64", "uint64"):
            values = values[abs(values.astype(float)) < 2**53]
        if name in ("variance", "stddev") and dtype == "float64":  # Squares leave the range.
            values = values[~np.isfinite(values) | ((abs(values) > 1e-100) & (abs(values) < 1e100))]
        x = np.stack(np.meshgrid(values, values), axis=1)
        check(name, x, on_device(x), axis=1)


@pytest.mark.parametrize("name", ROWS)
def test_a_reduction_of_empty_single_and_broadcast_arrays(device, name):
    for shape, axis in itertools.product([(0, 3), (3, 0), (0, 0), (1, 1)], [None, 0, 1, 2]):
        x = small_values("float32", shape)
        check(name, x, on_device(x), axis=axis)
    x = small_values("float32", (4, 1))
    check(name, x[2, 0, ...], on_device(x)[2, 0, ...])
    for axis in None, 0, 1, 2:
        spread = twinarray.broadcast_to(on_device(x), (2, 4, 3))
        check(name, np.broadcast_to(x, (2, 4, 3)), spread, axis=axis)


@pytest.mark.parametrize("name", ROWS)
@pytest.mark.parametrize("shape", [(3, 40001), (40001, 3), (301, 257)], ids=str)
def test_a_reduction_of_a_large_array(device, name, shape):
    x = small_values("float32", shape)
    if name == "prod":
        x = np.where(x > 0, np.float32(1), np.float32(-1))
    a = on_device(x)
    for axis in None, 0, 1:
        check(name, x, a, axis=axis)
    check(name, x.ravel()[1:], a.reshape(-1)[1:])


def running_model(name, x, axis):
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    return RUNNING[name](widened(x), axis).astype(RUNNING[name](x, axis).dtype)


@pytest.mark.parametrize("name", RUNNING)
@pytest.mark.parametrize("dtype", TYPES)
def test_a_running_reduction(device, name, dtype):
    x = small_values(dtype, (3, 4, 5))
    for layout, axis in cases(device, dtype):
        if not isinstance(axis, tuple):
            a = LAYOUTS[layout](x)
            is_refused = x.dtype.kind == "c" and name in ("cummin", "cummax")
            with nothing_comes_down(but=x.nbytes if is_refused else 0):
                result = getattr(twinarray, name)(a, axis)
            expected = running_model(name, x, axis)
            assert_matches(result, expected, ulps=8 * (name == "cumprod"), zero_signs=False)


@pytest.mark.parametrize("name", RUNNING)
@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32", BFLOAT16])
def test_a_running_reduction_of_special_values(device, name, dtype):
    x = np.stack(np.meshgrid(*[special_values(dtype)] * 2), axis=1)
    if dtype == "bfloat16":
        expected = running_model(name, x.astype("f4"), 1).astype(dtype)
    else:
        expected = running_model(name, x, 1)
    assert_matches(getattr(twinarray, name)(on_device(x), 1), expected, zero_signs=False)


@pytest.mark.parametrize("name", RUNNING)
@pytest.mark.parametrize("shape", [(3, 40001), (40001, 3), (0, 3)], ids=str)
def test_a_running_reduction_of_a_large_or_empty_array(device, name, shape):
    x = np.random.default_rng(0).integers(-(2**40), 2**40, shape) | 1
    for axis in None, 0, 1:
        assert_matches(getattr(twinarray, name)(on_device(x), axis), running_model(name, x, axis))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std", "cumsum", "cumprod"])
def test_a_result_type_by_dtype_or_by_the_output(name):
    with twinarray.use("sim"):
        for source, target in itertools.product(TYPES, TYPES):
            x = np.array([[0, 1, 2, 3], [2, 1, 5, 7]]).astype(source)
            ours, numpys = getattr(on_device(x), name), getattr(x, name)
            note, ulps = f"{source} to {target}", 4
            assert_agrees(
                partial(ours, 0, dtype=target), partial(numpys, 0, dtype=target), ulps, note
            )
            shape = numpys(0).shape
            assert_agrees(
                partial(ours, 0, out=twinarray.zeros(shape, target)),
                partial(numpys, 0, out=np.zeros(shape, target)),
                ulps,
                note,
            )


def test_degrees_of_freedom(device):
    x = small_values("float64", (3, 4))
    for name, ddof in itertools.product(["var", "std"], [1, 1.5, 4, 5]):
        with nothing_comes_down():
            result = getattr(on_device(x), name)(axis=1, ddof=ddof)
        assert_matches(result, getattr(np, name)(x, axis=1, ddof=ddof), ulps=4)


def test_an_output_may_overlap_the_input(device):
    x = small_values("int64", (5, 5))
    a = on_device(x)
    with nothing_comes_down():
        row = a[1]
        assert a.sum(1, out=row) is row
        a[::-1].cumsum(0, out=a)
    x[1] = x.sum(1)
    assert_matches(a, x[::-1].cumsum(0))


def test_the_other_options_of_numpy_run_on_the_host(device):
    x = small_values("float32", (3, 4))
    a, out = on_device(x), np.zeros(4, "f4")
    assert_matches(a.sum(1, where=a > 0), x.sum(1, where=x > 0))
    assert_matches(a.max(initial=9), x.max(initial=9))
    assert a.sum(0, out=out) is out
    assert out.tolist() == x.sum(0).tolist()
