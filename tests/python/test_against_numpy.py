"""Random indexing and operations give NumPy's values, types, shapes and errors."""

import operator
import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from strategies import NUMBERS, assert_same, dtypes, shapes, twins_of, values

import twinarray

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

python_numbers = st.sampled_from([0, 1, 2, -3, 300, 2**40, True, 0.5, -2.0, 1 + 2j])


def outcome(work):
    try:
        return work()
    except (TypeError, ValueError, OverflowError, IndexError) as error:
        return error


def assert_agree(ours, numpys, close=False):
    """Both raise the same kind of error, or both give the same."""
    actual, expected = outcome(ours), outcome(numpys)
    if isinstance(expected, Exception):
        assert isinstance(actual, type(expected)), actual
    elif isinstance(actual, Exception):
        raise actual
    else:
        assert_same(actual, expected, close)


def keys(shape):
    return hnp.basic_indices(shape, max_dims=5, allow_newaxis=True, allow_ellipsis=True)


@given(st.data(), values())
def test_asarray_takes_any_strides(device, data, whole):
    view = np.asarray(whole[data.draw(keys(whole.shape))])
    view = view.transpose(data.draw(st.permutations(range(view.ndim))))
    if data.draw(st.booleans()):
        view = np.broadcast_to(view, (2, *view.shape))
    place = data.draw(st.sampled_from([None, device]))
    array = twinarray.asarray(view, place=place)
    assert_same(array, view)
    assert_same(pickle.loads(pickle.dumps(array)), view)
    assert_same(twinarray.transpose(twinarray.from_dlpack(view)), view.T)


@given(st.data(), values())
def test_chains_of_views_read_alike(device, data, expected):
    array = data.draw(twins_of(expected))
    for _ in range(2):
        key = data.draw(keys(expected.shape))
        array, expected = array[key], expected[key]
        assert_same(array, expected)
        assert isinstance(array, np.generic) == isinstance(expected, np.generic)
        if isinstance(array, np.generic):
            break
        array, expected = array.T, expected.T
        assume(expected.ndim <= 5)


@given(st.data(), values())
def test_programs_of_writes_leave_the_same_values(device, data, expected):
    array = data.draw(twins_of(expected))
    for _ in range(4):
        key = data.draw(keys(expected.shape))
        shape = np.shape(expected[key])
        kind = data.draw(st.sampled_from(["number", "numpy", "twin", "itself", "double", "scope"]))
        if kind == "number":
            array[key] = expected[key] = data.draw(st.integers(0, 100))
        elif kind == "itself" and shape:
            array[key] = array[key][::-1]
            expected[key] = expected[key][::-1].copy()
        elif kind == "double":
            array[key] += array[key]
            expected[key] += expected[key]
        elif kind == "scope" and shape:
            with array[key].overwrite(twinarray.host) as view:
                view[...] = expected[key] = 1
        else:
            part = tuple(data.draw(st.sampled_from([n, 1])) for n in shape)
            dtype = data.draw(st.sampled_from([expected.dtype, "uint8"]))
            source = data.draw(values(dtype, part[data.draw(st.integers(0, len(part))) :]))
            array[key] = source if kind == "numpy" else data.draw(twins_of(source))
            expected[key] = source
    assert_same(twinarray.transpose(array), expected.T)
    assert_same(array, expected)


EDGES = [2**31 - 1, 2**31, -(2**31) - 1, 2**24 + 1, 2**63 - 1, 2**63, 3.5e38, np.int64(2**40)]


@given(dtypes, st.lists(st.sampled_from(EDGES) | st.integers() | st.floats() | python_numbers))
def test_an_element_is_converted_alike(dtype, numbers):
    array, expected = twinarray.zeros(1, dtype), np.zeros(1, dtype)

    def store(a, number):
        a[0] = number
        return a[0]

    for number in numbers:
        assert_agree(partial(store, array, number), partial(store, expected, number))


