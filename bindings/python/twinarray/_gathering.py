"""Functions that read and write by arrays of indices.

With `mode="raise"` an index out of range raises OutOfBoundsError and nothing changes. That check
may wait if a device has the indices. "wrap" and "clip" never wait.
"""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _creation, _foreign, _indexing, _on_host, _outputs, _selection
from ._base import Array
from ._dtypes import is_numeric
from ._operands import WEAK_TYPES, as_operand, axis_of, checked_output, for_core, integers
from ._places import PlaceLike, resolve

Mode: TypeAlias = Literal["raise", "wrap", "clip"]

MODES = {"raise": _core.IndexMode.check, "wrap": _core.IndexMode.wrap, "clip": _core.IndexMode.clip}


def _mode(name: str) -> _core.IndexMode:
    if name not in MODES:
        raise ValueError(f'mode is "raise", "wrap" or "clip", not {name!r}')
    return MODES[name]


def _target(a: object, name: str) -> Array:
    if not isinstance(a, Array):
        raise TypeError(f"{name} writes to a twinarray.Array, not {type(a).__name__}")
    return a


def take(
    a: ArrayLike,
    indices: ArrayLike,
    /,
    axis: int | None = None,
    *,
    out: Array | None = None,
    mode: Mode = "raise",
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.take`: the slices at `indices` along an axis, or with None the elements."""
    array, target, at = _creation.asarray(a), checked_output(out), resolve(place)
    picks = integers(indices, "indices", at)
    if not is_numeric(array.dtype):
        result: Array = _on_host.run(np.take, array, picks, axis, out=target, mode=mode)
        return result
    array = array if array.ndim else _indexing.flat(array)
    along = None if axis is None else axis_of(axis, array.ndim)
    return _outputs.deliver(_core.take(array, [picks], along, _mode(mode), at), target, place=at)


def take_along_axis(
    a: ArrayLike,
    indices: ArrayLike,
    /,
    axis: int | None = -1,
    *,
    mode: Mode = "raise",
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.take_along_axis`. It undoes `argsort`, or `argmin` with `keepdims`."""
    array, at = _creation.asarray(a), resolve(place)
    if axis is None:
        array, axis = _indexing.flat(array), 0
    picks = integers(indices, "indices", at)
    return _core.take_along_axis(array, picks, axis_of(axis, array.ndim), _mode(mode), at)


def put(
    a: Array,
    indices: ArrayLike,
    values: ArrayLike,
    /,
    mode: Mode = "raise",
    *,
    axis: int | None = None,
    place: PlaceLike | None = None,
) -> None:
    """As `numpy.put`. Where an index repeats, the last value stays.

    Along an `axis`, `values` broadcast to the shape that `take` would give.
    """
    array, at = _target(a, "put"), resolve(place)
    picks = integers(indices, "indices", at)
    if axis is None and not is_numeric(array.dtype):
        _on_host.run(
            np.put, array, picks, _foreign.as_numpy(values, copy=True), mode, changes_first=True
        )
        return
    stored = _selection.values_for(array, values, at)
    if axis is None:
        picks = _indexing.flat(picks)
        stored = _indexing.flat(stored) if stored.ndim else stored
        if stored.size not in (0, 1, picks.size):  # NumPy repeats them, or drops the last.
            numbers = _core.arange(np.dtype(np.intp), 0, picks.size, 1, at)
            stored = _core.take(stored, [numbers], 0, _core.IndexMode.wrap, at)
    along = None if axis is None else axis_of(axis, array.ndim)
    _core.put(array, [picks], along, _mode(mode), stored, at)


def add_at(
    a: Array,
    indices: ArrayLike | tuple[ArrayLike, ...],
    values: ArrayLike,
    /,
    *,
    axis: int | None = 0,
    mode: Mode = "raise",
    place: PlaceLike | None = None,
) -> None:
    """As `numpy.add.at`: adds `values`, in the array's type, so that every repeated index counts.

    A tuple indexes consecutive axes from `axis`. With None, indices count all the elements.
    """
    array, at = _target(a, "add_at"), resolve(place)
    parts: tuple[Any, ...] = indices if isinstance(indices, tuple) else (indices,)
    if any(as_operand(each).dtype.kind == "b" for each in parts if type(each) not in WEAK_TYPES):
        raise TypeError("add_at takes integers, not a mask; use nonzero(mask)")
    lists = [integers(each, "indices", at) for each in parts]
    terms = for_core(as_operand(values), _core.host())
    total = _core.functions["add"].result_type((array, terms))
    if total is None or not np.can_cast(total, array.dtype, "same_kind"):
        given = getattr(terms, "dtype", type(terms).__name__)
        raise TypeError(f"add_at cannot add {given} to an array of {array.dtype}")
    along = None if axis is None else axis_of(axis, array.ndim)
    _core.add_at(array, lists, along, _mode(mode), terms, at)


def nonzero(a: ArrayLike, /, *, place: PlaceLike | None = None) -> tuple[Array, ...]:
    """As `numpy.nonzero`: a vector of indices for each dimension. Waits for their number."""
    array = _creation.asarray(a)
    if not is_numeric(array.dtype):
        return tuple(_on_host.run(np.nonzero, array))
    return tuple(_core.nonzero(array, resolve(place)))
