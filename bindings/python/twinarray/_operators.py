"""Python's operators, for the operands that the extension's own slots do not take."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core, _on_host, _ufunc_calls
from ._base import Array
from ._operands import is_operand

#: By their names in the module `operator`.
ARITHMETIC: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "matmul": np.matmul,
    "and_": np.bitwise_and,
    "or_": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}
UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}

#: Each with the one that means the same when the operands change places.
ORDERINGS = {
    "lt": (np.less, "gt"),
    "le": (np.less_equal, "ge"),
    "gt": (np.greater, "lt"),
    "ge": (np.greater_equal, "le"),
}


def _call(ufunc: np.ufunc, *operands: Any) -> Any:
    return _ufunc_calls.dispatch(ufunc, "__call__", operands, {})


def _with_stranger(operate: Callable[[Any, Any], Any], reflected: str, a: Any, b: Any) -> Any:
    """The other operand's own method comes first. Then one that works with NumPy's arrays alone,
    as a sparse matrix does, gets a view."""
    other = b if isinstance(a, Array) else a
    is_array_like = hasattr(other, "__array_priority__") or hasattr(other, "__array__")
    is_sequence = isinstance(other, Sequence) and not isinstance(other, str | bytes)
    if not (is_array_like or is_sequence) or getattr(other, "__array_ufunc__", True) is None:
        return NotImplemented
    method = getattr(type(b), reflected, None) if other is b else None
    if method is not None and (result := method(b, a)) is not NotImplemented:
        return result
    return _on_host.run(operate, a, b)


def _repeats(count: Any, items: Any) -> bool:
    """Whether `count * items` is to repeat a list, as it does for one of NumPy's integers."""
    is_scalar = isinstance(count, Array) and _core.is_scalar(count)
    return is_scalar and count.dtype.kind in "iu" and isinstance(items, list | tuple)


def _binary(ufunc: np.ufunc, name: str, reflected: str, a: Any, b: Any) -> Any:
    if not (is_operand(a) and is_operand(b)):
        return _with_stranger(getattr(operator, name, divmod), reflected, a, b)
    if ufunc is np.multiply and (_repeats(a, b) or _repeats(b, a)):
        return NotImplemented
    if ufunc is np.power and isinstance(a, Array):
        # For some exponents, NumPy's `**` is not its `power`: booleans square into int8.
        if type(b) is int and b == 2 and a.dtype.kind == "b":
            return _call(np.square, a)
        if type(b) is float and b == 0.5 and a.dtype.kind == "f":
            return _call(np.sqrt, a)
    return _call(ufunc, a, b)


def _in_place(ufunc: np.ufunc, a: Array, b: Any) -> Any:
    """Never NotImplemented: Python would bind the name to a new object, and write nothing."""
    if is_operand(b):
        return _ufunc_calls.dispatch(ufunc, "__call__", (a, b), {"out": (a,)})
    return ufunc(a, b, out=(a,))


def _equality(ufunc: np.ufunc, compare: Callable[[Any, Any], Any], a: Array, b: Any) -> Any:
    """NumPy deals with other operands. After NotImplemented, Python would compare identities."""
    if is_operand(b):
        return _call(ufunc, a, b)
    if getattr(b, "__array_ufunc__", True) is None:  # It asks to compare for itself.
        return NotImplemented
    return _on_host.run(compare, a, b)


def _table() -> dict[str, Callable[..., Any]]:
    partial = functools.partial
    table: dict[str, Callable[..., Any]] = {
        "eq": partial(_equality, np.equal, operator.eq),
        "ne": partial(_equality, np.not_equal, operator.ne),
        "divmod": partial(_binary, np.divmod, "divmod", "__rdivmod__"),
    }
    for name, ufunc in ARITHMETIC.items():
        table[name] = partial(_binary, ufunc, name, f"__r{name.rstrip('_')}__")
        table[f"i{name.rstrip('_')}"] = partial(_in_place, ufunc)
    for name, (ordering, mirrored) in ORDERINGS.items():
        table[name] = partial(_binary, ordering, name, f"__{mirrored}__")
    return table | {name: partial(_call, ufunc) for name, ufunc in UNARY.items()}


OPERATORS = _table()
