"""Conversions between types, and the parts of complex numbers."""

from __future__ import annotations

import warnings
from typing import Literal

import numpy as np

from . import _core, _fallback, _on_host
from ._base import Array
from ._dtypes import DType, is_numeric


def convertible(array: Array, dtype: DType, place: _core.Place | None) -> Array:
    """The values, in a type that the core converts to `dtype`. It warns where NumPy does."""
    if array.dtype == dtype:
        return array
    if not (is_numeric(array.dtype) and is_numeric(dtype)):
        converted: Array = _on_host.run(np.ndarray.astype, array, dtype)
        return converted
    if array.dtype.kind == "c" and dtype.kind not in "bc":
        text = "Casting complex values to real discards the imaginary part"
        warnings.warn(text, np.exceptions.ComplexWarning, stacklevel=_fallback.callers_depth())
        return part(array, "real", place)
    return array


def cast(array: Array, dtype: DType, place: _core.Place | None) -> Array:
    """The array itself if it has that type, else a new one."""
    source = convertible(array, dtype, place)
    return source if source.dtype == dtype else _core.cast(source, dtype, place)


def part(array: Array, which: Literal["real", "imag"], place: _core.Place | None) -> Array:
    result = _core.apply(_core.functions[which], (array,), place)
    if result is not None:
        return result
    on_host: Array = _on_host.run(getattr(np, which), array)
    return on_host
