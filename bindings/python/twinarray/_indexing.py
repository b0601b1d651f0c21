"""Basic keys that the extension does not read itself, assignment, and reshaping."""

from __future__ import annotations

import math
import operator
from typing import Any, TypeAlias

import numpy as np

from . import _casts, _core, _creation, _foreign
from ._base import Array
from ._dtypes import is_numeric
from ._errors import ShapeError

Pick: TypeAlias = int | slice | None

MOST_DIMENSIONS = 8


def is_advanced(part: Any) -> bool:
    """Whether a part of a key is a list, a mask, or an array that is more than one integer."""
    return isinstance(part, bool | np.bool_ | list | tuple | range) or (
        isinstance(part, np.ndarray | Array) and (part.ndim > 0 or part.dtype.kind == "b")
    )


def basic_picks(key: Any, rank: int) -> list[Pick] | None:
    """A pick for each dimension and each new axis, or None if `key` has arrays or lists in it."""
    picks: list[Pick] = []
    ellipsis = None
    for part in key if isinstance(key, tuple) else (key,):
        if part is Ellipsis:
            if ellipsis is not None:
                raise IndexError("an index can only have a single ellipsis ('...')")
            ellipsis = len(picks)
        elif part is None or isinstance(part, slice):
            picks.append(part)
        elif is_advanced(part):
            return None
        else:
            try:
                picks.append(operator.index(part))
            except TypeError:
                raise IndexError(
                    "an index is an integer, a slice, `...`, None, or an array of integers or "
                    f"booleans, not {type(part).__name__}"
                ) from None
    given = sum(pick is not None for pick in picks)
    if given > rank:
        raise IndexError(f"too many indices: the array has {rank} dimensions, and {given} came")
    at = len(picks) if ellipsis is None else ellipsis
    return picks[:at] + [slice(None)] * (rank - given) + picks[at:]


def view_of(array: Array, picks: list[Pick]) -> Array:
    view: Array = array[(*picks, ...)]
    return view


def exchange(array: Array, key: Any, value: Any) -> Any:
    if not isinstance(value, int | float | complex | np.generic):
        _foreign.refuse_masked(value)
        if np.ndim(value):
            raise ShapeError(f"an exchange takes one value, not {np.shape(value)}")
        value = value[()] if isinstance(value, Array) else value
    old = _core.exchange(array, key, value)
    if old is not None:
        return old
    picks = basic_picks(key, array.ndim)
    if picks is None or not all(isinstance(pick, int) for pick in picks):
        raise IndexError(f"an exchange takes an integer for each of {array.ndim} dimensions")
    return _core.exchange(view_of(array, picks), (), value)


def element_of(value: Any, array: Array) -> Any:
    """`value` as NumPy would store it in one of the array's elements."""
    _foreign.refuse_masked(value)
    cell = np.empty(1, array.dtype)
    cell[0] = value
    return cell[0]


def without_leading_ones(values: Any, rank: int) -> Any:
    """NumPy's assignment lets values have more dimensions than `rank`, if they are of extent 1."""
    while values.ndim > rank and values.shape[0] == 1:
        values = values[0, ...]
    return values


def write(target: Array, value: Any, place: _core.Place | None = None) -> None:
    """`target[...] = value`. Only a cast or a broadcast of an `Array` runs at `place`."""
    if not isinstance(value, Array) and (memory := _foreign.tensor_memory(value)):
        value = memory.copy()
    if isinstance(value, Array):
        source = _casts.convertible(without_leading_ones(value, target.ndim), target.dtype, place)
        if source.dtype == target.dtype and source.shape == target.shape:
            _core.copy(source, target)
        elif is_numeric(target.dtype):
            _core.assign(target, source, place)
        else:
            _core.copy(_core.broadcast_to(source.copy(), target.shape), target)
        return

    if isinstance(value, int | float | complex | np.generic):
        value = element_of(value, target)
    given = _foreign.as_numpy(value, target.dtype)
    values = without_leading_ones(given, target.ndim)
    try:
        spread = np.broadcast_to(values, target.shape) if values.ndim else values
    except ValueError:
        text = f"could not broadcast values of shape {given.shape} into shape {target.shape}"
        raise ShapeError(text) from None
    if target.ndim == 0:
        target[()] = values[()]
    elif values.size == 1:
        _core.fill(target, values.tobytes(), None)
    else:
        _core.copy_in(target, _foreign.address_of(spread), spread.strides, None)


def reshape(array: Array, shape: _creation.ShapeLike, copy: bool | None) -> Array:
    given = extents = _creation.extents_of(shape)
    known = math.prod(extent for extent in given if extent != -1)
    if given.count(-1) == 1 and known > 0:
        extents = tuple(array.size // known if extent == -1 else extent for extent in given)
    if math.prod(extents) != array.size or min(extents, default=0) < 0:
        raise ShapeError(f"cannot reshape an array of shape {array.shape} into shape {given}")
    if len(extents) > MOST_DIMENSIONS:
        raise ShapeError(f"an array has at most {MOST_DIMENSIONS} dimensions, not {len(extents)}")
    view = None if copy else _core.reshape(array, extents)
    if view is None and copy is not False:
        view = _core.reshape(array.copy("C"), extents)
    if view is None:
        raise ShapeError(f"this view of shape {array.shape} cannot become {extents} without a copy")
    return view


def flat(array: Array) -> Array:
    """The elements as a vector, to be read: a view or a copy."""
    if array.ndim == 1:
        return array
    try:
        return reshape(array, array.size, copy=False)
    except ShapeError:
        return reshape(array, array.size, copy=True)
