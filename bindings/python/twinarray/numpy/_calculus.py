"""Differences, integrals and interpolation."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import _core, _creation, _rearranging, _ufuncs, _views
from .._base import Array
from .._dtypes import is_inexact, is_ordered
from .._errors import ShapeError
from .._operands import Axis, axes_of, axis_of
from ._dispatch import as_array, as_operand, maths, require
from ._elementwise import choose_by

__all__ = ["diff", "gradient", "interp", "trapezoid", "unwrap"]


def _part(a: Array, axis: int, start: int | None, stop: int | None) -> Array:
    view: Array = a[(*[slice(None)] * axis, slice(start, stop))]
    return view


@maths(np.diff)
def diff(a: Array, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    if n < 0:
        raise ValueError(f"the order of a difference is not negative, as {n} is")
    if n == 0:
        return a
    axis = axis_of(axis, a.ndim)
    if prepend is not None or append is not None:
        edge = [1 if i == axis else extent for i, extent in enumerate(a.shape)]
        parts = [as_array(each) for each in (prepend, a, append) if each is not None]
        a = _rearranging.concatenate(
            [p if p.ndim else _core.broadcast_to(p, edge) for p in parts], axis
        )
    difference = np.not_equal if a.dtype.kind == "b" else np.subtract
    for _ in range(n):
        a = _ufuncs.apply(difference, _part(a, axis, 1, None), _part(a, axis, None, -1))
    return a


@maths(np.gradient)
def gradient(f: Array, *spacings: Any, axis: Axis = None, edge_order: int = 1) -> Any:
    axes = axes_of(range(f.ndim) if axis is None else axis, f.ndim)
    require(edge_order == 1 and len(spacings) in (0, 1, len(axes)) and f.dtype.kind != "b")
    require(all(np.ndim(each) == 0 for each in spacings))
    steps = spacings if len(spacings) > 1 else (spacings or (1.0,)) * len(axes)
    values = f if is_inexact(f.dtype) else f.astype(float)
    slopes = []
    for along, step in zip(axes, steps, strict=True):
        if f.shape[along] < 2:
            raise ShapeError(f"a gradient needs 2 elements along each axis, not shape {f.shape}")
        slope = _creation.zeros(f.shape, values.dtype)
        for target, later, earlier, width in (
            ((1, -1), (2, None), (None, -2), 2.0 * step),
            ((0, 1), (1, 2), (0, 1), step),
            ((-1, None), (-1, None), (-2, -1), step),
        ):
            rise = _part(values, along, *later) - _part(values, along, *earlier)
            _ufuncs.apply(np.divide, rise, width, out=_part(slope, along, *target))
        slopes.append(slope)
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@maths(np.trapezoid)
def trapezoid(y: Array, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    along = axis_of(axis, y.ndim)
    widths = as_operand(dx)
    if x is not None:
        points = as_array(x)
        require(points.ndim in (1, y.ndim))
        if points.ndim == 1:
            points = _views.along(points, along, y.ndim)
        widths = diff(points, axis=along)
    heights = _part(y, along, 1, None) + _part(y, along, None, -1)
    return (heights * widths / 2.0).sum(along)


@maths(np.interp, 3)
def interp(x: Array, xp: Array, fp: Array, left: Any = None, right: Any = None) -> Array:
    require(xp.ndim == 1 and xp.shape == fp.shape and len(xp) > 1)
    require(all(is_ordered(each.dtype) for each in (x, xp, fp)))
    x, xp, fp = (each.astype(float, copy=False) for each in (x, xp, fp))
    # A search of the inner points gives the number of a segment, even for an `x` beyond the ends.
    segments = [_core.searchsorted(xp[1:-1], x, True, None)]
    x0, x1, y0, y1 = (
        _core.take(ends, segments, 0, _core.IndexMode.clip, None)
        for ends in (xp, xp[1:], fp, fp[1:])
    )
    slope = (y1 - y0) / (x1 - x0)
    # Beside an infinite value, one of these is not NaN.
    line = slope * (x - x0) + y0
    line = choose_by(
        line == line, line, choose_by((y0 == y1) & (x == x), y0, slope * (x - x1) + y1)
    )
    line = choose_by(x == x1, y1, choose_by(x == x0, y0, line))
    line = choose_by(x < xp[0, ...], fp[0, ...] if left is None else left, line)
    return choose_by(x > xp[-1, ...], fp[-1, ...] if right is None else right, line)


@maths(np.unwrap)
def unwrap(p: Array, discont: Any = None, axis: int = -1, *, period: Any = math.tau) -> Array:
    require(type(period) in (int, float) and 0 < period < math.inf and is_ordered(p.dtype))
    require(discont is None or type(discont) in (int, float))
    dtype = np.result_type(p.dtype, period)
    # Whether the differences of integers wrap around depends on NumPy's version.
    require(p.dtype.kind == "f" and dtype.char in "fd" and p.ndim)
    axis, half = axis_of(axis, p.ndim), period / 2
    result = p.astype(dtype)
    steps = diff(result, axis=axis)
    wrapped = (steps + half) % period - half
    wrapped = choose_by((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = choose_by(abs(steps) < (half if discont is None else discont), 0, wrapped - steps)
    later = _part(result, axis, 1, None)
    later += jumps.cumsum(axis)
    return result
