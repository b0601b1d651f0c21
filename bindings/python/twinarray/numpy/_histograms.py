"""Histograms, and the bins that values fall in."""

from __future__ import annotations

import contextlib
import math
from typing import Any

import numpy as np

from .. import _creation, _nesting, _rearranging, _sorting, _views
from .._base import Array
from .._dtypes import is_ordered
from .._errors import ShapeError
from ._dispatch import as_array, maths, require

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogramdd"]


@maths(np.histogram)
def histogram(
    a: Array, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, Array]:
    """It waits to find a missing `range`, and to check edges that a device has."""
    shares = None if weights is None else as_array(weights)
    require(not isinstance(bins, str) and is_ordered(a.dtype) and a.dtype.kind != "b")
    require(shares is None or shares.dtype.kind == "f")
    counts, edges = _sorting.histogram(a, bins, range, weights=shares)
    if shares is not None:
        counts = counts.astype(shares.dtype, copy=False)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(float) / counts.sum()
    return counts, edges


def _edges(coordinates: Array, bins: Any, ranges: Any) -> list[Any]:
    """NumPy makes and checks the edges along each axis, from the least and the greatest value."""
    rank = len(coordinates)
    bins = list(bins) if np.iterable(bins) else [bins] * rank
    ranges = [None] * rank if ranges is None else ranges
    require(len(bins) == len(ranges) == rank)
    ends: Any = np.empty((rank, 0), coordinates.dtype)
    pairs = list(zip(bins, ranges, strict=True))
    if coordinates.size and any(span is None and not np.ndim(its) for its, span in pairs):
        ends = _rearranging.stack((coordinates.min(1), coordinates.max(1)), 1).numpy()
    on_host = _nesting.with_replaced(Array, np.array, pairs)
    return [
        np.histogramdd(values[:, None], [its], [span])[1][0]
        for values, (its, span) in zip(ends, on_host, strict=True)
    ]


def _histogram_of(
    coordinates: Array, bins: Any, ranges: Any, density: Any, weights: Any
) -> tuple[Array, list[Array]]:
    """There is a row of `coordinates` for each axis."""
    shares = None if weights is None else as_array(weights)
    require(coordinates.ndim == 2 and len(coordinates) and coordinates.dtype.kind in "iuf")
    require(shares is None or (shares.shape == coordinates.shape[1:] and is_ordered(shares.dtype)))
    on_host = _edges(coordinates, bins, ranges)
    require(all(each.dtype.kind in "iuf" and len(each) > 1 for each in on_host))
    edges = [_creation.asarray(each) for each in on_host]
    # Each axis has a further bin at both ends, for the values outside.
    shape = [len(each) + 1 for each in edges]
    cells: Any = 0
    for i, values in enumerate(coordinates):
        found = _sorting.searchsorted(edges[i], values, "right") - (values == on_host[i][-1])
        cells = cells * shape[i] + found
    counts = _sorting.bincount(cells, shares, math.prod(shape)).reshape(shape)
    counts = counts[(slice(1, -1),) * len(shape)].astype(float)
    if density:
        total = counts.sum()
        for i, each in enumerate(edges):
            counts /= _views.along(each[1:] - each[:-1], i, len(shape))
        counts /= total
    return counts, edges


@maths(np.histogramdd, 0)
def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, list[Array]]:
    """It waits, and the host reads the edges."""
    values = as_array(sample)
    if values.ndim == 1:
        values = values[None]
    elif hasattr(sample, "shape"):
        values = values.T
    return _histogram_of(values, bins, range, density, weights)


@maths(np.histogram2d, 2)
def histogram2d(
    x: Array, y: Array, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, ...]:
    """It waits, and the host reads the edges."""
    require(x.ndim == 1 and x.shape == y.shape and is_ordered(x.dtype) and is_ordered(y.dtype))
    with contextlib.suppress(TypeError):  # A number has no length.
        if len(bins) not in (1, 2):
            bins = [bins, bins]
    counts, edges = _histogram_of(_rearranging.stack((x, y)), bins, range, density, weights)
    return counts, *edges


@maths(np.bincount)
def bincount(x: Array, /, weights: Any = None, minlength: int = 0) -> Array:
    """It waits for the greatest value."""
    return _sorting.bincount(x, None if weights is None else as_array(weights), minlength)


@maths(np.digitize, 2)
def digitize(x: Array, bins: Array, right: bool = False) -> Array:
    """It waits to learn whether the bins rise or fall."""
    require(bins.ndim == 1 and is_ordered(x.dtype) and is_ordered(bins.dtype))
    side: Any = "left" if right else "right"
    if (bins[1:] >= bins[:-1]).all():
        return _sorting.searchsorted(bins, x, side)
    if not (bins[1:] <= bins[:-1]).all():
        raise ShapeError("the bins must rise or fall throughout")
    return len(bins) - _sorting.searchsorted(bins[::-1], x, side)
