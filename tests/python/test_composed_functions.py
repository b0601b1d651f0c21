"""Functions of `twinarray.numpy` that are composed from others give what NumPy gives.

The random calls run on `sim` alone, as a GPU would compile kernels for each of their types.
"""

import os
import warnings

import numpy
import pytest
import random_calls
from enumeration import assert_matches, nothing_comes_down, small_values
from expressions import assert_same, evaluate, on_device

import twinarray
import twinarray.numpy as np
from twinarray.numpy import _convolution

CALLS = 60 * int(os.environ.get("TWIN_TEST_ROUNDS", "1"))


@pytest.fixture(autouse=True)
def _on_sim():
    with twinarray.use("sim"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize("family", random_calls.FAMILIES)
def test_a_random_call_gives_numpys_result_or_error(family):
    for seed in range(CALLS):
        draw = random_calls.Draw(seed)
        source = family(draw)
        try:
            expected = evaluate(source, numpy, draw.names)
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
            with pytest.raises(kind):
                evaluate(source, np, on_device(draw.names))
        else:
            assert_same(evaluate(source, np, on_device(draw.names)), expected, f"{seed}: {source}")


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_a_convolution_of_several_batches_joins_them(monkeypatch, mode):
    monkeypatch.setattr(_convolution, "_BATCH", 100)
    a, v = small_values("int32", (200,)), small_values("int32", (14,), 1)
    with nothing_comes_down():
        actual = np.convolve(np.asarray(a), v, mode)
    assert_same(actual, numpy.convolve(a, v, mode), mode)


@pytest.mark.parametrize("dtype, width", [("f8", 32), ("f8", 161), ("f4", 129), ("f2", 129)])
def test_a_long_convolution_keeps_each_odd_value_to_its_own_sums(device, dtype, width):
    rng = numpy.random.default_rng(width)
    a, v = (rng.integers(-3, 4, n).astype(dtype) for n in (1500, width))
    a[[400, 700, 710]] = numpy.nan, numpy.inf, -numpy.inf
    a[1100:1400] = -0.0
    for name in ("convolve", "correlate"):
        for mode in ("full", "same", "valid"):
            for pair in ((a, v), (abs(v), a)):
                with twinarray.use(device):
                    actual = getattr(np, name)(*map(np.asarray, pair), mode)
                assert_matches(actual, getattr(numpy, name)(*pair, mode), note=f"{name} {mode}")


def test_a_long_convolution_keeps_a_tiny_weight_apart_from_its_mirror_image():
    a, v = numpy.zeros(99), numpy.ones(33)
    a[50], v[0], v[-1] = 1, 1e-30, 0
    assert_matches(np.convolve(np.asarray(a), v), numpy.convolve(a, v))


def test_the_error_of_a_long_convolution_of_floats_stays_small(device):
    with twinarray.use(device):
        means = np.convolve(np.ones(41_000, "f4"), np.full(20_000, 1 / 20_000, "f4"), "valid")
    assert abs(means.numpy() - 1).max() < 1e-5


@pytest.mark.parametrize(
    "draw, dtype, lengths",
    [
        ("standard_normal", "f8", (1 << 18, 97)),
        ("random", "f4", (9000, 1030)),
        ("random", "f8", (9000, 1030)),
    ],
)
def test_a_long_convolution_has_the_bits_of_the_cpus(device, draw, dtype, lengths):
    rng = numpy.random.default_rng(1)
    a, v = (getattr(rng, draw)(length, dtype) for length in lengths)
    with twinarray.use(device):
        actual = np.convolve(np.asarray(a), v)
    with twinarray.use("cpu"):
        assert_matches(actual, np.convolve(np.asarray(a), v).numpy())
    assert_same(actual, numpy.convolve(a, v), "full")


def test_a_graph_cannot_keep_the_weights_of_a_long_convolution():
    a, v = np.ones(1 << 18), np.asarray(numpy.ones(32))
    v.prefetch()
    with pytest.raises(twinarray.AccessError, match="cannot capture"):
        twinarray.Graph(lambda: np.convolve(a, v))


@pytest.mark.parametrize("join", [twinarray.stack, twinarray.concatenate])
def test_joining_takes_each_part_of_an_iterator_before_the_next(join):
    def rows():
        buffer = numpy.zeros(2)
        for i in range(3):
            buffer[:] = i
            yield buffer

    assert join(rows()).ravel().tolist() == [0, 0, 1, 1, 2, 2]


def test_masked_reductions_read_their_options_as_numpy_does():
    a = np.ones((3, 2))
    assert np.nanmean(a, 0, keepdims=numpy._NoValue).shape == (2,)
    for axis in (True, [0]):
        with pytest.raises(TypeError):
            np.nanmean(a, axis)
        for function in (np.mean, np.sum):
            with pytest.raises(TypeError):
                function(a, axis, where=a > 0)


@pytest.mark.parametrize("points", [[0, 1], [0, 0, 1, 2], [0, 1, 1, 2, 2], [-numpy.inf, 0, 1, 3]])
def test_interp_agrees_at_ends_repeated_points_and_infinities(points):
    x = numpy.array([numpy.nan, numpy.inf, -numpy.inf, *numpy.arange(-1, 4, 0.5)])
    for values in ([3, -1, 4, 8, 0], [1, numpy.inf, numpy.inf, -0.0, numpy.nan]):
        for ends in ((), (-7, 7)):
            given = (points, values[: len(points)], *ends)
            assert_matches(np.interp(np.asarray(x), *given), numpy.interp(x, *given))


def test_a_few_long_windows_need_little_memory():
    a = np.arange(1_000_000, dtype="i4")
    with nothing_comes_down():
        windows = np.lib.stride_tricks.sliding_window_view(a, len(a) - 1)
    assert windows[:, -2:].tolist() == [[999_997, 999_998], [999_998, 999_999]]


def test_windows_that_the_device_cannot_hold_are_made_on_the_host(python):
    ran = python(
        """
        import twinarray.numpy as np
        a = np.arange(10_000)
        print(np.lib.stride_tricks.sliding_window_view(a, 50)[-1, -1])
        print(np.convolve(a, np.ones(50, int))[49])
        """,
        TWIN_DEVICE_MEMORY="1M",
    )
    assert ran.stdout.split() == ["9999", "1225"], ran.stderr
