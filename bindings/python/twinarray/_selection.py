"""Keys with lists, integer arrays and masks in them: NumPy's advanced indexing."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _casts, _core, _creation, _foreign, _indexing, _on_host
from ._base import Array
from ._dtypes import is_numeric
from ._errors import OutOfBoundsError, ShapeError


def _as_part(part: Any) -> Any:
    """An `Array` for an array, a list or a boolean, and anything else as it is."""
    if not _indexing.is_advanced(part):
        return part
    if not isinstance(part, Array | np.ndarray):
        part = _foreign.as_numpy(part)
        part = part if part.size else part.astype(np.intp)
    if part.dtype.kind not in "biu":
        raise IndexError(f"an array that is an index holds integers or booleans, not {part.dtype}")
    return _creation.asarray(part)


def _is_mask(part: Any) -> bool:
    return isinstance(part, Array) and part.dtype.kind == "b"


def _is_array(part: Any) -> bool:
    return isinstance(part, Array) and part.ndim > 0


class _Selection:
    """A view by the basic parts of a key, in which the arrays index the axes from `axis` on."""

    view: Array
    parts: list[Array]
    axis: int
    rank: int  #: That of the elements that it picks.

    def __init__(self, array: Array, parts: list[Any]) -> None:
        first, shape = parts[0], array.shape
        self.view, self.parts, self.axis = array, parts, 0
        # The usual keys need no view.
        if len(parts) == 1 and _is_mask(first) and first.shape == shape[: first.ndim]:
            self.rank = len(shape) - first.ndim + 1
        elif len(parts) <= len(shape) and all(_is_array(p) and not _is_mask(p) for p in parts):
            self.rank = len(shape) - len(parts) + max(part.ndim for part in parts)
        else:
            self._arrange(array, parts)

    def _arrange(self, array: Array, parts: list[Any]) -> None:
        # An array stands for whole slices, each its own object so that it can be found again.
        slices = {
            i: [slice(None) for _ in range(part.ndim if _is_mask(part) else 1)]
            for i, part in enumerate(parts)
            if _is_array(part)
        }
        key = tuple(each for i, part in enumerate(parts) for each in slices.get(i, [part]))
        picks = _indexing.basic_picks(key, array.ndim)
        assert picks is not None
        view = _indexing.view_of(array, picks)
        kept = [id(pick) for pick in picks if not isinstance(pick, int)]
        indexed = [kept.index(id(each)) for group in slices.values() for each in group]

        self.parts = [parts[i] for i in slices]
        for part, group in zip(self.parts, slices.values(), strict=True):
            first = kept.index(id(group[0]))
            extents = view.shape[first : first + len(group)]
            if _is_mask(part) and part.shape != extents:
                raise OutOfBoundsError(
                    f"a mask of shape {part.shape} cannot index axes of {extents}"
                )

        # The indices' axes stay in place if arrays and integers are neighbours, else go first.
        at = [
            i
            for i, part in enumerate(parts)
            if not (part is None or part is Ellipsis or isinstance(part, slice))
        ]
        self.axis = indexed[0] if at[-1] - at[0] < len(at) else 0
        others = [axis for axis in range(view.ndim) if axis not in indexed]
        order = others[: self.axis] + indexed + others[self.axis :]
        self.view = view if order == sorted(order) else _core.permute(view, order)
        self.rank = len(others) + max(1 if _is_mask(each) else each.ndim for each in self.parts)

    def leading_mask(self) -> Array | None:
        is_alone = len(self.parts) == 1 and self.axis == 0 and _is_mask(self.parts[0])
        return self.parts[0] if is_alone else None

    def lists(self) -> list[Array]:
        found: list[Array] = []
        for part in self.parts:
            found += list(_core.nonzero(part, None)) if _is_mask(part) else [part]
        return found

    def mode(self) -> _core.IndexMode:
        """The indices that come from masks need no check."""
        return _core.IndexMode.clip if all(map(_is_mask, self.parts)) else _core.IndexMode.check


def _selection(array: Array, key: Any) -> _Selection | None:
    """None if the core does not take the array's type, or a boolean that adds an axis."""
    parts = [_as_part(part) for part in (key if isinstance(key, tuple) else (key,))]
    if not is_numeric(array.dtype) or any(_is_mask(part) and not part.ndim for part in parts):
        return None
    return _Selection(array, parts)


