"""Sorting, searching and sets. Every sort is stable, and a partition is a sort."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .. import _creation, _indexing, _sorting
from .._base import Array
from .._dtypes import is_ordered
from .._operands import axis_of
from ._dispatch import as_operand, makes, maths, require

__all__ = [
    *("argpartition", "argsort", "isin", "partition", "searchsorted", "sort", "unique"),
    *("unique_all", "unique_counts", "unique_inverse", "unique_values"),
]


def _ordering(model: Any) -> Any:
    @makes(model, 1)
    def function(
        a: Array,
        axis: int | None = -1,
        kind: Any = None,
        *,
        stable: bool | None = None,
        descending: bool = False,
    ) -> Any:
        np.empty(0).sort(kind=kind, stable=stable)  # It refuses what NumPy would.
        return getattr(_sorting, model.__name__)(a, axis, descending=descending)

    return function


def _partitioning(model: Any, order: Any) -> Any:
    @makes(model, 1)
    def function(a: Array, kth: Any, axis: int | None = -1) -> Any:
        extent = a.size if axis is None else a.shape[axis_of(axis, a.ndim)]
        places = np.asarray(kth)
        require(places.dtype.kind in "iu" and np.all((-extent <= places) & (places < extent)))
        return order(a, axis)

    return function


sort, argsort = map(_ordering, (np.sort, np.argsort))
partition = _partitioning(np.partition, _sorting.sort)
argpartition = _partitioning(np.argpartition, _sorting.argsort)


@maths(np.searchsorted)
def searchsorted(a: Array, v: Any, side: Any = "left", sorter: Any = None) -> Array:
    return _sorting.searchsorted(a, as_operand(v), side, sorter)


@maths(np.isin, 2)
def isin(
    element: Array, test_elements: Array, assume_unique: bool = False, invert: bool = False
) -> Array:
    require(is_ordered(element.dtype) and is_ordered(test_elements.dtype))
    kinds = {element.dtype.kind, test_elements.dtype.kind}
    # A signed and an unsigned 64-bit integer would be searched as floats.
    require(kinds != {"i", "u"} or np.result_type(element.dtype, test_elements.dtype).kind != "f")
    if not test_elements.size:
        return _creation.full(element.shape, bool(invert))
    known = _sorting.sort(_indexing.flat(test_elements))
    nearest = known.take(_sorting.searchsorted(known, element), mode="clip")
    return nearest != element if invert else nearest == element


@makes(np.unique, 1)
def unique(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """It waits for their number."""
    require(axis is None or (ar.ndim == 1 and axis in (0, -1)))
    return _sorting.unique(ar, return_index, return_inverse, return_counts, equal_nan=equal_nan)


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


@makes(np.unique_all, 1)
def unique_all(x: Array) -> UniqueAllResult:
    return UniqueAllResult(*_sorting.unique(x, True, True, True, equal_nan=False))


@makes(np.unique_counts, 1)
def unique_counts(x: Array) -> UniqueCountsResult:
    return UniqueCountsResult(*_sorting.unique(x, return_counts=True, equal_nan=False))


@makes(np.unique_inverse, 1)
def unique_inverse(x: Array) -> UniqueInverseResult:
    return UniqueInverseResult(*_sorting.unique(x, return_inverse=True, equal_nan=False))


@makes(np.unique_values, 1)
def unique_values(x: Array) -> Any:
    return _sorting.unique(x, equal_nan=False)
