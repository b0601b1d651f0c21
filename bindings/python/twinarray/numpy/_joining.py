"""New arrays made of the elements of others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import (
    _core,
    _creation,
    _indexing,
    _nesting,
    _on_host,
    _ranges,
    _rearranging,
    _selection,
    _sorting,
    _views,
)
from .._base import Array
from .._dtypes import is_numeric
from .._fallback import NoDeviceVersionError
from .._operands import WEAK_TYPES, axis_of
from ._dispatch import as_array, held, makes, require
from ._grids import mgrid
from ._shapes import atleast_1d, atleast_2d, atleast_3d, moveaxis

__all__ = [
    *("append", "block", "c_", "column_stack", "concat", "concatenate", "delete", "diag"),
    *("diagflat", "dstack", "hstack", "insert", "pad", "r_", "repeat", "roll", "stack", "tile"),
    *("tril", "triu", "vstack"),
]

repeat = makes(np.repeat, 1)(lambda a, repeats, axis=None: _rearranging.repeat(a, repeats, axis))
roll = makes(np.roll, 1)(lambda a, shift, axis=None: _rearranging.roll(a, shift, axis))
tile = makes(np.tile, 1)(lambda A, reps: _rearranging.tile(A, reps))
tril = makes(np.tril, 1)(lambda m, k=0: _rearranging.tril(m, k))
triu = makes(np.triu, 1)(lambda m, k=0: _rearranging.triu(m, k))


def _parts(arrays: Any, dtype: Any, casting: Any = "same_kind") -> list[Array]:
    require(hasattr(arrays, "__getitem__"))
    are_arrays = isinstance(arrays, list | tuple) and _nesting.are_all(arrays, Array)
    parts = list(arrays if are_arrays else map(as_array, arrays))
    require(all(map(is_numeric, {each.dtype for each in parts})))
    if dtype is None:
        require(casting in ("safe", "same_kind", "unsafe"))
        return parts
    return [each.astype(held(dtype), casting=casting, copy=False) for each in parts]


@makes(np.concatenate)
def concatenate(
    arrays: Any, /, axis: int | None = 0, *, dtype: Any = None, casting: Any = "same_kind"
) -> Array:
    require(not isinstance(arrays, list | tuple) or all(type(x) not in WEAK_TYPES for x in arrays))
    return _rearranging.concatenate(_parts(arrays, dtype, casting), axis)


concat = concatenate


@makes(np.stack)
def stack(arrays: Any, axis: int = 0, *, dtype: Any = None, casting: Any = "same_kind") -> Array:
    return _rearranging.stack(_parts(arrays, dtype, casting), axis)


def _as_columns(part: Array) -> Any:
    return part if part.ndim > 1 else atleast_2d(part).T


def _stacking(model: Any, shaped: Callable[[Array], Array], axis: int) -> Any:
    @makes(model)
    def function(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> Array:
        parts = [shaped(each) for each in _parts(tup, dtype, casting)]
        return _rearranging.concatenate(parts, axis if parts and parts[0].ndim > 1 else 0)

    return function


vstack = _stacking(np.vstack, atleast_2d, 0)
hstack = _stacking(np.hstack, atleast_1d, 1)
dstack = _stacking(np.dstack, atleast_3d, 2)
column_stack = _stacking(np.column_stack, _as_columns, 1)


@makes(np.append, 2)
def append(arr: Array, values: Array, axis: int | None = None) -> Any:
    return concatenate((arr, values), axis)


@makes(np.block)
def block(arrays: Any) -> Array:
    def depth_of(nested: Any) -> int:
        require(not isinstance(nested, tuple))
        if not isinstance(nested, list):
            return 0
        depths = set(map(depth_of, nested))
        require(len(depths) == 1)
        return depths.pop() + 1

    def joined(nested: Any, depth: int) -> Array:
        if depth == 0:
            return as_array(nested)
        parts = [joined(each, depth - 1) for each in nested]
        rank = max(depth, *(each.ndim for each in parts))
        padded = [_core.expand_dims(each, range(rank - each.ndim)) for each in parts]
        return _rearranging.concatenate(_parts(padded, None), -depth)

    depth = depth_of(arrays)
    return joined(arrays, depth) if depth else as_array(arrays).copy()


class _Joiner:
    """As `numpy.r_` and `numpy.c_`. With a string among the items, it is a fallback."""

    def __init__(self, model: Any, join: Callable[..., Any]) -> None:
        self._model, self._join = model, join

    def __getitem__(self, key: Any) -> Any:
        items = key if isinstance(key, tuple) else (key,)
        try:
            parts = [
                x if type(x) in WEAK_TYPES else mgrid[x] if isinstance(x, slice) else as_array(x)
                for x in items
            ]
        except NoDeviceVersionError:
            return _on_host.run(type(self._model).__getitem__, self._model, key)
        dtype = np.result_type(*(getattr(each, "dtype", each) for each in parts))
        return self._join([_creation.asarray(each, dtype) for each in parts])


r_ = _Joiner(np.r_, lambda parts: concatenate([atleast_1d(each) for each in parts]))
c_ = _Joiner(np.c_, lambda parts: concatenate([_as_columns(each) for each in parts], -1))


@makes(np.pad, 1)
def pad(array: Array, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Array:
    require(mode in _core.PadMode.__members__ and not isinstance(pad_width, dict))
    require(np.ndim(constant_values) == 0 and (mode == "constant" or constant_values == 0))
    return _rearranging.pad(array, pad_width, mode, constant_values=constant_values)


@makes(np.delete, 1)
def delete(arr: Array, obj: Any, axis: int | None = None) -> Any:
    """It waits for the number of those that stay."""
    require(not isinstance(obj, bool | np.bool_))
    if axis is None:
        arr, axis = _indexing.flat(arr), 0
    kept = _creation.ones(arr.shape[axis_of(axis, arr.ndim)], bool)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return arr.take(kept.nonzero()[0], axis, mode="clip")


def _insert_at_one(a: Array, index: int, values: Array, axis: int) -> Array:
    before = (slice(None),) * axis
    shape = [values.shape[i] if i == axis else extent for i, extent in enumerate(a.shape)]
    middle = _core.broadcast_to(values.astype(a.dtype, copy=False), shape)
    parts = a[(*before, slice(index))], middle, a[(*before, slice(index, None))]
    return _rearranging.concatenate(parts, axis)


def _insert_at_many(a: Array, indices: Array, values: Array, axis: int) -> Array:
    before, extent = (slice(None),) * axis, a.shape[axis]
    order = _sorting.argsort(indices)
    ordered = indices.take(order, mode="clip")
    new, old = _creation.zeros(len(indices), np.intp), _ranges.arange(extent)
    new.put(order, ordered + _ranges.arange(len(indices)), "clip")
    old += _sorting.searchsorted(ordered, old, "right")
    shape = [n + len(indices) if i == axis else n for i, n in enumerate(a.shape)]
    result = _creation.zeros(shape, a.dtype)
    result[(*before, new)], result[(*before, old)] = values, a
    return result


@makes(np.insert, 1)
def insert(arr: Array, obj: Any, values: Any, axis: int | None = None) -> Array:
    """It waits to check the range of the indices, unless there is one and the host has it."""
    if axis is None:
        arr, axis = _indexing.flat(arr), 0
    axis = axis_of(axis, arr.ndim)
    indices, extent = as_array(obj), arr.shape[axis]
    require(is_numeric(arr.dtype) and indices.dtype.kind == "i" and indices.ndim <= 1)
    stored = as_array(_selection.values_for(arr, values, None))
    require(stored.ndim <= arr.ndim)
    if indices.size != 1:
        indices = indices.astype(np.intp, copy=False)
        require(not ((indices < -extent) | (indices > extent)).any())
        return _insert_at_many(arr, indices + (indices < 0) * extent, stored, axis)
    index = indices.item()
    require(-extent <= index <= extent)
    stored = _core.expand_dims(stored, range(arr.ndim - stored.ndim))
    # For a number, unlike a list of one, the first axis of the values counts the new slices.
    return _insert_at_one(arr, index, stored if indices.ndim else moveaxis(stored, 0, axis), axis)


@makes(np.diag, 1)
def diag(v: Array, k: int = 0) -> Array:
    require(v.ndim in (1, 2))
    if v.ndim == 2:
        return _views.diagonal(v, k).as_read_only()
    require(is_numeric(v.dtype))
    order = len(v) + abs(k)
    matrix = _creation.full((order, order), 0, v.dtype)
    _indexing.write(_views.diagonal(matrix, k), v)
    return matrix


@makes(np.diagflat, 1)
def diagflat(v: Array, k: int = 0) -> Any:
    return diag(_indexing.flat(v), k)
