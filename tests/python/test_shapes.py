"""Views along axes, rearranging, ranges and random numbers."""

import copy
import itertools

import numpy as np
import pytest
from enumeration import (
    BFLOAT16,
    INTEGERS,
    LAYOUTS,
    REALS,
    TYPES,
    assert_matches,
    nothing_comes_down,
    on_device,
    small_values,
)

import twinarray

#: Each takes NumPy or twinarray, and an array of shape (3, 4, 5).
VIEWS = {
    "permute": lambda xp, a: (np.transpose if xp is np else xp.permute)(a, (1, -1, 0)),
    "flip": lambda xp, a: xp.flip(xp.flip(a), (0, -1)),
    "diagonal": lambda xp, a: xp.diagonal(a, 1),
    "other diagonal": lambda xp, a: a.diagonal(-2, 2, 0),
    "expand_dims": lambda xp, a: xp.expand_dims(a, (0, -2)),
    "squeeze": lambda xp, a: xp.squeeze(a[:1, :, :1].squeeze(-1)),
    "broadcast_to": lambda xp, a: xp.broadcast_to(a[:, :1], (2, 3, 6, 5)),
}

COPIES = {
    "concatenate": lambda xp, a: xp.concatenate([a, a[:, :0], a[:, ::-2]], 1),
    "concatenate flat": lambda xp, a: xp.concatenate([a, a[0] > 0], None),
    "stack": lambda xp, a: xp.stack([a, a[::-1]], -1),
    "roll": lambda xp, a: xp.roll(a, (1, -7, 2), (0, 2, 0)),
    "roll flat": lambda xp, a: xp.roll(a, 13),
    "pad": lambda xp, a: xp.pad(a, ((1, 0), (0, 2), (3, 3)), constant_values=1),
    **{
        f"pad {mode}": lambda xp, a, mode=mode: xp.pad(a, (2, 7), mode)
        for mode in ("edge", "wrap", "reflect", "symmetric")
    },
    "tile": lambda xp, a: xp.tile(a, (2, 1, 1, 3)),
    "tile last": lambda xp, a: xp.tile(a, 2),
    "repeat": lambda xp, a: a.repeat(2),
    "repeat each": lambda xp, a: xp.repeat(a, [2, 0, 1, 3], 1),
    "triu": lambda xp, a: xp.triu(a, 1),
    "tril": lambda xp, a: xp.tril(a[0, 0], -1),
}


@pytest.mark.parametrize("name", [*VIEWS, *COPIES])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_function_in_each_layout(device, name, layout):
    work = (VIEWS | COPIES)[name]
    x = np.arange(60, dtype="f4").reshape(3, 4, 5)
    a = LAYOUTS[layout](x)
    with nothing_comes_down():
        result = work(twinarray, a)
    assert_matches(result, work(np, x))
    a += 1
    assert_matches(result, work(np, x + 1 if name in VIEWS else x))


@pytest.mark.parametrize("dtype", [*TYPES, BFLOAT16, "longdouble"])
def test_each_function_in_each_type(dtype):
    x = small_values(dtype, (3, 4, 5))
    with twinarray.use("sim"):
        for name, work in (VIEWS | COPIES).items():
            if (name, dtype) != ("concatenate flat", "longdouble"):
                assert_matches(work(twinarray, on_device(x)), work(np, x), note=name)


def test_views_write_through_unless_they_are_read_only(device):
    a = twinarray.zeros((2, 2))
    a.diagonal()[...] = [1, 2]
    twinarray.flip(a)[0, 1] = 3
    assert a.tolist() == [[1, 0], [3, 2]]
    assert not twinarray.flip(a.as_read_only()).writable
    spread = twinarray.broadcast_to(a, (3, 2, 2))
    for view in spread, spread[0], spread.T, twinarray.flip(spread):
        with pytest.raises(twinarray.AccessError, match="read-only"):
            view += 1


