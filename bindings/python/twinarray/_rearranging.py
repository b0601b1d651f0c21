"""New arrays made of the elements of others. They are enqueued at `place`, and do not wait."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _creation, _indexing, _nesting, _on_host
from ._base import Array
from ._dtypes import is_numeric
from ._errors import ShapeError
from ._operands import Axis, axis_of, integers
from ._places import PlaceLike, resolve


def _by_numpy(function: Any, *arguments: Any, **options: Any) -> Array:
    result: Array = _on_host.run(function, *arguments, **options)
    return result


def transpose(a: ArrayLike, /, *, place: PlaceLike | None = None) -> Array:
    """A copy with the dimensions in reverse order, of any type. `a.T` is the view."""
    return _core.transpose(_creation.asarray(a), resolve(place))


def _parts(arrays: Iterable[ArrayLike], name: str) -> list[Array]:
    # An iterator may reuse a buffer, so each part is converted before the next is asked for.
    are_arrays = isinstance(arrays, list | tuple) and _nesting.are_all(arrays, Array)
    parts: list[Any] = list(arrays if are_arrays else map(_creation.asarray, arrays))
    if not parts:
        raise ShapeError(f"{name}: there is no array to join")
    return parts


def concatenate(
    arrays: Iterable[ArrayLike], /, axis: int | None = 0, *, place: PlaceLike | None = None
) -> Array:
    """As `numpy.concatenate`: joins arrays end to end along an axis that they have."""
    parts = _parts(arrays, "concatenate")
    if axis is None:
        parts, axis = [_indexing.flat(part) for part in parts], 0
    return _core.concatenate(parts, axis_of(axis, parts[0].ndim), resolve(place))


def stack(
    arrays: Iterable[ArrayLike], /, axis: int = 0, *, place: PlaceLike | None = None
) -> Array:
    """As `numpy.stack`: joins arrays of one shape along a new axis."""
    parts = _parts(arrays, "stack")
    return _core.stack(parts, axis_of(axis, parts[0].ndim + 1), resolve(place))


def roll(
    a: ArrayLike,
    /,
    shift: int | Sequence[int],
    axis: Axis = None,
    *,
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.roll`: elements that pass the end come round to the start."""
    array = _creation.asarray(a)
    if not is_numeric(array.dtype):
        return _by_numpy(np.roll, array, shift, axis)
    if type(shift) is type(axis) is int:
        return _core.roll(array, [shift], [axis_of(axis, array.ndim)], resolve(place))
    pairs = list(np.broadcast(shift, 0 if axis is None else axis))
    shifts = [operator.index(each) for each, _ in pairs]
    if axis is None:
        return _core.roll(array, [sum(shifts)], None, resolve(place))
    axes = [axis_of(each, array.ndim) for _, each in pairs]
    return _core.roll(array, shifts, axes, resolve(place))


def pad(
    a: ArrayLike,
    /,
    pad_width: ArrayLike,
    mode: Literal["constant", "edge", "wrap", "reflect", "symmetric"] = "constant",
    *,
    constant_values: complex | np.generic = 0,
    place: PlaceLike | None = None,
) -> Array:
    """As `numpy.pad`, in these modes, and with one constant for every side."""
    array = _creation.asarray(a)
    if mode not in _core.PadMode.__members__:
        raise ValueError(f"mode is one of {', '.join(_core.PadMode.__members__)}, not {mode!r}")
    if np.ndim(constant_values):
        raise ShapeError(f"pad takes one constant, not {np.shape(constant_values)}")
    if not is_numeric(array.dtype):
        options = {"constant_values": constant_values} if mode == "constant" else {}
        return _by_numpy(np.pad, array, pad_width, mode, **options)
    widths = np.broadcast_to(pad_width, (array.ndim, 2))
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad_width holds integers, not {widths.dtype}")
    before, after = widths.T.tolist()
    value = _indexing.element_of(constant_values, array)
    return _core.pad(array, before, after, _core.PadMode[mode], value, resolve(place))


def tile(a: ArrayLike, /, reps: int | Sequence[int], *, place: PlaceLike | None = None) -> Array:
    """As `numpy.tile`: the whole array, `reps` times along the last axes."""
    array, repeats = _creation.asarray(a), _creation.extents_of(reps)
    if not is_numeric(array.dtype):
        return _by_numpy(np.tile, array, repeats)
    array = _core.expand_dims(array, list(range(len(repeats) - array.ndim)))
    return _core.tile(array, (1,) * (array.ndim - len(repeats)) + repeats, resolve(place))


def repeat(
    a: ArrayLike, /, repeats: ArrayLike, axis: int | None = None, *, place: PlaceLike | None = None
) -> Array:
    """As `numpy.repeat`. It may wait for the sum of counts that a device has."""
    array, at = _creation.asarray(a), resolve(place)
    if not is_numeric(array.dtype):
        return _by_numpy(np.repeat, array, repeats, axis)
    if axis is None or not array.ndim:
        array, axis = _indexing.flat(array), axis or 0
    counts = int(repeats) if isinstance(repeats, int) else integers(repeats, "repeats", at)
    return _core.repeat(array, counts, axis_of(axis, array.ndim), at)


def _triangle(name: str, a: ArrayLike, k: int, place: PlaceLike | None) -> Array:
    array = _creation.asarray(a)
    if not is_numeric(array.dtype):
        return _by_numpy(getattr(np, name), array, k)
    if array.ndim == 1:
        array = _core.broadcast_to(array, array.shape * 2)
    return (_core.triu if name == "triu" else _core.tril)(array, k, resolve(place))


def triu(a: ArrayLike, /, k: int = 0, *, place: PlaceLike | None = None) -> Array:
    """A copy with zeros below the diagonal (i, i + k) of the last two axes."""
    return _triangle("triu", a, k, place)


def tril(a: ArrayLike, /, k: int = 0, *, place: PlaceLike | None = None) -> Array:
    """A copy with zeros above the diagonal (i, i + k) of the last two axes."""
    return _triangle("tril", a, k, place)
