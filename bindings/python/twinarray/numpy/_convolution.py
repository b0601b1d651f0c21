"""Convolution and correlation of vectors, as direct sums."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core, _rearranging
from .._base import Array
from .._dtypes import is_inexact, is_numeric
from ..ndimage import _steps
from ._dispatch import maths, require, requiring_room
from ._windows import windows

__all__ = ["convolve", "correlate"]

#: The core's limit on the weights of a filter.
_LONGEST_FILTER = 1 << 24

#: The elements of the windows that are copied for one product.
_BATCH = 1 << 24


def _vectors(a: Array, v: Array, mode: Any) -> list[Array]:
    require(mode in ("full", "same", "valid"))
    require(all(each.ndim == 1 and each.size and is_numeric(each.dtype) for each in (a, v)))
    dtype = np.result_type(a.dtype, v.dtype)
    return [each.astype(dtype, copy=False) for each in (a, v)]


def _has_zero(weights: Array) -> bool:
    """Requires finite weights, as the zeros beyond the ends of the signal are multiplied too."""
    is_on_host = _core.status(weights, _core.host()) == "synchronized"
    seen: Any = weights.numpy() if is_on_host else weights
    if (np.isfinite(seen) & (seen != 0)).all():
        return False
    require(np.isfinite(seen).all())
    return True


def _padded(signal: Array, before: int, after: int) -> Array:
    return _rearranging.pad(signal, (before, after)) if before or after else signal


def _by_filter(signal: Array, weights: Array, before: int, count: int) -> Array:
    signal = _padded(signal, 0, max(count - len(signal), 0))
    origin = before - len(weights) // 2
    step = _steps.window_step(_steps.Kind.WEIGHTED, signal, [0], weights, origin, "constant", 0)
    return _steps.run(signal, None, [step])[:count]


def _by_products(signal: Array, weights: Array, before: int, count: int) -> Array:
    width = len(weights)
    signal = _padded(signal, before, count + width - 1 - before - len(signal))
    rows = max(_BATCH // width, 1)
    parts = [
        windows(signal[first : first + rows + width - 1], width, 0) @ weights
        for first in range(0, count, rows)
    ]
    return parts[0] if len(parts) == 1 else _rearranging.concatenate(parts)


@requiring_room()
def _slide(signal: Array, weights: Array, mode: str, centre: int) -> Array:
    """Sums of products with weights no longer than the signal. Mode "same" aligns `centre`."""
    reach = len(weights) - 1
    before, more = {"full": (reach, reach), "same": (centre, 0), "valid": (0, -reach)}[mode]
    count = len(signal) + more
    # A filter computes a sum for every element.
    suits_filter = signal.dtype.kind == "f" and len(weights) <= min(count, _LONGEST_FILTER)
    # It leaves out a NaN whose weight is zero.
    has_zero = is_inexact(signal.dtype) and _has_zero(weights)
    if suits_filter and (not has_zero or np.isfinite(signal).all()):
        return _by_filter(signal, weights, before, count)
    return _by_products(signal, weights, before, count)


@maths(np.convolve, 2)
def convolve(a: Array, v: Array, mode: Any = "full") -> Array:
    """With floats it may wait, to read the shorter operand or to check that they are finite."""
    signal, weights = sorted(_vectors(a, v, mode), key=len, reverse=True)
    return _slide(signal, weights[::-1], mode, len(weights) // 2)


@maths(np.correlate, 2)
def correlate(a: Array, v: Array, mode: Any = "valid") -> Array:
    """With floats it may wait, to read the shorter operand or to check that they are finite."""
    a, v = _vectors(a, v, mode)
    v = v.conj() if v.dtype.kind == "c" else v
    if len(v) <= len(a):
        return _slide(a, v, mode, len(v) // 2)
    return _slide(v[::-1], a[::-1], mode, (len(a) - 1) // 2)
