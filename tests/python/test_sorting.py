"""Sorting, searching and counting give NumPy's results, on the device."""

import itertools

import numpy as np
import pytest
from enumeration import (
    BFLOAT16,
    LAYOUTS,
    ORDERED,
    assert_matches,
    nothing_comes_down,
    on_device,
    small_values,
    special_values,
)

import twinarray


def shuffled(dtype, shape):
    return np.random.default_rng(0).choice(special_values(dtype), shape)


def comparable(x):
    return x.astype("f4") if x.dtype.name == "bfloat16" else x


def order_of(x, axis, descending=False):
    if not descending:
        return np.argsort(comparable(x), axis, stable=True)
    return x.shape[axis] - 1 - np.flip(order_of(np.flip(x, axis), axis), axis)


@pytest.mark.parametrize("dtype", [*ORDERED, BFLOAT16])
@pytest.mark.parametrize("shape", [(5, 33), (2, 20001), (0, 3)], ids=str)
def test_sorts_are_stable_either_way(device, dtype, shape):
    x = shuffled(dtype, shape)
    a = on_device(x)
    for axis, descending in itertools.product([0, 1], [False, True]):
        with nothing_comes_down():
            values = twinarray.sort(a, axis, descending=descending)
            order = a.argsort(axis, descending=descending)
        assert_matches(order, order_of(x, axis, descending))
        assert_matches(values, np.take_along_axis(x, order.numpy(), axis))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_method_sorts_in_place(device, layout):
    x = small_values("int32", (3, 4, 5))
    a = LAYOUTS[layout](x)
    assert_matches(twinarray.sort(a, None), np.sort(x, None))
    for axis in 1, 0, -1:
        with nothing_comes_down():
            assert a.sort(axis, kind="stable") is None
        x.sort(axis)
        assert_matches(a, x)


def test_complex_numbers_are_ordered_on_the_host(device):
    x = small_values("complex64", (4, 5))
    a = on_device(x)
    assert_matches(a.argsort(0), x.argsort(0, stable=True))
    assert_matches(twinarray.unique(a), np.unique(x))
    a.sort()
    assert_matches(a, np.sort(x))
    assert_matches(a[0].searchsorted(0.5j), np.sort(x)[0].searchsorted(0.5j))


@pytest.mark.parametrize("dtype", [*ORDERED, BFLOAT16])
def test_searchsorted(device, dtype):
    x, sought = shuffled(dtype, 50), special_values(dtype)[:, None]
    x = x[order_of(x, 0)]
    a, b = on_device(x), on_device(sought)
    for side in "left", "right":
        with nothing_comes_down():
            found = a.searchsorted(b, side)
        assert_matches(found, comparable(x).searchsorted(comparable(sought), side))


def test_searchsorted_promotes_and_takes_a_sorter(device):
    x = np.array([3, -1, 7, 3], "int8")
    for sought in 300, 2.5, [3, -200]:
        found = on_device(x).searchsorted(sought, sorter=x.argsort())
        assert_matches(found, np.searchsorted(x, sought, sorter=x.argsort()))


@pytest.mark.parametrize("dtype", ORDERED)
@pytest.mark.parametrize("equal_nan", [True, False])
def test_unique(device, dtype, equal_nan):
    for x in shuffled(dtype, (30, 11)), shuffled(dtype, 0):
        a = on_device(x)
        with nothing_comes_down(but=64):
            parts = twinarray.unique(a, True, True, True, equal_nan=equal_nan)
            values = twinarray.unique(a, equal_nan=equal_nan)
        expected = np.unique(x, True, True, True, equal_nan=equal_nan)
        for part, wanted in zip((values, *parts), (expected[0], *expected), strict=True):
            assert_matches(part, wanted, zero_signs=False)
    assert len(twinarray.unique(a, return_counts=True)) == 2


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "float64"])
def test_histogram(device, dtype):
    x = np.random.default_rng(0).uniform(0, 100, (200, 201)).round(1).astype(dtype)
    weights = small_values("float64", x.shape)
    a, w = on_device(x), on_device(weights)
    for bins in (10,), (7, (10, 80)), (5000, (0, 100)), ([0, 1, 1, 50.5, 99],):
        for ours, numpys in (None, None), (w, weights):
            with nothing_comes_down(but=64):
                counts, edges = twinarray.histogram(a, *bins, weights=ours)
            expected = np.histogram(x, *bins, weights=numpys)
            assert_matches(edges, expected[1], ulps=2)
            assert_matches(counts, np.histogram(x, edges.numpy(), weights=numpys)[0])


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "int64"])
def test_bincount(device, dtype):
    x = np.random.default_rng(0).integers(0, 200, 40001).astype(dtype)
    weights = small_values("float32", x.shape)
    a, w = on_device(x), on_device(weights)
    with nothing_comes_down(but=64):
        counts, sums = twinarray.bincount(a), twinarray.bincount(a, w, 300)
    assert_matches(counts, np.bincount(x))
    assert_matches(sums, np.bincount(x, weights, 300))
    assert_matches(twinarray.bincount([], minlength=2), [0, 0])


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda a: a.sort(1), np.exceptions.AxisError, "axis 1"),
        (lambda a: a.sort(kind="fastest"), ValueError, "kind"),
        (lambda a: a.as_read_only().sort(), twinarray.AccessError, "read-only"),
        (lambda a: twinarray.sort(a * 1j, descending=True), TypeError, "complex"),
        (lambda a: a.searchsorted(1, "middle"), ValueError, "middle"),
        (lambda a: twinarray.histogram(a, 0), ValueError, "bin"),
        (lambda a: twinarray.histogram(a, "auto"), TypeError, "auto"),
        (lambda a: twinarray.histogram(a, [2, 1]), ValueError, "edges"),
        (lambda a: twinarray.histogram(a, weights=[1, 2]), ValueError, "2 long.*3 long|3 long.*2"),
        (lambda a: twinarray.bincount(a), ValueError, "negative"),
        (lambda a: twinarray.bincount(a / 2), TypeError, "float64"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(device, work, error, words):
    a = on_device([3, -1, 2])
    with pytest.raises(error, match=words):
        work(a)
    assert a.tolist() == [3, -1, 2]
