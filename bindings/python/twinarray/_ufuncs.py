"""Runs the core's elementwise functions, and leaves to NumPy on the host what the core refuses."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _on_host, _reductions
from ._base import Array
from ._dtypes import DType, is_inexact
from ._operands import WEAK_TYPES, as_operand, for_core

#: The row of the core's table for each of NumPy's ufuncs that has one.
ROWS: dict[np.ufunc, _core.Function] = {
    ufunc: row
    for row in _core.functions.values()
    if isinstance(ufunc := getattr(np, row.numpy_name, None), np.ufunc)
}

POWER, MULTIPLY, SQRT = ROWS[np.power], ROWS[np.multiply], ROWS[np.sqrt]


def _has_negative(exponent: Any, place: _core.Place | None) -> bool:
    if not isinstance(exponent, Array):
        return bool(exponent < 0)
    if exponent.dtype.kind != "i" or exponent.size == 0:
        return False
    return bool(_reductions.reduce("min", exponent, place=place).item() < 0)


def _call(
    row: _core.Function,
    operands: tuple[Any, ...],
    out: Array | None,
    place: _core.Place | None,
    at_least: DType | None = None,
) -> Array | None:
    if out is None:
        return _core.apply(row, operands, place)
    return out if _core.apply_into(row, out, operands, at_least, place) else None


def _power(operands: tuple[Any, ...], out: Array | None, place: _core.Place | None) -> Array | None:
    base, exponent = operands
    dtype = POWER.result_type(operands)
    if dtype is None:
        return None
    is_array = isinstance(base, Array)
    if dtype.kind == "i" and (not is_array or base.size) and _has_negative(exponent, place):
        if out is not None:
            require_loop(np.power, operands, out)
        raise ValueError("Integers to negative integer powers are not allowed.")
    if not is_array or isinstance(exponent, Array):
        return _call(POWER, operands, out, place)

    # NumPy takes these short cuts too, and `sqrt` differs from `pow` at -0 and -inf.
    is_root = exponent == 0.5 and dtype.itemsize > 2
    if not is_root and exponent != 2:
        return _call(POWER, operands, out, place)
    if out is None and base.dtype != dtype:
        out = _core.zeros(base.shape, dtype, _core.is_column_major(base))
    row, inputs = (SQRT, (base,)) if is_root else (MULTIPLY, (base, base))
    return _call(row, inputs, out, place, dtype)


def _in_core(
    row: _core.Function,
    operands: tuple[Any, ...],
    out: Array | None,
    place: _core.Place | None,
) -> Array | None:
    """None if the core does not take these operands, or this type of output."""
    return _power(operands, out, place) if row is POWER else _call(row, operands, out, place)


def require_loop(ufunc: np.ufunc, operands: Sequence[Any], out: Array | None) -> tuple[DType, ...]:
    """The types that NumPy would compute in. If it has none it raises, before any data moves."""
    types = [
        type(each) if type(each) in WEAK_TYPES else as_operand(each).dtype for each in operands
    ]
    return ufunc.resolve_dtypes((*types, None if out is None else out.dtype))


def _with_huge_as_float(operand: Any, dtype: DType) -> Any:
    if type(operand) is int and is_inexact(dtype) and dtype.char not in "gG":
        with contextlib.suppress(OverflowError):
            return float(operand)
    return operand


def run(
    row: _core.Function,
    given: tuple[Any, ...],
    out: Array | None = None,
    place: _core.Place | None = None,
) -> Array:
    """One function of the table, on anything that NumPy would take."""
    if (result := _in_core(row, given, out, place)) is not None:
        return result
    operands = [as_operand(each) for each in given]
    converted = tuple(for_core(each, place) for each in operands)
    if (result := _in_core(row, converted, out, place)) is not None:
        return result

    function = getattr(np, row.numpy_name, None)
    if isinstance(function, np.ufunc):
        loop = require_loop(function, operands, out)
        converted = tuple(map(_with_huge_as_float, converted, loop))
        if (result := _in_core(row, converted, out, place)) is not None:
            return result
    elif function is None or (out is not None and row.result_type(converted) is not None):
        types = ", ".join(str(getattr(each, "dtype", type(each).__name__)) for each in operands)
        into = "" if out is None else f" with an output of {out.dtype}"
        raise TypeError(f"{row.name} is not defined for {types}{into}")
    options: dict[str, Any] = {} if out is None else {"out": out}
    on_host: Array = _on_host.adopted(_on_host.run(function, *operands, **options), scalars=True)
    return on_host


def apply(
    ufunc: np.ufunc, *given: Any, out: Array | None = None, place: _core.Place | None = None
) -> Array:
    """`ufunc(*given, out=out)`, for one that has a row."""
    return run(ROWS[ufunc], given, out, place)
