"""`twinarray.numpy.random`: NumPy's arguments and distributions, on our own stream."""

import copy
import pickle

import numpy
import pytest
from enumeration import nothing_comes_down

import twinarray
import twinarray.numpy as np

COUNT = 20000
WEIGHTS = [0.1, 0, 0.6, 0.3]


def largest_gap(a, b):
    """The statistic of the two-sample Kolmogorov-Smirnov test."""
    a, b = numpy.sort(a, None), numpy.sort(b, None)
    points = numpy.concatenate([a, b])
    return abs(a.searchsorted(points, "right") - b.searchsorted(points, "right")).max() / a.size


DRAWS = [
    lambda rng: rng.random(COUNT, numpy.float32),
    lambda rng: rng.uniform(-2, 5, (COUNT // 4, 4)),
    lambda rng: rng.uniform([0, 10], [1, 30], (COUNT // 2, 2)),
    lambda rng: rng.uniform(numpy.int8([-100]), numpy.int8([100]), COUNT),
    lambda rng: rng.standard_normal(COUNT),
    lambda rng: rng.normal(3, 0.5, COUNT),
    lambda rng: rng.normal(numpy.arange(COUNT) % 3, 2),
    lambda rng: rng.lognormal(1, 0.5, COUNT),
    lambda rng: rng.exponential(3, COUNT),
    lambda rng: rng.standard_exponential(COUNT),
    lambda rng: rng.integers(7, size=COUNT),
    lambda rng: rng.integers(-3, 3, COUNT, numpy.int8, endpoint=True),
    lambda rng: rng.choice(5, COUNT),
    lambda rng: rng.choice([4.0, 5, 6, 7], (COUNT // 2, 2), p=WEIGHTS),
    lambda rng: rng.choice(2 * COUNT, COUNT, replace=False),
    lambda rng: rng.choice(8 * COUNT, COUNT, False, numpy.repeat(WEIGHTS, 2 * COUNT) / 2 / COUNT),
    lambda rng: rng.permutation(2 * COUNT)[:COUNT],
]


@pytest.mark.parametrize("draw", DRAWS)
def test_a_distribution_is_numpys(device, monkeypatch, draw):
    monkeypatch.setenv("TWIN_FALLBACK", "error")
    ours, theirs = draw(np.random.default_rng(1)), draw(numpy.random.default_rng(1))
    assert isinstance(ours, twinarray.Array)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert largest_gap(ours.numpy(), theirs) < 0.02  # By chance, once in 1,500.


def test_another_distribution_falls_back_and_follows_the_seed(device):
    first, again = (np.random.default_rng(5) for _ in range(2))
    values = first.gamma(2.0, size=COUNT)
    assert np.array_equal(values, again.gamma(2.0, size=COUNT))
    assert not np.array_equal(values, first.gamma(2.0, size=COUNT))
    assert largest_gap(values.numpy(), numpy.random.default_rng(1).gamma(2.0, size=COUNT)) < 0.02


def test_a_seed_gives_one_stream_on_every_device(device):
    with twinarray.use(twinarray.host):
        expected = twinarray.RandomGenerator(9).uniform(size=5).tolist()
    assert np.random.default_rng(9).random(5).tolist() == expected
    assert np.random.default_rng(9).random() == expected[0]
    np.random.seed(9)
    assert [np.random.rand(), *np.random.rand(4).tolist()] == expected


def test_the_seed_reaches_other_libraries(device):
    np.random.seed(np.arange(5).max())
    assert numpy.random.rand() == numpy.random.RandomState(4).rand()


def test_arrays_are_drawn_with_no_transfer(gpu):
    rng, before = np.random.default_rng([1, 2]), twinarray.stats()
    rng.shuffle(rng.normal(size=(50, 3)) + rng.integers(3, size=3) + np.random.randn(50, 1))
    assert twinarray.stats() == before


def test_shuffle_keeps_every_row(device):
    rows = np.arange(60).reshape(20, 3)
    with nothing_comes_down():
        np.random.default_rng(2).shuffle(rows)
    assert rows[:, 0].tolist() != list(range(0, 60, 3))
    assert sorted(rows.tolist()) == numpy.arange(60).reshape(20, 3).tolist()


def test_single_draws_are_numbers(device):
    rng, theirs = np.random.default_rng(), numpy.random.default_rng()
    for name, arguments in {"random": (), "normal": (1, 2), "integers": (5,)}.items():
        assert type(getattr(rng, name)(*arguments)) is type(getattr(theirs, name)(*arguments))
    assert type(np.random.randint(4)) is int
    assert rng.choice(["a", "b"]) in "ab"
    assert sorted(rng.permutation(["a", "b"])) == ["a", "b"]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_repeats_the_stream(device, duplicate):
    rng = np.random.default_rng(3)
    rng.random(3)
    other = duplicate(rng)
    assert rng.random(4).tolist() == other.random(4).tolist()
    assert len({each.random() for each in rng.spawn(3)}) == 3


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(0, -1, 3),
        lambda rng: rng.normal([0, 1, 2], 1, 4),
        lambda rng: rng.exponential([1, -1]),
        lambda rng: rng.integers(3, 3, 2),
        lambda rng: rng.choice(3, 4, replace=False),
        lambda rng: rng.choice(0, 1),
        lambda rng: rng.choice(2, 1, p=[0.5, 0.6]),
        lambda rng: rng.choice(2, 1, p=[1.5, -0.5]),
        lambda rng: rng.choice(3, 1, p=[0.5, 0.5]),
        lambda rng: rng.choice(2, 2, False, [1, 0]),
    ],
)
def test_bad_parameters_are_refused_as_numpy_does(device, draw):
    for module in (numpy, np):
        with pytest.raises(ValueError):
            draw(module.random.default_rng(1))
