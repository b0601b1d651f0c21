"""Ufuncs that have no row in the core's table, made of those that have.

Each takes arrays that are of the types of NumPy's loop already.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, _ufuncs
from ._base import Array


def _call(name: str, *operands: Any) -> Array:
    return _ufuncs.run(_core.functions[name], operands)


def _ignoring_nan(prefers_first: str) -> Callable[[Array, Array], Array]:
    def extreme(a: Array, b: Array) -> Array:
        return _call("where", _call(prefers_first, a, b) | _call("isnan", b), a, b)

    return extreme


def _heaviside(x: Array, at_zero: Array) -> Array:
    return _call("where", x == 0, at_zero, _call("maximum", _call("sign", x), 0))


def _modf(x: Array) -> tuple[Array, Array]:
    whole = _call("trunc", x)
    return _call("copysign", _call("where", _call("isinf", x), 0, x - whole), x), whole


def _logaddexp2(a: Array, b: Array) -> Array:
    gap = _call("where", a == b, 0, -abs(a - b))  # Equal infinities have no difference.
    return _call("maximum", a, b) + _call("log1p", _call("exp2", gap)) * math.log2(math.e)


def _to_radians(x: Array) -> Array:
    return x * (math.pi / 180)


def _to_degrees(x: Array) -> Array:
    return x * (180 / math.pi)


COMPOSITES: dict[np.ufunc, Callable[..., Any]] = {
    np.deg2rad: _to_radians,
    np.degrees: _to_degrees,
    np.divmod: lambda a, b: (a // b, a % b),
    np.fabs: abs,
    np.float_power: lambda a, b: _call("pow", a, b),
    np.fmax: _ignoring_nan("greater_equal"),
    np.fmin: _ignoring_nan("less_equal"),
    np.heaviside: _heaviside,
    np.logaddexp2: _logaddexp2,
    np.modf: _modf,
    np.rad2deg: _to_degrees,
    np.radians: _to_radians,
}