def test_assignment_broadcasts_and_converts_on_the_device(device):
    x = np.arange(12.0).reshape(3, 4)
    a, b = on_device(x), on_device(np.array([[[7], [8]]], "int8"))
    with nothing_comes_down():
        a[...] = a[1, ::-1]
        a[1:, 2:] = b
    x[...] = x[1, ::-1].copy()
    x[1:, 2:] = [[7], [8]]
    assert_matches(a, x)


@pytest.mark.parametrize("dtype", [None, "int8", "uint64", *REALS, "complex64", BFLOAT16])
def test_ranges_and_identities_move_nothing(device, dtype):
    calls = [
        lambda xp: xp.arange(7, dtype=dtype),
        lambda xp: xp.arange(100, 3, -7, dtype=dtype),
        lambda xp: xp.arange(5, 2, dtype=dtype),
        lambda xp: xp.linspace(1, 9, 5, dtype=dtype),
        lambda xp: xp.linspace(0, 7, 4, endpoint=False, dtype=dtype),
        lambda xp: xp.linspace(3, 4, 1, dtype=dtype),
        lambda xp: xp.eye(3, dtype=dtype),
        lambda xp: xp.eye(3, 5, k=-1, dtype=dtype, order="F"),
    ]
    for call in calls:
        before = twinarray.stats()
        made = call(twinarray)
        assert twinarray.stats().transfers == before.transfers
        assert_matches(made, call(np))


def test_fractional_and_long_ranges(device):
    assert_matches(twinarray.arange(0.1, 2, 0.3), np.arange(0.1, 2, 0.3))
    assert_matches(twinarray.arange(2**62, 2**62 + 40001), np.arange(2**62, 2**62 + 40001))
    assert_matches(twinarray.linspace(0.1, 0.7, 40001), np.linspace(0.1, 0.7, 40001))
    assert_matches(twinarray.linspace(0, 1 + 2j, 5), np.linspace(0, 1 + 2j, 5))


DRAWS = [
    *(("uniform", (-1, 3), dtype) for dtype in REALS),
    *(("normal", (1, 2), dtype) for dtype in REALS),
    *(("integers", (3, 100), dtype) for dtype in INTEGERS),
]


@pytest.mark.parametrize(("name", "bounds", "dtype"), DRAWS)
def test_a_seed_gives_one_stream_however_it_is_cut(device, name, bounds, dtype):
    count = 40001
    generator = twinarray.RandomGenerator(7)
    before = twinarray.stats()
    parts = [getattr(generator, name)(*bounds, size, dtype) for size in ((3, 5), count - 15)]
    assert twinarray.stats().transfers == before.transfers
    assert (generator.seed, generator.position) == (7, count)
    whole = getattr(twinarray.RandomGenerator(7), name)(*bounds, count, dtype, place="cpu").numpy()
    assert_matches(twinarray.concatenate(parts, None), whole)

    mean, deviation = {"uniform": (1, 4 / 12**0.5), "normal": (1, 2), "integers": (51, 28)}[name]
    assert whole.mean(dtype=float) == pytest.approx(mean, abs=5 * deviation / count**0.5)
    assert whole.std(dtype=float) == pytest.approx(deviation, rel=0.02)
    if name == "integers":
        assert (whole.min(), whole.max()) == (3, 99)


