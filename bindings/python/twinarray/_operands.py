"""Turns what NumPy's functions take into what the core takes: operands, indices and axes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core, _creation, _foreign
from ._base import Array
from ._dtypes import is_numeric

Axis: TypeAlias = int | tuple[int, ...] | None

#: Python's own numbers, which take the type of the array beside them.
WEAK_TYPES = (int, float, complex)


def is_operand(value: object) -> bool:
    """Whether an operator takes `value`, rather than leave the work to that one's own type."""
    known = (Array, int, float, complex, np.generic, list, tuple, range, np.memmap)
    return isinstance(value, known) or type(value) is np.ndarray


def as_operand(value: Any) -> Any:
    """An `Array` or a Python number as it is, and anything else as NumPy's array."""
    if isinstance(value, Array) or type(value) in WEAK_TYPES:
        return value
    return _foreign.as_numpy(value)


def for_core(operand: Any, place: _core.Place | None) -> Any:
    """NumPy's numbers as a scalar, or as an `Array` at `place`. Anything else stays as it is."""
    if not isinstance(operand, np.ndarray) or not is_numeric(operand.dtype):
        return operand
    if operand.ndim == 0:
        return operand[()]
    return _creation.host_memory(operand, None, None).copy(None, place or _core.current_place())


def checked_output(out: object) -> Array | None:
    if out is not None and not isinstance(out, Array):
        raise TypeError(f"out is a twinarray.Array, not {type(out).__name__}")
    return out


def integers(values: Any, what: str, place: _core.Place | None) -> Array:
    """Indices or counts. A list stays on the host, where checking it does not wait."""
    if isinstance(values, list | tuple | range) and np.size(values) == 0:
        values = np.asarray(values, np.intp)
    array = _creation.asarray(values)
    if array.dtype.kind == "b":
        return _core.cast(array, np.dtype(np.intp), place)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{what} are integers, not {array.dtype}")
    return array


def axis_of(axis: Any, rank: int) -> int:
    """From 0. Raises NumPy's AxisError."""
    if isinstance(axis, bool):
        raise TypeError("an axis is an integer, not a bool")
    return normalize_axis_index(operator.index(axis), rank)


def axes_of(axes: int | Sequence[int], rank: int) -> tuple[int, ...]:
    """From 0. Raises NumPy's AxisError, and ValueError for an axis that is named twice."""
    return normalize_axis_tuple(axes, rank)