@given(st.data(), values(shape=hnp.array_shapes()))
def test_lists_and_masks_index_alike(device, data, expected):
    array = data.draw(twins_of(expected))
    key = data.draw(
        hnp.integer_array_indices(expected.shape)
        | hnp.arrays(bool, expected.shape)
        | st.lists(st.integers(-3, 3), min_size=1, max_size=3)
    )
    ours = twinarray.asarray(key) if isinstance(key, np.ndarray) else key
    assert_agree(lambda: array[ours], lambda: expected[key])
    outcome(lambda: array.__setitem__(ours, 7))
    outcome(lambda: expected.__setitem__(key, 7))
    assert_same(array, expected)


@given(st.data(), values())
def test_reshape_is_a_view_when_numpys_is(device, data, whole):
    order = data.draw(st.sampled_from("CF"))
    whole = np.array(whole, order=order)
    array = twinarray.asarray(whole, order=order, place=device)
    key = data.draw(keys(whole.shape))
    assume(np.ndim(whole[key]) > 0)
    shape = data.draw(st.lists(st.sampled_from([-1, -1, 1, 2, 3]), min_size=1, max_size=3))
    order = data.draw(st.sampled_from("CF"))

    def reshape_and_clear(a):
        reshaped = a[key].reshape(shape, order=order)
        before = reshaped.copy()
        reshaped[...] = 0
        return before

    assert_agree(lambda: reshape_and_clear(array), lambda: reshape_and_clear(whole))
    assert_same(array, whole)


@st.composite
def operands(draw, shape):
    """A value for NumPy, and the same as an array, a NumPy array or a number."""
    kind = draw(st.sampled_from(["twin", "twin", "twin", "numpy", "scalar", "python"]))
    if kind == "python":
        return (draw(python_numbers),) * 2
    expected = draw(values(shape=() if kind == "scalar" else shape))
    if kind == "twin":
        return expected, draw(twins_of(expected))
    return (expected[()],) * 2


def without_zeros(value):
    """Complex infinities and zero's powers are documented to differ."""
    return not np.any(np.asarray(value) == 0)


@pytest.mark.parametrize("names", ["add sub mul", "truediv pow", "floordiv lt eq and_"])
@given(st.data(), hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=3))
def test_operators_promote_and_broadcast_alike(device, names, data, pair):
    name = data.draw(st.sampled_from(names.split()))
    x = data.draw(values(shape=pair.input_shapes[0]))
    a = data.draw(twins_of(x))
    y, b = data.draw(operands(pair.input_shapes[1]))
    if name in ("truediv", "pow") and "c" in (x.dtype.kind, np.asarray(y).dtype.kind):
        assume(without_zeros(x) and without_zeros(y))
    assume(name != "pow" or np.all(np.abs(y) < 10))
    function = getattr(operator, name)
    close = name in ("truediv", "pow")
    assert_agree(lambda: function(a, b), lambda: function(x, y), close)
    assert_agree(lambda: function(b, a), lambda: function(y, x), close)
    if in_place := getattr(operator, "i" + name.rstrip("_"), None):
        before = x.copy()
        expected = outcome(lambda: in_place(x, y))
        assert_agree(lambda: in_place(a, b), lambda: expected, close)
        assert_same(a, before if isinstance(expected, Exception) else x, close)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_power_of_a_half_is_a_square_root(device, dtype):
    x = np.array([-0.0, -np.inf, 4], dtype)
    roots = twinarray.asarray(x, place=device) ** 0.5
    assert_same(roots, x**0.5)
    assert np.signbit(roots[0])


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_whole_powers_of_complex_numbers_are_exact(device, dtype):
    x = np.array([1j, -1, 1 + 1j, 2 - 3j], dtype)
    for exponent in (1, 3, 4, 7):
        assert_same(twinarray.asarray(x, place=device) ** exponent, x**exponent)


def test_booleans_square_and_conjugate_alike(device):
    x = np.array([True, False])
    a = twinarray.asarray(x, place=device)
    assert_same(a**2, x**2)
    assert_same(np.power(a, 2), np.power(x, 2))
    assert_same(a.conj(), x.conj())


