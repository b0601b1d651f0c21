"""Functions that give views wherever NumPy's do."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from .. import _core, _creation, _indexing, _views
from .._base import Array
from .._errors import ShapeError
from .._operands import axes_of, axis_of
from ._dispatch import as_array, views

__all__ = [
    *("array_split", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to"),
    *("diagonal", "dsplit", "expand_dims", "flip", "fliplr", "flipud", "hsplit"),
    *("matrix_transpose", "moveaxis", "permute_dims", "ravel", "reshape", "rollaxis", "rot90"),
    *("split", "squeeze", "swapaxes", "transpose", "unstack", "vsplit"),
]

broadcast_to = views(np.broadcast_to, 1)(lambda array, shape: _views.broadcast_to(array, shape))
expand_dims = views(np.expand_dims, 1)(lambda a, axis: _views.expand_dims(a, axis))
flip = views(np.flip, 1)(lambda m, axis=None: _views.flip(m, axis))
fliplr = views(np.fliplr, 1)(lambda m: _views.flip(m, 1))
flipud = views(np.flipud, 1)(lambda m: _views.flip(m, 0))
matrix_transpose = views(np.matrix_transpose, 1)(lambda x: x.mT)
squeeze = views(np.squeeze, 1)(lambda a, axis=None: _views.squeeze(a, axis))
transpose = permute_dims = views(np.transpose, 1)(lambda a, axes=None: a.transpose(axes))


def _require_rank(array: Array, least: int, name: str) -> Array:
    if array.ndim < least:
        raise ShapeError(f"{name} needs {least} or more dimensions, not shape {array.shape}")
    return array


@views(np.reshape, 1)
def reshape(a: Array, /, shape: Any, order: Any = "C", *, copy: bool | None = None) -> Array:
    return a.reshape(shape, order="F" if _creation.takes_columns(a, order) else "C", copy=copy)


@views(np.ravel, 1)
def ravel(a: Array, order: Any = "C") -> Array:
    if order == "K":
        by_stride = sorted(range(a.ndim), key=lambda axis: -abs(a.strides[axis]))
        a = _core.permute(a, by_stride)
    elif _creation.takes_columns(a, order):
        a = a.T
    return _indexing.flat(a if _core.is_dense(a, False) else a.copy())


@views(np.diagonal, 1)
def diagonal(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return _views.diagonal(a, offset, axis1, axis2).as_read_only()


@views(np.swapaxes, 1)
def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    first, second = axis_of(axis1, a.ndim), axis_of(axis2, a.ndim)
    order = list(range(a.ndim))
    order[first], order[second] = second, first
    return _core.permute(a, order)


@views(np.moveaxis, 1)
def moveaxis(a: Array, source: Any, destination: Any) -> Array:
    sources, destinations = axes_of(source, a.ndim), axes_of(destination, a.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis: {len(sources)} axes cannot go to {len(destinations)} places")
    moved = dict(zip(destinations, sources, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in sources)
    return _core.permute(a, [moved[i] if i in moved else next(others) for i in range(a.ndim)])


@views(np.rollaxis, 1)
def rollaxis(a: Array, axis: int, start: int = 0) -> Any:
    axis = axis_of(axis, a.ndim)
    before = start if start == a.ndim else axis_of(start, a.ndim)
    return moveaxis(a, axis, before - (axis < before))


@views(np.rot90, 1)
def rot90(m: Array, k: int = 1, axes: Any = (0, 1)) -> Any:
    first, second = axes_of(axes, m.ndim)
    flipped = _core.flip(m, [[], [second], [first, second], [first]][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


def _at_least(model: Any, added_by_rank: list[list[int]]) -> Any:
    @views(model)
    def function(*arys: Any) -> Any:
        views = tuple(
            _core.expand_dims(each, added_by_rank[each.ndim])
            if each.ndim < len(added_by_rank)
            else each
            for each in map(as_array, arys)
        )
        return views[0] if len(views) == 1 else views

    return function


atleast_1d = _at_least(np.atleast_1d, [[0]])
atleast_2d = _at_least(np.atleast_2d, [[0, 1], [0]])
atleast_3d = _at_least(np.atleast_3d, [[0, 1, 2], [0, 2], [2]])


@views(np.broadcast_arrays)
def broadcast_arrays(*args: Any) -> tuple[Array, ...]:
    arrays = [as_array(each) for each in args]
    shape = np.broadcast_shapes(*(each.shape for each in arrays))
    return tuple(a if a.shape == shape else _core.broadcast_to(a, shape) for a in arrays)


@views(np.unstack, 1)
def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    first = moveaxis(x, axis, 0)
    return tuple(first[i, ...] for i in range(len(first)))


@views(np.array_split, 1)
def array_split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    axis = axis_of(axis, ary.ndim)
    if np.ndim(indices_or_sections):
        cuts = [0, *np.asarray(indices_or_sections).tolist(), None]
    else:
        count = int(indices_or_sections)
        if count <= 0:
            raise ValueError(f"an array cannot be split into {count} sections")
        each, extra = divmod(ary.shape[axis], count)
        cuts = [i * each + min(i, extra) for i in range(count + 1)]
    return [ary[(*[slice(None)] * axis, slice(*ends))] for ends in itertools.pairwise(cuts)]


@views(np.split, 1)
def split(ary: Array, indices_or_sections: Any, axis: int = 0) -> Any:
    extent = ary.shape[axis_of(axis, ary.ndim)]
    if not np.ndim(indices_or_sections) and extent % int(indices_or_sections):
        raise ShapeError(f"{extent} does not split into {indices_or_sections} equal sections")
    return array_split(ary, indices_or_sections, axis)


@views(np.hsplit, 1)
def hsplit(ary: Array, indices_or_sections: Any) -> Any:
    return split(ary, indices_or_sections, min(_require_rank(ary, 1, "hsplit").ndim - 1, 1))


@views(np.vsplit, 1)
def vsplit(ary: Array, indices_or_sections: Any) -> Any:
    return split(_require_rank(ary, 2, "vsplit"), indices_or_sections, 0)


@views(np.dsplit, 1)
def dsplit(ary: Array, indices_or_sections: Any) -> Any:
    return split(_require_rank(ary, 3, "dsplit"), indices_or_sections, 2)