def _blame_indices(cause: ShapeError, lists: Sequence[Array]) -> None:
    """NumPy raises IndexError for indices that do not broadcast together."""
    try:
        np.broadcast_shapes(*(each.shape for each in lists))
    except ValueError:
        raise OutOfBoundsError(*cause.args) from None


def values_for(array: Array, value: Any, place: _core.Place | None) -> Any:
    """What to store in `array`: one of its elements, or an `Array` that converts to them."""
    if not isinstance(value, Array) and (memory := _foreign.tensor_memory(value)):
        value = memory.copy()
    if isinstance(value, Array):
        return _casts.convertible(value, array.dtype, place)
    values = _foreign.as_numpy(value, array.dtype)
    return _creation.asarray(values) if values.ndim else values[()]


def _as_basic(array: Array, key: Any) -> tuple[Any, ...] | None:
    """A key with Python's integers for whatever has `__index__`; None if it has arrays or lists."""
    picks = _indexing.basic_picks(key, array.ndim)
    if picks is None:
        return None
    has_ellipsis = any(part is Ellipsis for part in (key if isinstance(key, tuple) else (key,)))
    return (*picks, ...) if has_ellipsis else tuple(picks)


def _with_new_axis(array: Array, key: Any) -> Array | None:
    """For a key that is one boolean: the array along a new axis, of extent 1 or 0. It may wait."""
    part = key[0] if isinstance(key, tuple) and len(key) == 1 else key
    if isinstance(part, bool):
        part = np.bool_(part)
    if not isinstance(part, np.bool_ | np.ndarray | Array) or part.ndim or part.dtype.kind != "b":
        return None
    view: Array = array[None][: int(part)]
    return view


def select(array: Array, key: Any) -> Any:
    if (basic := _as_basic(array, key)) is not None:
        return array[basic]
    if (view := _with_new_axis(array, key)) is not None:
        return view.copy()
    picked = _selection(array, key)
    if picked is None:
        return _on_host.run(operator.getitem, array, key)
    if (mask := picked.leading_mask()) is not None:
        return _core.masked_select(picked.view, mask, None)
    lists = picked.lists()
    try:
        return _core.take(picked.view, lists, picked.axis, picked.mode(), None)
    except ShapeError as cause:
        _blame_indices(cause, lists)
        raise


def assign(array: Array, key: Any, value: Any) -> None:
    if (basic := _as_basic(array, key)) is not None:
        array[basic] = value
        return
    if (view := _with_new_axis(array, key)) is not None:
        _indexing.write(view, value)
        return
    picked = _selection(array, key)
    if picked is None:
        # A copy, as NumPy does not look for overlap under every kind of key.
        values = value.numpy() if isinstance(value, Array) else value
        _on_host.run(operator.setitem, array, key, values, changes_first=True)
        return
    values = _indexing.without_leading_ones(values_for(array, value, None), picked.rank)
    if (mask := picked.leading_mask()) is not None:
        _core.masked_assign(picked.view, mask, values, None)
        return
    lists = picked.lists()
    try:
        _core.put(picked.view, lists, picked.axis, picked.mode(), values, None)
    except ShapeError as cause:
        _blame_indices(cause, lists)
        raise


def combine(name: str, array: Array, key: Any, values: Any) -> bool:
    """`at` of add, minimum or maximum, with values that the core takes. False if it cannot."""
    by = _core.functions[name]
    if (picks := _indexing.basic_picks(key, array.ndim)) is not None:
        view = _indexing.view_of(array, picks)
        return _core.apply_into(by, view, (view, values), None, None)
    picked = _selection(array, key)
    if picked is not None:
        _core.combine_at(by, picked.view, picked.lists(), picked.axis, picked.mode(), values, None)
    return picked is not None
