"""Sorting, searching and counting. NaN is the greatest value, and sorts are stable either way."""

from __future__ import annotations

import operator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _creation, _gathering, _indexing, _on_host, _reductions, _ufuncs
from ._base import Array
from ._dtypes import is_inexact, is_ordered
from ._operands import axis_of, integers
from ._places import PlaceLike, resolve


def _ordering(
    name: str, array: Array, axis: int | None, descending: bool, place: PlaceLike | None
) -> Array:
    if axis is None:
        array, axis = _indexing.flat(array), 0
    axis = axis_of(axis, array.ndim)
    if is_ordered(array.dtype):
        sorter = _core.sort if name == "sort" else _core.argsort
        return sorter(array, axis, bool(descending), resolve(place))
    if descending:
        raise TypeError(f"{name} of {array.dtype} cannot be descending")
    result: Array = _on_host.run(getattr(np, name), array, axis=axis, stable=True)
    return result


def sort(
    a: ArrayLike,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.sort`: the values in order along an axis, or with None all. Does not wait."""
    return _ordering("sort", _creation.asarray(a), axis, descending, place)


def argsort(
    a: ArrayLike,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    place: PlaceLike | None = None,
) -> Array:
    """The positions from which `sort` takes its values. Does not wait."""
    array = _creation.asarray(a)
    array = array if array.ndim else _indexing.flat(array)
    return _ordering("argsort", array, axis, descending, place)


def sort_in_place(array: Array, axis: int, descending: bool, place: PlaceLike | None) -> None:
    if is_ordered(array.dtype):
        _core.sort_into(array, array, axis_of(axis, array.ndim), bool(descending), resolve(place))
    else:
        _indexing.write(array, sort(array, operator.index(axis), descending=descending))


def searchsorted(
    a: ArrayLike,
    values: ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
    *,
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.searchsorted`: where each value would keep the ascending vector `a` in order."""
    if side not in ("left", "right"):
        raise ValueError(f'side is "left" or "right", not {side!r}')
    array = _creation.asarray(a)
    if sorter is not None:
        if np.shape(sorter) != array.shape:
            raise ValueError(f"the sorter has shape {np.shape(sorter)}, the array {array.shape}")
        array = _gathering.take(array, sorter, 0, place=place)
    sought: Any = np.asarray(values) if np.isscalar(values) else _creation.asarray(values)
    if not (is_ordered(array.dtype) and is_ordered(sought.dtype)):
        result: Array = _on_host.run(np.searchsorted, array, sought, side)
        return result
    sought = sought[()] if isinstance(sought, np.ndarray) else sought
    return _core.searchsorted(array, sought, side == "right", resolve(place))


def _with_one_nan(parts: tuple[Array, ...], place: _core.Place | None) -> tuple[Array, ...]:
    """Merges the NaNs at the end of the distinct values."""
    is_nan = _ufuncs.apply(np.isnan, parts[0], place=place)
    count = _reductions.reduce("count_nonzero", is_nan, place=place).item()
    if count < 2:
        return parts
    first = len(parts[0]) - count
    kept = slice(first + 1)
    if len(parts) == 1:
        return (parts[0][kept],)
    values, indices, inverse, counts = parts
    counts[first] = count
    inverse = _ufuncs.apply(np.minimum, inverse, first, place=place)
    return values[kept], indices[kept], inverse, counts[kept]


def unique(
    a: ArrayLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
    place: PlaceLike | None = None,
) -> Any:
    """As `numpy.unique`: the distinct values, in ascending order. Waits for their number."""
    array, at = _creation.asarray(a), resolve(place)
    wanted = (return_index, return_inverse, return_counts)
    if not is_ordered(array.dtype):
        return _on_host.run(np.unique, array, *wanted, equal_nan=equal_nan)
    parts = _core.unique(array, any(wanted), at)
    values, *others = _with_one_nan(parts, at) if equal_nan and is_inexact(array.dtype) else parts
    if not others:
        return values
    return values, *(part for part, is_wanted in zip(others, wanted, strict=True) if is_wanted)


def histogram(
    a: ArrayLike,
    /,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: ArrayLike | None = None,
    place: PlaceLike | None = None,
) -> tuple[Array, Array]:
    """As `numpy.histogram`: the counts and the edges. `bins` is their number, or the edges.

    Weights are added in double precision. It waits to find a missing `range`, and to check edges
    that a device has.
    """
    array, at, given = _creation.asarray(a), resolve(place), bins
    shares = None if weights is None else _creation.asarray(weights)
    if isinstance(given, str):
        raise TypeError(f"bins is a number or the edges, not {given!r}")
    if np.ndim(given):
        edges = _creation.asarray(given)
        return _core.histogram(array, edges, shares, at), edges
    ends = None
    if range is not None:
        low, high = range
        ends = float(low), float(high)
    return _core.histogram(array, operator.index(given), ends, shares, at)  # type: ignore[arg-type]


def bincount(
    a: ArrayLike,
    /,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.bincount`: how often each of 0, 1, 2 ... occurs. Waits for the greatest value."""
    at = resolve(place)
    shares = None if weights is None else _creation.asarray(weights)
    return _core.bincount(integers(a, "the values to count", at), minlength, shares, at)
