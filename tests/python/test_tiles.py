"""`for_each_tile`."""

import numpy as np
import pytest

import twinarray as ta


def smooth(tile, source, target):
    rows = np.arange(tile.begin, tile.end) - (tile.begin - tile.before)
    last = source.shape[0] - 1
    target[...] = source[np.maximum(rows - 1, 0)] + source[np.minimum(rows + 1, last)]


def smoothed(values):
    padded = np.pad(values, ((1, 1), (0, 0)), mode="edge")
    return padded[:-2] + padded[2:]


@pytest.mark.parametrize("most_rows", [0, 1, 7])
def test_a_stencil_by_tiles_equals_numpy(device, most_rows):
    values = np.random.default_rng(1).random((20, 5))
    result = ta.zeros(values.shape)
    ta.for_each_tile(smooth, ta.In(ta.asarray(values)), ta.Out(result), halo=1, most_rows=most_rows)
    np.testing.assert_array_equal(np.asarray(result), smoothed(values))


def test_small_devices_share_arrays_that_fit_on_neither():
    places = ["sim:40", "sim:43"]
    for each in places:
        ta.sim.set_page_size(each, 4096)
        ta.set_memory_budget(each, 256 << 10)
    values = np.random.default_rng(2).random((2000, 64))
    result = ta.zeros(values.shape)
    used = set()

    def body(tile, source, target):
        assert ta.current_place() == tile.place
        used.add(str(tile.place))
        smooth(tile, source, target)

    ta.for_each_tile(body, ta.In(ta.asarray(values)), ta.Out(result), halo=1, places=places)
    assert len(used) == 2
    np.testing.assert_array_equal(np.asarray(result), smoothed(values))


def test_mistakes_are_named(device):
    a = ta.zeros((4, 2))
    with pytest.raises(TypeError, match="In, Out or InOut"):
        ta.for_each_tile(smooth, a)
    with pytest.raises(ta.ShapeError, match="at least one array"):
        ta.for_each_tile(smooth)
    with pytest.raises(ta.AccessError, match="overlaps"):
        ta.for_each_tile(smooth, ta.In(a), ta.Out(a))
    with pytest.raises(ta.AccessError, match="read-only"):
        ta.for_each_tile(lambda tile, part: part.fill(1), ta.In(a))
    with pytest.raises(ZeroDivisionError):
        ta.for_each_tile(lambda tile, part: 1 // tile.begin, ta.In(a))
