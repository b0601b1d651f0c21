"""Every elementwise function and cast, in every type, gives NumPy's types and values."""

import itertools
import math
import warnings

import numpy as np
import pytest
from enumeration import (
    BFLOAT16,
    COMPLEX,
    INTEGERS,
    LAYOUTS,
    REALS,
    TYPES,
    assert_agrees,
    assert_matches,
    is_inexact,
    needs_bfloat16,
    nothing_comes_down,
    on_device,
    small_values,
    special_values,
)

import twinarray
from twinarray import _core

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ROWS = _core.functions
BINARY = [name for name, row in ROWS.items() if row.arity == 2]

#: The functions whose real results are not correctly rounded, and more for complex numbers.
ROUNDED = {
    *("pow", "cbrt", "hypot", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf"),
    *("logaddexp", "sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
}
ROUNDED_IF_COMPLEX = {
    *("multiply", "divide", "true_divide", "square", "reciprocal", "abs", "sign", "sqrt")
}

#: NumPy's choice between zeros of two signs depends on the processor.
PICK_A_ZERO = {"minimum", "maximum", "clip"}


def erf(x):
    dtype = np.cbrt(x).dtype
    return np.vectorize(math.erf, [float])(np.asarray(x, dtype)).astype(dtype)


def reciprocal(x):
    """NumPy leaves the reciprocal of an integer 0 undefined."""
    return np.reciprocal(x) if is_inexact(x.dtype) else np.where(x == 0, 0, np.reciprocal(x))


def nextafter(x, y):
    """Of equal halves, NumPy gives the first, and C the second."""
    result = np.nextafter(x, y)
    x, y = np.asarray(x, result.dtype), np.asarray(y, result.dtype)
    return np.where(x == y, y, result)


def log1p(x):
    """NumPy's complex one loses digits near 0."""
    return np.log1p(x.astype("G")).astype(x.dtype) if x.dtype.kind == "c" else np.log1p(x)


MODELS = {"divide": np.divide, "round": np.round, "erf": erf}
MODELS |= {"reciprocal": reciprocal, "nextafter": nextafter, "log1p": log1p}


def model_of(name):
    return MODELS.get(name) or getattr(np, ROWS[name].numpy_name)


def tolerance(name, *operands):
    if any(np.iscomplexobj(each) for each in operands):
        return {"ulps": 16 if name in ROUNDED | ROUNDED_IF_COMPLEX else 0}
    return {"ulps": 6 if name in ROUNDED else 0, "zero_signs": name not in PICK_A_ZERO}


def operands_for(name, *dtypes):
    """Each combination of the types' special values, as vectors."""
    lists = [special_values(dtype) for dtype in dtypes]
    if name == "pow" and not any(map(is_inexact, dtypes)):
        lists[1] = lists[1][lists[1] >= 0]
    if len(set(dtypes)) > 1 and any(dtype in COMPLEX for dtype in dtypes):
        lists = [
            each[(abs(each.astype(complex)) > 0.1) & (abs(each.astype(complex)) < 4)]
            for each in lists
        ]
    return [grid.ravel() for grid in np.meshgrid(*lists, indexing="ij")]


def check(name, values, arrays=None):
    arrays = arrays or [on_device(x) if isinstance(x, np.ndarray) else x for x in values]
    note = f"{name} of {[getattr(x, 'dtype', x) for x in values]}"
    assert_agrees(
        lambda: getattr(twinarray, name)(*arrays),
        lambda: model_of(name)(*values),
        note=note,
        **tolerance(name, *values),
    )


@pytest.mark.parametrize("name", ROWS)
def test_a_function_in_each_type(device, name):
    for dtype in TYPES:
        values = operands_for(name, *[dtype] * ROWS[name].arity)
        arrays = [on_device(x) for x in values]
        if ROWS[name].result_type(tuple(arrays)) is not None:
            with nothing_comes_down(but=8 if name == "pow" else 0):
                getattr(twinarray, name)(*arrays)
        check(name, values, arrays)


@needs_bfloat16
@pytest.mark.parametrize("name", ROWS)
def test_a_function_in_bfloat16_rounds_that_of_float32(device, name):
    values = operands_for(name, *["bfloat16"] * ROWS[name].arity)

    def expected():
        if name == "nextafter":
            return nextafter(*values)
        result = model_of(name)(*(x.astype("f4") for x in values))
        return result.astype("bfloat16") if result.dtype == "f4" else result

    options = tolerance(name) | {"ulps": int(name in ROUNDED)}
    assert_agrees(lambda: getattr(twinarray, name)(*map(on_device, values)), expected, **options)


@pytest.mark.parametrize("name", BINARY)
def test_a_function_in_each_pair_of_types(name):
    with twinarray.use("cpu"):
        for pair in itertools.permutations(TYPES, 2):
            check(name, operands_for(name, *pair))


@pytest.mark.parametrize("name", ["add", "less"])
@pytest.mark.parametrize("first", ["bool", "int8", "int64", "uint64", "float16"])
def test_operands_convert_as_they_load(gpu, name, first):
    for second in "uint8", "int32", "uint64", "float32", "complex64":
        check(name, operands_for(name, first, second))


@pytest.mark.parametrize("name", ["where", "clip"])
def test_three_operands_promote(name):
    with twinarray.use("cpu"):
        for types in itertools.product(["bool", "int8", "uint32", "float32"], TYPES, TYPES):
            check(name, [small_values(dtype, (9,), i) for i, dtype in enumerate(types)])


@pytest.mark.parametrize("name", BINARY)
def test_python_numbers_are_weak_and_numpy_scalars_strong(name):
    numbers = [
        True,
        3,
        -2,
        2.5,
        1.5 - 1j,
        np.int16(3),
        np.uint64(3),
        np.float32(2.5),
        np.float64(3),
    ]
    if name != "pow":
        numbers += [300, 2**40]
    with twinarray.use("cpu"):
        for dtype, number in itertools.product(TYPES, numbers):
            x = np.array([1, 2, 3, 1], dtype)
            check(name, [x, number])
            check(name, [number, x])


@pytest.mark.parametrize("name", ["add", "true_divide", "less", "equal", "greater_equal"])
def test_integers_beyond_a_type(device, name):
    for dtype, number in itertools.product(
        ["uint8", "int64", "uint64", "float32"], [-1, 256, 2**63, 2**64, -(2**70)]
    ):
        check(name, [special_values(dtype), number])


@pytest.mark.parametrize("name", ROWS)
def test_a_long_array_aligned_and_not(device, name):
    dtype = "int32" if name.startswith("bitwise") else "float32"
    count = 2**15 + 37
    values = [np.resize(x, count) for x in operands_for(name, *[dtype] * ROWS[name].arity)]
    arrays = [on_device(x) for x in values]
    check(name, values, arrays)
    check(name, [x[1:] for x in values], [a[1:] for a in arrays])


@pytest.mark.parametrize("dtype", TYPES)
def test_a_long_array_of_each_type(device, dtype):
    x, y = (small_values(dtype, (2**15 + 37,), seed) for seed in (1, 2))
    a, b = on_device(x), on_device(y)
    assert_matches(a + b, x + y)
    assert_matches(a[1:] == b[:-1], x[1:] == y[:-1])


@pytest.mark.parametrize("name", ROWS)
def test_a_function_in_each_layout(name):
    dtype, arity = "uint8" if name.startswith("bitwise") else "float64", ROWS[name].arity
    with twinarray.use("sim"):
        for shape, lay_out in itertools.product([(), (0, 3), (2, 3, 5)], LAYOUTS.values()):
            values = [small_values(dtype, shape, seed) for seed in range(arity)]
            check(name, values, [lay_out(x) for x in values])


SHAPES = [(), (1,), (5,), (3, 1), (3, 5), (2, 1, 5), (0, 1, 1), (4,)]


@pytest.mark.parametrize("left", LAYOUTS)
def test_layouts_and_shapes_broadcast(device, left):
    for right, one, other in itertools.product(LAYOUTS, SHAPES, SHAPES):
        x, y = small_values("int16", one, 1), small_values("float32", other, 2)
        check("subtract", [x, y], [LAYOUTS[left](x), LAYOUTS[right](y)])


@pytest.mark.parametrize("extent", [6, 200])
def test_an_output_may_overlap_its_operands(device, extent):
    views = [
        lambda a: a[1:, 1:],
        lambda a: a[:-1, :-1],
        lambda a: a[:0:-1, 1:],
        lambda a: a[1:, 1:].T,
    ]
    for target, source in itertools.product(
        views, [*views, lambda a: a[2, 1:], lambda a: a[1:, :1]]
    ):
        x = small_values("int16", (extent, extent))
        a = on_device(x)
        with nothing_comes_down():
            np.subtract(target(a), source(a), out=target(a))
        np.subtract(target(x), source(x), out=target(x))
        assert_matches(a, x)


@pytest.mark.parametrize("stored", TYPES)
def test_an_output_takes_results_of_its_kind_or_below(stored):
    with twinarray.use("sim"):
        for dtype in TYPES:
            x, y = small_values(stored, (4,), 1), small_values(dtype, (4,), 2)
            a, b = on_device(x), on_device(y)
            with nothing_comes_down():
                try:
                    x += y
                except TypeError as error:
                    with pytest.raises(type(error)):
                        a += b
                else:
                    a += b
            assert_matches(a, x)


def converted(x, dtype):
    """As NumPy, but a real number beyond an integer type becomes its limit, and NaN becomes 0."""
    if dtype not in INTEGERS or not is_inexact(x.dtype):
        return x.astype(dtype)
    info = np.iinfo(dtype)
    reals = np.nan_to_num(x.astype(complex).real).tolist()
    return np.array([min(max(int(each), info.min), info.max) for each in reals], dtype)


@pytest.mark.parametrize("source", [*TYPES, BFLOAT16])
@pytest.mark.parametrize("target", [*TYPES, BFLOAT16])
def test_casts(device, source, target):
    x = special_values(source)
    a = on_device(x)
    with warnings.catch_warnings(record=True) as caught, nothing_comes_down():
        warnings.simplefilter("always")
        result = a.astype(target)
    drops_a_part = source in COMPLEX and target not in ["bool", *COMPLEX]
    found = [(each.category, each.filename) for each in caught]
    assert found == [(np.exceptions.ComplexWarning, __file__)] * drops_a_part
    assert_matches(result, converted(x.real if drops_a_part else x, target))


@pytest.mark.parametrize("dtype", REALS)
def test_the_first_of_equal_zeros_is_picked(device, dtype):
    x = np.array([0.0, -0.0], dtype)
    for function in twinarray.minimum, twinarray.maximum:
        assert_matches(function(on_device(x), on_device(-x)), x)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_special_values(device, dtype):
    x = np.array([complex(np.inf, 0), complex(0, np.nan), complex(1, -np.inf), 0], dtype)
    for name in "isnan", "isinf", "isfinite", "abs", "logical_not", "conj", "real", "imag":
        check(name, [x])
    huge = np.array([3 + 4j], dtype) * (np.finfo(dtype).max / 8)
    check("abs", [huge])
    assert_matches(on_device(huge) / on_device(huge), np.ones(1, dtype), ulps=2)
    assert np.isnan((on_device(x) * on_device(x))[0].imag)  # The plain formula has inf * 0.


@pytest.mark.parametrize("dtype", ["int16", *REALS, "complex64"])
def test_rounding_to_decimals(device, dtype):
    x = np.array([1.255, -17.5, 25.125, 0.05, 149]).astype(dtype)
    for decimals in -1, 0, 1, 2:
        assert_matches(on_device(x).round(decimals), x.round(decimals))


def test_clip_takes_missing_and_distant_bounds(device):
    x = special_values("uint8")
    for bounds in (None, 7), (2, None), (None, None), (-1, 300), (3, 300), (2.5, 7), (9, 2):
        assert_matches(on_device(x).clip(*bounds), np.clip(x, *bounds))