def test_a_generator_is_copied_resumed_and_kept_by_a_failure(device):
    generator = twinarray.RandomGenerator(1)
    generator.integers(10, size=5)
    for bounds in (5, 5), (0, 300), (0, 2**70):
        with pytest.raises(twinarray.ShapeError):
            generator.integers(*bounds, size=3, dtype="uint8")
    others = copy.copy(generator), twinarray.RandomGenerator(1, position=5)
    expected = generator.uniform(size=4).tolist()
    assert [each.uniform(size=4).tolist() for each in others] == [expected] * 2
    assert twinarray.RandomGenerator(2, 5).uniform(size=4).tolist() != expected


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda a: twinarray.concatenate([a, a.T]), twinarray.ShapeError, "2 x 3.*3 x 2"),
        (lambda a: twinarray.stack([a, a[:1]]), twinarray.ShapeError, "2 x 3.*1 x 3"),
        (lambda a: twinarray.stack([]), ValueError, "no array"),
        (lambda a: twinarray.stack([a], 3), np.exceptions.AxisError, "axis 3"),
        (lambda a: twinarray.broadcast_to(a, (2, 4)), twinarray.ShapeError, "2 x 3.*2 x 4"),
        (lambda a: twinarray.permute(a, [0, 0]), ValueError, "repeated"),
        (lambda a: twinarray.permute(a, [0]), ValueError, "2 axes"),
        (lambda a: a.squeeze(0), ValueError, "extent 1"),
        (lambda a: a.repeat([1, 2], 1), twinarray.ShapeError, "2 long.*2 x 3"),
        (lambda a: a.repeat(-1), ValueError, "negative"),
        (lambda a: twinarray.pad(a, -1), ValueError, "-1|negative"),
        (lambda a: twinarray.pad(a, 1, "mean"), ValueError, "mean"),
        (lambda a: twinarray.pad(a, 0.5), TypeError, "float64"),
        (lambda a: twinarray.arange(0, 1, 0), ValueError, "step"),
        (lambda a: twinarray.arange(300, dtype="int8"), OverflowError, "299.*int8"),
        (lambda a: twinarray.linspace(a, 1), TypeError, "one number"),
        (lambda a: twinarray.eye(2, dtype="longdouble"), TypeError, "do not compute"),
        (lambda a: twinarray.RandomGenerator(-1), ValueError, "seed"),
        (lambda a: twinarray.RandomGenerator(0).normal(dtype=int), TypeError, "int64"),
    ],
)
def test_bad_input_is_named(work, error, words):
    with twinarray.use("sim"), pytest.raises(error, match=words):
        work(twinarray.ones((2, 3)))


@pytest.mark.parametrize("name", ["concatenate", "stack"])
def test_joined_types_promote(name):
    with twinarray.use("cpu"):
        for types in itertools.product(TYPES, TYPES):
            parts = [small_values(dtype, (3,)) for dtype in types]
            assert_matches(getattr(twinarray, name)(parts), getattr(np, name)(parts))


@pytest.mark.parametrize("shape", [(), (0, 2), (5,), (3, 4)])
def test_many_small_parts_share_their_launches(gpu, shape):
    values = np.arange(43 * int(np.prod(shape)), dtype="f4").reshape(43, *shape)
    parts = [on_device(each) for each in values]
    before = twinarray.launch_count()
    assert_matches(twinarray.stack(parts, -1), np.moveaxis(values, 0, -1))
    assert twinarray.launch_count() - before <= 8
    if shape:
        # One part of another extent and type interrupts a run.
        mixed = [*values[:20], values[20][:1].astype("f8"), *values[21:, ::-1]]
        assert_matches(twinarray.concatenate([on_device(x) for x in mixed]), np.concatenate(mixed))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(5000,), (2, 4500), (90, 111), (20, 30, 31)])
def test_large_arrays_roll_and_pad_as_in_numpy(device, shape, order):
    x = np.asarray(small_values("i2", shape), order=order)
    widths = [(1, 0), (2, 5), (0, 3)][: x.ndim]
    with twinarray.use(device):
        a = twinarray.asarray(x)[..., ::-1]
        x = x[..., ::-1]
        for how in (777, None), (0, 0), ((1, -7), (0, -1)):
            assert_matches(twinarray.roll(a, *how), np.roll(x, *how), note=str(how))
        for mode in "constant", "edge", "wrap", "reflect", "symmetric":
            assert_matches(twinarray.pad(a, widths, mode), np.pad(x, widths, mode), note=mode)
