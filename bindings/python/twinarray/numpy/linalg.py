"""As `numpy.linalg`. The names that are not defined here are fallbacks."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
from typing import Any

import numpy as np

from .. import _core, _linalg, _ranges, _reductions
from .._base import Array
from .._dtypes import is_inexact, is_numeric
from .._errors import SingularMatrixError
from .._operands import Axis, axes_of
from . import _elementwise, _factorisations, _products
from ._dispatch import as_array, makes, maths, require
from ._factorisations import (  # noqa: F401
    cholesky,
    det,
    eigh,
    eigvalsh,
    inv,
    lstsq,
    matrix_rank,
    pinv,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
    tensorinv,
    tensorsolve,
)
from ._others import looking_in

__all__ = list(np.linalg.__all__)
__getattr__ = looking_in(np.linalg, globals())

matmul = makes(np.linalg.matmul, 2)(lambda x1, x2: x1 @ x2)
matrix_transpose = makes(np.linalg.matrix_transpose, 1)(lambda x: x.mT)


@makes(np.linalg.diagonal, 1)
def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    return x.diagonal(offset, -2, -1).as_read_only()


@maths(np.linalg.trace, 1)
def trace(x: Array, /, *, offset: int = 0, dtype: Any = None) -> Any:
    return _products.trace(x, offset, -2, -1, dtype)


@makes(np.linalg.outer, 2)
def outer(x1: Array, x2: Array, /) -> Array:
    require(x1.ndim == x2.ndim == 1)
    return _linalg.outer(x1, x2)


@makes(np.linalg.cross, 2)
def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Any:
    require(x1.shape[axis] == x2.shape[axis] == 3)
    return _products.cross(x1, x2, axis=axis)


@makes(np.linalg.tensordot, 2)
def tensordot(x1: Array, x2: Array, /, *, axes: Any = 2) -> Array:
    return _linalg.tensordot(x1, x2, axes)


@maths(np.linalg.vecdot, 2)
def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Any:
    return _products.vecdot(x1, x2, axis=axis)


@makes(np.linalg.multi_dot)
def multi_dot(arrays: Any) -> Array:
    """It takes the cheapest order for each pair in turn, rather than for the whole chain."""
    chain = [as_array(each) for each in arrays]
    require(len(chain) > 1 and all(each.ndim == 2 for each in chain[1:-1]))
    require({chain[0].ndim, chain[-1].ndim} <= {1, 2})
    while len(chain) > 1:
        i = max(range(1, len(chain)), key=lambda each: len(chain[each]))
        chain[i - 1 : i + 1] = [chain[i - 1] @ chain[i]]
    return chain[0]


def _for_norm(x: Array) -> Array:
    require(is_numeric(x.dtype))
    return x if is_inexact(x.dtype) else x.astype(float)


def _euclidean(x: Array, axes: Axis, keepdims: bool) -> Array:
    real = x.dtype if x.dtype == np.float16 else None
    return _reductions.reduce("norm", x, axes, dtype=real, keepdims=keepdims)


@maths(np.linalg.vector_norm, 1)
def vector_norm(x: Array, /, *, axis: Axis = None, keepdims: bool = False, ord: Any = 2) -> Array:
    require(not isinstance(ord, str))
    x = _for_norm(x)
    if ord is None or ord == 2:
        return _euclidean(x, axis, keepdims)
    sizes = abs(x)
    if ord == math.inf:
        return sizes.max(axis, keepdims=keepdims, **({} if x.size else {"initial": 0}))
    if ord == -math.inf:
        return sizes.min(axis, keepdims=keepdims)
    if ord in (0, 1):
        return (sizes if ord else sizes != 0).sum(axis, sizes.dtype, keepdims=keepdims)
    return (sizes ** float(ord)).sum(axis, keepdims=keepdims) ** (1 / float(ord))


def _of_matrices(x: Array, ord: Any, axes: tuple[int, ...], keepdims: bool) -> Array:
    if ord in (None, "fro", "f"):
        return _euclidean(_for_norm(x), axes, keepdims)
    require(ord in (1, -1, 2, -2, "nuc", math.inf, -math.inf) and x.size)
    if ord in (2, -2, "nuc"):
        values = svdvals(x.transpose([d for d in range(x.ndim) if d not in axes] + list(axes)))
        found: Array = values.sum(-1) if ord == "nuc" else values[..., 0 if ord == 2 else -1].copy()
        return _core.expand_dims(found, axes) if keepdims else found
    summed, compared = axes if abs(ord) == 1 else axes[::-1]
    sums = abs(_for_norm(x)).sum(summed, keepdims=True)
    found = (sums.max if ord > 0 else sums.min)(compared, keepdims=True)
    return found if keepdims else _core.squeeze(found, axes)


@maths(np.linalg.matrix_norm, 1)
def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    return _of_matrices(x, ord, axes_of((-2, -1), x.ndim), keepdims)


@maths(np.linalg.norm, 1)
def norm(x: Array, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Any:
    axes = axes_of(range(x.ndim) if axis is None else axis, x.ndim)
    if len(axes) == 1 or (axis is None and ord is None):
        return vector_norm(x, axis=axes if x.ndim else None, keepdims=keepdims, ord=ord)
    require(len(axes) == 2)
    return _of_matrices(x, ord, axes, keepdims)


def _condition(x: Array, p: Any) -> Any:
    """Infinite for a singular matrix, as NumPy's is."""
    if p in (None, 2, -2):
        values = svdvals(x)
        return values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    with contextlib.suppress(SingularMatrixError):
        return matrix_norm(inv(x), ord=p) * matrix_norm(x, ord=p)
    singular = slogdet(x).sign == 0
    identity = _ranges.eye(x.shape[-1], dtype=x.dtype)
    inverse = inv(_elementwise.where(singular[..., None, None], identity, x))
    product = matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p)
    return _elementwise.where(singular, math.inf, product)


@maths(np.linalg.cond, 1)
def cond(x: Array, p: Any = None) -> Any:
    (x,) = _factorisations.operands(x)
    if 0 in x.shape[-2:]:
        raise np.linalg.LinAlgError("an empty matrix has no condition number")
    found = _condition(x, p)
    has_nan = (x != x).any((-2, -1))
    return _elementwise.where((found != found) & ~has_nan, math.inf, found)


@makes(np.linalg.matrix_power, 1)
def matrix_power(a: Array, n: int) -> Any:
    require(a.ndim >= 2 and a.shape[-1] == a.shape[-2] and is_numeric(a.dtype))
    power = operator.index(n)
    if power == 0:
        return _core.broadcast_to(_ranges.eye(a.shape[-1], dtype=a.dtype), a.shape).copy()
    squares = [inv(a) if power < 0 else a]
    while 1 << len(squares) <= abs(power):
        squares.append(squares[-1] @ squares[-1])
    used = (each for bit, each in enumerate(squares) if abs(power) >> bit & 1)
    return functools.reduce(operator.matmul, used)
