"""Views along axes, which share the storage, copy nothing and do not wait."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _creation
from ._base import Array
from ._operands import Axis, axes_of


def permute(a: ArrayLike, /, axes: Sequence[int]) -> Array:
    """Axis `i` of the view is axis `axes[i]` of `a`."""
    array = _creation.asarray(a)
    return _core.permute(array, axes_of(axes, array.ndim))


def broadcast_to(a: ArrayLike, /, shape: _creation.ShapeLike) -> Array:
    """As `numpy.broadcast_to`. The view is read-only."""
    return _core.broadcast_to(_creation.asarray(a), _creation.extents_of(shape))


def flip(a: ArrayLike, /, axis: Axis = None) -> Array:
    """The elements in reverse order along some axes, or along all."""
    array = _creation.asarray(a)
    return _core.flip(array, axes_of(range(array.ndim) if axis is None else axis, array.ndim))


def diagonal(a: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """As `numpy.diagonal`, but the view can be written through."""
    array = _creation.asarray(a)
    first, second = axes_of((axis1, axis2), array.ndim)
    return _core.diagonal(array, offset, first, second)


def expand_dims(a: ArrayLike, /, axis: int | Sequence[int]) -> Array:
    """Adds axes of extent 1, which have these positions in the view."""
    array = _creation.asarray(a)
    return _core.expand_dims(array, axes_of(axis, array.ndim + np.size(axis)))


def along(vector: Array, axis: int, rank: int) -> Array:
    """A view of `rank` axes, all but one of which are of extent 1."""
    return _core.expand_dims(vector, [each for each in range(rank) if each != axis])


def squeeze(a: ArrayLike, /, axis: Axis = None) -> Array:
    """Drops axes of extent 1: those that are named, or all."""
    array = _creation.asarray(a)
    if axis is None:
        return _core.squeeze(array, [i for i, extent in enumerate(array.shape) if extent == 1])
    return _core.squeeze(array, axes_of(axis, array.ndim))