def test_divmod_agrees(device):
    x = np.array([7, -7], "int32")
    a = twinarray.asarray(x, place=device)
    pairs = zip((*divmod(a, 2), *divmod(9.5, a)), (*divmod(x, 2), *divmod(9.5, x)), strict=True)
    for actual, expected in pairs:
        assert_same(actual, expected)


UNARY = "abs conj sqrt exp log sin cos tan tanh floor ceil round real imag negate transpose"


@given(st.data(), values(), st.sampled_from(UNARY.split()))
def test_functions_of_one_agree(device, data, expected, name):
    array = data.draw(twins_of(expected))
    reference = np.negative if name == "negate" else getattr(np, name)
    assert_agree(lambda: getattr(twinarray, name)(array), lambda: reference(expected), close=True)
    assert_agree(lambda: twinarray.asarray(reference(array)), lambda: reference(expected), True)


REDUCTIONS = ["sum", "mean", "min", "max", "argmin", "argmax", "cumsum", "sort"]


@given(st.data(), values(), st.sampled_from(REDUCTIONS), st.sampled_from([None, None, 0, -1]))
def test_reductions_agree(device, data, expected, name, axis):
    array = data.draw(twins_of(expected))
    reference = getattr(np, name)
    numpys = partial(reference, expected, axis=axis)
    assert_agree(lambda: getattr(twinarray, name)(array, axis), numpys, name == "mean")
    assert_agree(lambda: twinarray.asarray(reference(array, axis=axis)), numpys, name == "mean")


@given(st.data(), values())
def test_magnitudes_agree(device, data, expected):
    array = data.draw(twins_of(expected))
    sizes = np.abs(expected.astype(complex)).ravel()
    assert float(twinarray.norm(array)) == pytest.approx(np.linalg.norm(sizes), rel=1e-6)
    assert float(twinarray.abs_sum(array)) == pytest.approx(sizes.sum(), rel=1e-6)
    if sizes.size:
        assert sizes[twinarray.abs_argmax(array)] == pytest.approx(sizes.max())


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@given(st.data(), values(), dtypes)
def test_casts_agree(device, data, expected, dtype):
    assume(dtype.kind != "u" or expected.dtype.kind not in "fc")  # Undefined when negative.
    assert_same(data.draw(twins_of(expected)).astype(dtype), expected.astype(dtype))


@given(st.data(), hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=1))
def test_products_agree(device, data, pair):
    x, y = (data.draw(values(shape=shape)) for shape in pair.input_shapes)
    a, b = data.draw(twins_of(x)), data.draw(twins_of(y))
    assert_same(a @ b, x @ y)
    assert_same(x @ b, x @ y)
    assert_same(twinarray.dot(a, b), np.dot(x, y))
    assert_same(twinarray.vdot(a, a), np.vdot(x, x))


@given(st.data(), st.integers(1, 6), st.sampled_from([(), (1,), (3,)]))
def test_solves_agree(device, data, n, columns):
    x = data.draw(values(st.sampled_from(NUMBERS).map(np.dtype), (n, n)))
    x += 60 * np.eye(n, dtype=x.dtype)
    y = data.draw(values(st.sampled_from(NUMBERS).map(np.dtype), (n, *columns)))
    a, b = data.draw(twins_of(x)), data.draw(twins_of(y))
    assert_same(twinarray.solve(a, b), np.linalg.solve(x, y), close=True)
    assert_same(twinarray.inverse(a), np.linalg.inv(x), close=True)
    assert twinarray.lu(a).log_determinant() == pytest.approx(np.linalg.slogdet(x), rel=1e-4)


@given(st.data(), values(shape=shapes), st.integers(0, 30), st.integers(1, 2))
def test_printing_agrees(device, data, expected, threshold, edge):
    with np.printoptions(threshold=threshold, edgeitems=edge):
        assert str(data.draw(twins_of(expected))) == str(expected)
