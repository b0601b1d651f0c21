"""Lists, integer arrays and masks as keys, and the functions that take indices."""

import itertools
import operator
from functools import partial

import numpy as np
import pytest
from enumeration import (
    BFLOAT16,
    INTEGERS,
    LAYOUTS,
    TYPES,
    assert_agrees,
    assert_matches,
    nothing_comes_down,
    on_device,
    small_values,
)

import twinarray

#: Room for the counts and verdicts that an operation waits for.
CHECKS = 64

PARTS = [
    1,
    slice(None, None, -2),
    None,
    ...,
    [2, 0],
    np.array([[0], [-1], [1]]),
    np.array([True, False, True]),
    np.eye(3, dtype=bool)[::-1] & [True, True, False],
]


def ours(key):
    return tuple(on_device(part) if isinstance(part, np.ndarray) else part for part in key)


def check_key(x, key, lay_out=on_device):
    a = lay_out(x)
    assert_agrees(lambda: a[ours(key)], lambda: x[key], note=key)
    try:
        values = (-np.arange(x[key].size)).reshape(x[key].shape).astype(x.dtype)
    except IndexError:
        with pytest.raises(IndexError):
            a[ours(key)] = 1
        assert_matches(a, x)
        return
    expected = x.copy()
    for value in values, 1, values[..., :1], values[None] if values.ndim < 8 else 2:
        a[ours(key)] = on_device(value) if np.ndim(value) else value
        expected[key] = value if np.ndim(value) <= values.ndim else values
        assert_matches(a, expected, note=key)


@pytest.mark.parametrize("first", range(len(PARTS)))
def test_every_key_of_up_to_four_parts_places_its_axes_as_numpy_does(first):
    x = np.arange(3**4).reshape(3, 3, 3, 3)
    with twinarray.use("cpu"):
        for count in range(4):
            for rest in itertools.product(PARTS, repeat=count):
                key = (PARTS[first], *rest)
                if any(isinstance(part, list | np.ndarray) for part in key):
                    check_key(x, key)


KEYS = {
    "list": ([3, 0, 3, -1],),
    "last axis": (..., np.array([[1, 0], [4, 1]])),
    "apart": (np.array([0, 2]), slice(None), np.array([1, 4])),
    "mask": (np.arange(60).reshape(4, 3, 5) % 3 == 0,),
    "mask of rows": (np.array([True, False, True, True]),),
    "inner mask": (slice(1, None), np.arange(15).reshape(3, 5) % 4 == 0),
    "empty list": ([],),
    "empty mask": (np.zeros(4, bool),),
    "true": (True,),
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_keys_in_each_layout(device, key, layout):
    check_key(np.arange(60, dtype="f4").reshape(4, 3, 5), key, LAYOUTS[layout])


@pytest.mark.parametrize("dtype", [*TYPES, BFLOAT16])
def test_elements_of_each_type_are_picked_on_the_device(device, dtype):
    x = small_values(dtype, (40001,))
    picks = np.random.default_rng(0).integers(-len(x), len(x), 50000)
    mask, values = picks[: len(x)] > 0, small_values(dtype, (50000,), 1)
    a, p, m, v = map(on_device, (x, picks, mask, values))
    with nothing_comes_down(but=CHECKS):
        taken, selected = a[p], a[m]
        a[p] = v
        a[m] = v[: len(selected)]
    assert_matches(taken, x[picks])
    assert_matches(selected, x[mask])
    x[picks] = values
    x[mask] = values[: mask.sum()]
    assert_matches(a, x)
    with nothing_comes_down(but=CHECKS):
        twinarray.add_at(a, p, v)
        (found,) = a.nonzero()
    np.add.at(x, picks, values)
    assert_matches(a, x, zero_signs=False)
    assert_matches(found, x.nonzero()[0])


@pytest.mark.parametrize("dtype", INTEGERS)
def test_indices_of_each_type(device, dtype):
    check_key(np.arange(200.0), (np.array([127, 0, 5], dtype),))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("values_shape", [(2, 90, 70, 3), (90, 1, 3), (70, 1), (2, 1, 70, 1)])
def test_the_last_of_many_repeats_stays_however_the_values_broadcast(device, order, values_shape):
    random = np.random.default_rng(15)
    expected = np.zeros((2, 40, 50, 3), order=order)
    array = twinarray.asarray(expected, order=order)
    key = (slice(None), random.integers(-40, 40, (90, 1)), random.integers(-50, 50, (90, 70)))
    values = np.asarray(random.integers(1, 30_000, values_shape), np.int16, order=order)
    array[key] = twinarray.asarray(values, order=order)[..., ::-1]
    spread = np.broadcast_to(values[..., ::-1], (2, 90, 70, 3))
    for i, j in np.ndindex(90, 70):
        expected[:, key[1][i, 0], key[2][i, j]] = spread[:, i, j]
    np.testing.assert_array_equal(array.numpy(), expected)


@pytest.mark.parametrize("where", [list, np.array, on_device])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 512, 513, 9000])
def test_the_last_repeat_stays_in_lists_that_nearly_rise(device, where, count):
    """Short lists on the host, and rising ones on a device, are not sorted for repeats."""
    size, rising = 10_000, np.arange(count)
    lists = [rising, rising[::-1], rising - 1, np.minimum(rising, count - 2), rising + size - count]
    lists += [np.append(-size, rising[:-1]), np.append(rising[1:] + size - count, -1)]
    for picks in lists:
        x, values = np.zeros((size, 2)), np.arange(1.0, count + 1)
        a, given = on_device(x), where(picks.tolist() if where is list else picks)
        a[given, on_device(picks * 0)] = on_device(values)
        for i, value in zip(picks, values, strict=True):
            x[i, 0] = value
        assert_matches(a, x)
        assert_matches(a[given], x[picks])
        with pytest.raises(IndexError, match="index 2, which is out of bounds for axis 1"):
            a[given, on_device(rising * 0 + 2)] = on_device(values)
        assert_matches(a, x)


