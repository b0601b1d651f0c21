"""What follows from the core's tables, bfloat16, and what the core leaves to NumPy."""

import operator
import pickle
import threading

import numpy as np
import pytest
from enumeration import assert_matches, needs_bfloat16, nothing_comes_down, on_device

import twinarray
from twinarray import _core


def test_every_row_is_a_public_function_with_its_description():
    for table in _core.functions, _core.reductions:
        for name, row in table.items():
            assert name in twinarray.__all__
            if name not in ("divide", "round", "clip", "real", "imag"):
                assert row.description in getattr(twinarray, name).__doc__


def test_every_ufunc_of_the_table_stays_on_the_device():
    with twinarray.use("sim"):
        x = np.array([1, 2, 3], "uint8")
        a = on_device(x)
        for row in _core.functions.values():
            ufunc = getattr(np, row.numpy_name, None)
            if isinstance(ufunc, np.ufunc):
                with nothing_comes_down(), np.errstate(all="ignore"):
                    result, expected = ufunc(*[a] * row.arity), ufunc(*[x] * row.arity)
                assert_matches(result, expected, ulps=2, note=row.name)


OPERATORS = "add sub mul truediv floordiv mod pow and or xor lshift rshift lt le gt ge eq ne"


@pytest.mark.parametrize("name", OPERATORS.split())
def test_every_operator_stays_on_the_device(gpu, name):
    x, y = np.array([[7], [2]], "uint16"), np.array([1, 2, 3], "uint8")
    function, a = getattr(operator, f"__{name}__"), on_device(x)
    with nothing_comes_down():
        results = function(a, on_device(y)), function(y, a), function(3, a), function(a, y[1])
    expected = function(x, y), function(y, x), function(3, x), function(x, y[1])
    for result, wanted in zip(results, expected, strict=True):
        assert_matches(result, wanted)


def test_a_softmax_brings_nothing_down(gpu):
    x = np.random.default_rng(0).normal(size=(50, 70)).astype("f4")

    def softmax(m):
        e = np.exp(m - m.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    with nothing_comes_down():
        result = softmax(on_device(x))
    assert_matches(result, softmax(x), ulps=16)


def test_a_call_runs_at_its_place():
    with twinarray.use("cpu"):
        a = twinarray.asarray([[3.0, 1.0], [2.0, 4.0]])
        results = [
            twinarray.less(a, 2, place="sim:1"),
            a.var(0, place="sim:1"),
            a.argsort(place="sim:1"),
            twinarray.roll(a, 1, place="sim:1"),
            twinarray.arange(3, place="sim:1"),
        ]
    assert {each.status("sim:1") for each in results} == {"synchronized"}
    assert "synchronized" not in {each.status(twinarray.host) for each in results}


def test_a_promoting_broadcast_update_is_one_step_for_other_threads(device):
    a, ones = twinarray.zeros((8, 8), "f4"), twinarray.ones(8, "f8")

    def count():
        with twinarray.use(device):
            for _ in range(200):
                operator.iadd(a, ones)

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_matches(a, np.full((8, 8), 800, "f4"))


def test_long_double_is_computed_on_the_host(device):
    x = np.array([[1, 2], [3, 4]], np.longdouble) / 3
    a = on_device(x)
    for work in (
        lambda m: m * m + 1,
        lambda m: m.sum(0),
        lambda m: m.cumsum(),
        lambda m: m @ m,
        lambda m: m[m > 0.5],
        lambda m: m.take([1, 0], 1),
        lambda m: m.astype("f4") + np.longdouble(1),
    ):
        assert np.array_equal(work(a).numpy(), work(x))
    a[...] = a[1]
    assert np.array_equal(a.numpy(), x[[1, 1]])


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda a: a.__iadd__(300), twinarray.ValueTooLargeError, "300.*int8"),
        (lambda a: a.__ipow__(-1), ValueError, "negative integer powers"),
        (lambda a: twinarray.where(a, a.T, 0), twinarray.ShapeError, "2 x 3.*3 x 2"),
        (lambda a: twinarray.where(a, 0.5, 0, out=a), TypeError, "output of int8"),
        (lambda a: a[0].__iadd__(a), twinarray.ShapeError, "2 x 3.*3 long"),
        (lambda a: twinarray.erf(a * 1j), TypeError, "erf.*complex"),
        (lambda a: twinarray.less(a), TypeError, "2 operands"),
        (lambda a: (a / 2) & 1, TypeError, "bitwise_and"),
        (lambda a: a.sum(2), np.exceptions.AxisError, "axis 2"),
        (lambda a: a.sum((0, -2)), ValueError, "repeated"),
        (lambda a: a.sum(ddof=1), TypeError, "ddof"),
        (lambda a: a.max(dtype="f4"), TypeError, "dtype"),
        (lambda a: a.max(1, out=a[0]), twinarray.ShapeError, "2 long.*3 long"),
        (lambda a: a[:0].min(0), ValueError, "no element"),
    ],
)
def test_bad_operands_are_named_before_anything_moves(work, error, words):
    with twinarray.use("sim"):
        a = twinarray.ones((2, 3), "int8")
        with nothing_comes_down(), pytest.raises(error, match=words):
            work(a)
        assert a.tolist() == [[1] * 3] * 2


@needs_bfloat16
def test_bfloat16_is_an_element_type(device):
    x = np.array([[1.5, -2], [0.25, 3]], "bfloat16")
    a = on_device(x)
    a[0, 0] = x[0, 0] = 7
    assert type(a[0, 1]) is x.dtype.type
    assert a.tolist() == x.tolist()
    assert "bfloat16" in repr(a)
    assert_matches(pickle.loads(pickle.dumps(a)), x)
    with a.read_write(twinarray.host) as view:
        view[1] = x[1] = 0.5
    assert_matches(a * 2.0 + x[0, 1], (x.astype("f4") * 2 - 2).astype(x.dtype))
    for other, result in ("i1", "bfloat16"), ("i2", "f4"), ("f2", "f4"), ("i4", "f8"), ("c8", "c8"):
        assert (a + twinarray.ones(2, other)).dtype == result


@needs_bfloat16
def test_bfloat16_crosses_dlpack():
    a = twinarray.asarray([1.5, -2], "bfloat16")
    with a.read("cpu") as scope:
        assert_matches(twinarray.from_dlpack(scope, copy=True), np.array([1.5, -2], "bfloat16"))
