"""Elementwise functions that are not ufuncs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import _casts, _core, _elementwise, _gathering, _on_host, _outputs, _ufuncs
from .._base import Array
from .._dtypes import is_inexact, is_numeric, is_ordered
from .._operands import WEAK_TYPES
from ._dispatch import as_array, as_operand, maths, require, views
from ._types import result_type

__all__ = [
    *("allclose", "angle", "around", "array_equal", "clip", "fix", "imag", "isclose", "iscomplex"),
    *("isneginf", "isposinf", "isreal", "nan_to_num", "real", "round", "select", "sinc", "where"),
]

call = _ufuncs.apply

imag = views(np.imag)(lambda val: as_operand(val).imag)
real = views(np.real)(lambda val: as_operand(val).real)
fix = maths(np.fix)(lambda x: call(np.trunc, x))
iscomplex = maths(np.iscomplex)(lambda x: x.imag != 0)
isreal = maths(np.isreal)(lambda x: x.imag == 0)


def choose_by(condition: Any, x: Any, y: Any) -> Array:
    return _ufuncs.run(_core.functions["where"], (condition, x, y))


@maths(np.where)
def where(condition: Array, x: Any = None, y: Any = None, /) -> Any:
    """With the condition alone, it waits for the number of indices."""
    if x is None and y is None:
        return _gathering.nonzero(condition)
    require(x is not None and y is not None)
    return choose_by(condition, as_operand(x), as_operand(y))


@maths(np.select, 0)
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Array:
    require(len(condlist) == len(choicelist) > 0)
    masks = [_outputs.mask_of(each) for each in condlist]
    *choices, result = map(as_operand, (*choicelist, default))
    dtype = result_type(*choices, result)
    result = as_array(np.asarray(result, dtype) if type(result) in WEAK_TYPES else result)
    result = _casts.cast(result, dtype, None)
    for mask, choice in zip(reversed(masks), reversed(choices), strict=True):
        result = choose_by(mask, choice, result)
    return _casts.cast(result, dtype, None)


@maths(np.clip)
def clip(
    a: Array,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
) -> Array:
    require((a_min is None or min is None) and (a_max is None or max is None))
    require(out is None or isinstance(out, Array))
    bounds = (min if a_min is None else a_min, max if a_max is None else a_max)
    low, high = (None if each is None else as_operand(each) for each in bounds)
    return _elementwise.clip(a, low, high, out=out)


round = maths(np.round)(lambda a, decimals=0: _elementwise.round(a, decimals))
around = maths(np.around)(lambda a, decimals=0: _elementwise.round(a, decimals))


@maths(np.angle)
def angle(z: Array, deg: bool = False) -> Array:
    radians = call(np.arctan2, z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / math.pi) if deg else radians


@maths(np.sinc)
def sinc(x: Array) -> Array:
    turned = math.pi * x
    return choose_by(turned == 0, 1, call(np.sin, turned) / turned)


@maths(np.isposinf)
def isposinf(x: Array) -> Array:
    require(is_ordered(x.dtype))
    return x == math.inf


@maths(np.isneginf)
def isneginf(x: Array) -> Array:
    require(is_ordered(x.dtype))
    return x == -math.inf


@maths(np.nan_to_num, 0)
def nan_to_num(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    require(copy or isinstance(x, Array))
    x = as_array(x)
    if not is_inexact(x.dtype):
        return x.copy("K") if copy else x
    if x.dtype.kind == "f" and is_numeric(x.dtype):
        most = np.finfo(x.dtype).max
        values = choose_by(x == -math.inf, -most if neginf is None else neginf, x)
        values = choose_by(x == math.inf, most if posinf is None else posinf, values)
        values = _casts.cast(choose_by(call(np.isnan, x), nan, values), x.dtype, None)
    else:
        values = _on_host.run(np.nan_to_num, x, True, nan, posinf, neginf)
    return values if copy else _outputs.store(x, values)


@maths(np.isclose, 0)
def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    x, y = as_operand(a), as_operand(b)
    y = y * 1.0 if not isinstance(y, Array) or not is_inexact(y.dtype) else y
    bound = as_operand(atol) + as_operand(rtol) * abs(y)
    near = (abs(call(np.subtract, x, y)) <= bound) & np.isfinite(y)
    close = near | (x == y)
    return close | (np.isnan(x) & np.isnan(y)) if equal_nan else close


@maths(np.allclose, 0)
def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """It waits for the answer."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


@maths(np.array_equal, 2)
def array_equal(a1: Array, a2: Array, equal_nan: bool = False) -> bool:
    """It waits for the answer."""
    if a1.shape != a2.shape:
        return False
    same = a1 == a2
    return bool((same | (call(np.isnan, a1) & call(np.isnan, a2)) if equal_nan else same).all())