def test_swapping_two_rows_moves_nothing_and_never_waits(gpu):
    x = np.arange(64.0).reshape(8, 8)
    a = on_device(x)
    before, launches = twinarray.stats(), twinarray.launch_count()
    a[[1, -2]] = a[[-2, 1]]
    assert (twinarray.stats(), twinarray.launch_count()) == (before, launches + 2)
    x[[1, -2]] = x[[-2, 1]]
    assert_matches(a, x)


@pytest.mark.parametrize("size", [4095, 4096, 4097, 2048 * 4096, 2049 * 4096 + 1])
def test_masks_at_the_ends_of_their_groups(device, size):
    mask = np.random.default_rng(size).random(size, np.float32) < 0.3
    np.testing.assert_array_equal(on_device(mask).nonzero()[0].numpy(), mask.nonzero()[0])


def test_values_and_indices_may_overlap_the_array(device):
    x = np.random.default_rng(0).permutation(5000)
    a = on_device(x)
    a[a] = a[::-1]
    x[x.copy()] = x[::-1].copy()
    assert_matches(a, x)
    a[a >= 0] = a[::-1]
    assert_matches(a, x[::-1])


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_take_and_put(device, mode):
    x = np.arange(12.0).reshape(3, 4)
    for picks, axis in itertools.product(
        [1, [[2, -1], [0, 2]], [-20, 3, 40], []], [None, 0, -1, 2]
    ):
        take = operator.methodcaller("take", picks, axis=axis, mode=mode)
        assert_agrees(partial(take, on_device(x)), partial(take, x), note=(picks, axis))
    for picks, values in itertools.product([5, [[2, -1], [0, 2]]], [7, [7, 8, 9], np.ones((2, 4))]):
        a, expected = on_device(x), x.copy()
        np.put(a, picks, values, mode)
        np.put(expected, picks, values, mode)
        assert_matches(a, expected)


@pytest.mark.parametrize("mode", ["wrap", "clip"])
def test_unchecked_indices_never_wait(gpu, mode):
    x, picks = np.arange(5000.0), np.arange(-3000, 9000, 3)
    a, p = on_device(x), on_device(picks)
    before = twinarray.stats()
    taken = twinarray.take(a, p, mode=mode)
    twinarray.put(a, p, -1, mode=mode)
    assert twinarray.stats() == before
    assert_matches(taken, x.take(picks, mode=mode))
    x.put(picks, -1, mode=mode)
    assert_matches(a, x)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("ufunc", [np.minimum, np.maximum])
def test_extremes_at_places_that_many_values_contend_for(device, ufunc, dtype):
    rng = np.random.default_rng(5)
    picks = np.minimum(rng.geometric(0.01, 40_000), 1003) - 1
    x, values = (rng.integers(-120, 120, n).astype(dtype) for n in (1003, len(picks)))
    if x.dtype.kind == "f":
        x[[1, 900]], values[[7, 30_000]] = np.nan, -np.nan
    a = on_device(x)
    with twinarray.use(device), nothing_comes_down(CHECKS):
        ufunc.at(a, on_device(picks), on_device(values))
    with np.errstate(invalid="ignore"):
        ufunc.at(x, picks, values)
    assert_matches(a, x)


@pytest.mark.parametrize("count, waits", [(16_384, 0), (16_385, 1)])
def test_the_device_checks_only_long_lists_that_the_host_has_too(gpu, count, waits):
    x, picks = np.arange(50.0), np.arange(count) % 50
    a, p = on_device(x), twinarray.asarray(picks)
    for expected in 0, waits:
        before = twinarray.stats()
        taken = a[p]
        assert (twinarray.stats() - before).host_waits == expected
        assert_matches(taken, x[picks])
    p[-1] = 50
    with pytest.raises(IndexError, match="holds the index 50"):
        a[p]


