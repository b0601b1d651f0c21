"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core, _linalg, _rearranging, _views
from .._base import Array
from .._errors import ShapeError
from .._operands import axis_of
from ._dispatch import maths, require
from ._shapes import moveaxis

__all__ = ["cross", "dot", "inner", "kron", "outer", "tensordot", "trace", "vdot", "vecdot"]

outer = maths(np.outer, 2)(lambda a, b: _linalg.outer(a, b))
tensordot = maths(np.tensordot, 2)(lambda a, b, axes=2: _linalg.tensordot(a, b, axes))
vdot = maths(np.vdot, 2)(lambda a, b: _linalg.vdot(a, b))


@maths(np.dot, 2)
def dot(a: Array, b: Array, out: Any = None) -> Array:
    require(out is None or isinstance(out, Array))
    return _linalg.dot(a, b, out=out)


@maths(np.inner, 2)
def inner(a: Array, b: Array, /) -> Array:
    return _linalg.tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


@maths(np.vecdot, 2)
def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Any:
    left, right = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    if left.shape[-1] != right.shape[-1]:
        raise ShapeError(f"vecdot: shapes {x1.shape} and {x2.shape} differ along axis {axis}")
    terms = left.conj() * right
    return terms.any(-1) if terms.dtype.kind == "b" else terms.sum(-1, terms.dtype)


@maths(np.trace)
def trace(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Array:
    return _views.diagonal(a, offset, axis1, axis2).sum(-1, dtype)


@maths(np.kron, 2)
def kron(a: Array, b: Array) -> Array:
    rank = max(a.ndim, b.ndim)
    require(rank <= 4)
    left, right = (_core.expand_dims(each, range(rank - each.ndim)) for each in (a, b))
    odd, even = range(1, 2 * rank, 2), range(0, 2 * rank, 2)
    blocks = _core.expand_dims(left, odd) * _core.expand_dims(right, even)
    return blocks.reshape([m * n for m, n in zip(left.shape, right.shape, strict=True)])


@maths(np.cross, 2)
def cross(
    a: Array, b: Array, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    if axis is not None:
        axisa = axisb = axisc = axis
    require(a.shape[axis_of(axisa, a.ndim)] == 3 == b.shape[axis_of(axisb, b.ndim)])
    u, v = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    parts = [u[..., i] * v[..., j] - u[..., j] * v[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return _rearranging.stack(parts, axisc)
