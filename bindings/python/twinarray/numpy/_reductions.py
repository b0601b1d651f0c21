"""Reductions, running reductions, and those that skip NaN."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import _creation, _rearranging, _reductions, _ufunc_methods, _ufuncs
from .._base import Array
from .._dtypes import is_inexact, is_numeric, is_ordered
from .._operands import Axis, axis_of
from .._ufunc_methods import ABSENT
from ._dispatch import maths, require
from ._elementwise import choose_by

__all__ = [
    *("all", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum"),
    *("cumulative_prod", "cumulative_sum", "max", "mean", "min", "nanmax", "nanmean", "nanmin"),
    *("nanprod", "nanstd", "nansum", "nanvar", "prod", "ptp", "std", "sum", "var"),
    *("nanargmax", "nanargmin", "nancumprod", "nancumsum"),
]

reduce = _ufunc_methods.reduce_by_name


def _total(model: Any) -> Any:
    @maths(model)
    def function(
        a: Array,
        axis: Axis = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = ABSENT,
        where: Any = True,
    ) -> Array:
        options = {"out": out, "keepdims": keepdims, "initial": initial, "where": where}
        return reduce(model.__name__, a, axis, dtype=dtype, **options)

    return function


def _element(model: Any, name: str) -> Any:
    @maths(model)
    def function(
        a: Array,
        axis: Axis = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = ABSENT,
        where: Any = True,
    ) -> Array:
        return reduce(name, a, axis, out=out, keepdims=keepdims, initial=initial, where=where)

    return function


def _spread(model: Any) -> Any:
    @maths(model)
    def function(
        a: Array,
        axis: Axis = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float | None = None,
    ) -> Array:
        require(correction is None or ddof == 0)
        ddof = ddof if correction is None else correction
        return reduce(model.__name__, a, axis, dtype=dtype, out=out, ddof=ddof, keepdims=keepdims)

    return function


sum, prod, mean = map(_total, (np.sum, np.prod, np.mean))
min, amin = _element(np.min, "min"), _element(np.amin, "min")
max, amax = _element(np.max, "max"), _element(np.amax, "max")
argmin, argmax = _element(np.argmin, "argmin"), _element(np.argmax, "argmax")
any, all = _element(np.any, "any"), _element(np.all, "all")
var, std = map(_spread, (np.var, np.std))


@maths(np.count_nonzero)
def count_nonzero(a: Array, axis: Axis = None, *, keepdims: bool = False) -> Array:
    return reduce("count_nonzero", a, axis, keepdims=keepdims)


@maths(np.ptp)
def ptp(a: Array, axis: Axis = None, *, keepdims: bool = False) -> Array:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


def _running(model: Any) -> Any:
    @maths(model)
    def function(a: Array, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
        return _reductions.accumulate(model.__name__, a, axis, dtype=dtype, out=out)

    return function


def _cumulative(model: Any, name: str, identity: int) -> Any:
    @maths(model)
    def function(
        x: Array, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
    ) -> Array:
        if axis is None and x.ndim > 1:
            raise ValueError(f"{model.__name__} of shape {x.shape} needs an axis")
        result = _reductions.accumulate(name, x, axis, dtype=dtype)
        if not include_initial:
            return result
        along = axis_of(axis or 0, result.ndim)
        shape = [1 if i == along else extent for i, extent in enumerate(result.shape)]
        first = _creation.full(shape, identity, result.dtype)
        return _rearranging.concatenate((first, result), along)

    return function


cumsum, cumprod = map(_running, (np.cumsum, np.cumprod))
cumulative_sum = _cumulative(np.cumulative_sum, "cumsum", 0)
cumulative_prod = _cumulative(np.cumulative_prod, "cumprod", 1)


def _is_number(a: Array) -> Array:
    return _ufuncs.apply(np.equal, a, a)


def _total_of_numbers(model: Any, name: str, identity: int) -> Any:
    @maths(model)
    def function(
        a: Array, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False
    ) -> Array:
        if dtype is None and is_inexact(a.dtype):
            return reduce(name, choose_by(_is_number(a), a, identity), axis, keepdims=keepdims)
        where = _is_number(a) if is_inexact(a.dtype) else True
        return reduce(name, a, axis, dtype=dtype, keepdims=keepdims, where=where)

    return function


@maths(np.nanmean)
def nanmean(a: Array, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False) -> Array:
    where = _is_number(a) if is_inexact(a.dtype) else True
    if where is not True and dtype is None and a.ndim and is_numeric(a.dtype):
        return _ufunc_methods.mean_where(
            a, axis, where, keepdims=keepdims is not ABSENT and keepdims
        )
    return reduce("mean", a, axis, dtype=dtype, keepdims=keepdims, where=where)


def _running_over_numbers(model: Any, name: str, identity: int) -> Any:
    @maths(model)
    def function(a: Array, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
        numbers = choose_by(_is_number(a), a, identity) if is_inexact(a.dtype) else a
        return _reductions.accumulate(name, numbers, axis, dtype=dtype, out=out)

    return function


def _extreme_of_numbers(model: Any, name: str, neutral: float) -> Any:
    @maths(model)
    def function(a: Array, axis: Axis = None, *, keepdims: bool = False) -> Array:
        require(is_ordered(a.dtype))
        if not is_inexact(a.dtype):
            return reduce(name, a, axis, keepdims=keepdims)
        counts = _is_number(a)
        found = reduce(name, choose_by(counts, a, neutral), axis, keepdims=keepdims)
        return choose_by(counts.any(axis, keepdims=keepdims), found, math.nan)

    return function


nansum = _total_of_numbers(np.nansum, "sum", 0)
nanprod = _total_of_numbers(np.nanprod, "prod", 1)
nancumsum = _running_over_numbers(np.nancumsum, "cumsum", 0)
nancumprod = _running_over_numbers(np.nancumprod, "cumprod", 1)
nanmin = _extreme_of_numbers(np.nanmin, "min", math.inf)
nanmax = _extreme_of_numbers(np.nanmax, "max", -math.inf)


def _position_among_numbers(model: Any, name: str, neutral: float) -> Any:
    @maths(model)
    def function(a: Array, axis: int | None = None, *, keepdims: bool = False) -> Array:
        """It waits to check that there is a number."""
        require(is_ordered(a.dtype))
        if is_inexact(a.dtype):
            counts = _is_number(a)
            if not counts.any(axis).all():
                raise ValueError("All-NaN slice encountered")
            a = choose_by(counts, a, neutral)
        return reduce(name, a, axis, keepdims=keepdims)

    return function


nanargmin = _position_among_numbers(np.nanargmin, "argmin", math.inf)
nanargmax = _position_among_numbers(np.nanargmax, "argmax", -math.inf)


@maths(np.nanvar)
def nanvar(a: Array, axis: Axis = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    require(is_ordered(a.dtype))
    if not is_inexact(a.dtype):
        return reduce("var", a, axis, ddof=ddof, keepdims=keepdims)
    counts = _is_number(a)
    squares = (a.astype(float) - nanmean(a.astype(float), axis, keepdims=True)) ** 2
    freedom = counts.sum(axis, keepdims=keepdims) - ddof
    spread = squares.sum(axis, keepdims=keepdims, where=counts) / freedom
    return choose_by(freedom > 0, spread, math.nan).astype(a.dtype, copy=False)


@maths(np.nanstd)
def nanstd(a: Array, axis: Axis = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    require(is_ordered(a.dtype))
    return _ufuncs.apply(np.sqrt, nanvar(a, axis, ddof=ddof, keepdims=keepdims))