@pytest.mark.parametrize("part", [np.s_[:], np.s_[1:100], np.s_[::-2]])
def test_any_byte_but_zero_is_true(device, part):
    stored = np.random.default_rng(3).choice(np.array([0, 0, 1, 2, 128, 255], "u1"), 70_000)
    x = np.arange(len(stored))[part]
    uses = (
        lambda m, x: m.sum(),
        lambda m, x: m.cumsum(),
        lambda m, x: ~m,
        lambda m, x: m * x,
        lambda m, x: m == (x % 3 == 0),
        lambda m, x: m[:9, None] ^ m[:70],
        lambda m, x: x[m],
        lambda m, x: m.nonzero()[0],
        lambda m, x: m[x % 50].astype("i4"),
        lambda m, x: m.argsort(kind="stable"),
    )
    with twinarray.use(device):
        mask = twinarray.asarray(stored.view(bool))[part]
        for i, use in enumerate(uses):
            assert_matches(use(mask, twinarray.asarray(x)), use(stored[part] != 0, x), note=str(i))


def test_put_and_add_at_along_axes(device):
    x = np.arange(12.0).reshape(3, 4)
    a = on_device(x)
    twinarray.put(a, [3, 0], [[1], [2], [3]], axis=1)
    x[:, [3, 0]] = [[1], [2], [3]]
    for key, values in ([0, 0, 2], [1, 2, 3, 4]), (([1, 1], [2, 2]), 0.5):
        twinarray.add_at(a, key, values)
        np.add.at(x, key, values)
    twinarray.add_at(a, [7, 7], 1, axis=None)
    x.flat[7] += 2
    assert_matches(a, x)


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_take_along_axis_undoes_argsort(device, axis):
    x = small_values("int16", (6, 7))
    a = on_device(x)
    with nothing_comes_down(but=CHECKS):
        result = twinarray.take_along_axis(a, a.argsort(axis), axis)
    assert_matches(result, np.sort(x, axis))


def test_nonzero_gives_a_vector_for_each_dimension(device):
    for shape in (2, 3, 4), (0, 2):
        x = small_values("float32", shape)
        for found, expected in zip(on_device(x).nonzero(), x.nonzero(), strict=True):
            assert_matches(found, expected)


def test_imported_memory_with_gaps_takes_any_key(device):
    x = np.arange(60.0).reshape(6, 10)[::-1, ::3]
    a = twinarray.from_dlpack(x)
    for key in ([1, 0], None), (slice(None), [1, 3]), (x > 20,), (None, 1, [0]):
        assert_matches(a[key], x[key])


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda a: a[[0, 2]], twinarray.OutOfBoundsError, "index 2.*size 2"),
        (lambda a: a.__setitem__((0, [1, -4]), 9), IndexError, "index -4"),
        (lambda a: a.put([0, 6], 9), twinarray.ShapeError, "index 6"),
        (lambda a: twinarray.add_at(a, [0, 2], 9), IndexError, "index 2"),
        (lambda a: a[[0, 1], [0, 1, 2]], IndexError, r"is 2\b.*is 3\b"),
        (lambda a: a[[True, False, True]], IndexError, r"\(3,\).*\(2,\)"),
        (lambda a: a[[0.5]], IndexError, "float64"),
        (lambda a: a[[0], [0], [0]], IndexError, "too many"),
        (lambda a: a.__setitem__([0, 1], [1, 2]), ValueError, "2 long.*2 x 3"),
        (lambda a: a.__setitem__(a > 2, [1, 2]), ValueError, "2 long.*4"),
        (lambda a: a.__setitem__([0], 2**40), OverflowError, "int32"),
        (lambda a: a.take([0], mode="drop"), ValueError, "drop"),
        (lambda a: a.take([0.5]), TypeError, "float64"),
        (lambda a: a.take([0, 1], out=a), twinarray.ShapeError, r"\(2,\).*\(2, 3\)"),
        (lambda a: twinarray.add_at(a, [0], 0.5), TypeError, "float.*int32"),
        (lambda a: twinarray.add_at(a, [True, False], 1), TypeError, "mask"),
        (lambda a: twinarray.put(np.ones(2), 0, 1), TypeError, "ndarray"),
    ],
)
def test_bad_indices_are_named_and_change_nothing(device, work, error, words):
    a = on_device(np.array([[1, 2, 3], [4, 5, 6]], "int32"))
    with pytest.raises(error, match=words):
        work(a)
    assert a.tolist() == [[1, 2, 3], [4, 5, 6]]
