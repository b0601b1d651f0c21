"""Python's operators, each of which stands for a ufunc."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np

from . import _array, _core, _on_host, _ufuncs
from ._operands import is_operand

Unary: TypeAlias = "Callable[[Any], _array.Array]"
Binary: TypeAlias = "Callable[[Any, Any], _array.Array]"
Divmod: TypeAlias = "Callable[[Any, Any], tuple[_array.Array, _array.Array]]"


def _unary(ufunc: np.ufunc) -> Unary:
    row = _ufuncs.ROWS[ufunc]
    return lambda self: _ufuncs.run(row, (self,))


def _plain_row(ufunc: np.ufunc) -> _core.Function | None:
    """The row that an operator tries first, unless NumPy has rules of its own for this ufunc."""
    return None if ufunc is np.power else _ufuncs.ROWS.get(ufunc)


def _binary(ufunc: np.ufunc, reflected: bool = False) -> Binary:
    row = _plain_row(ufunc)

    def method(self: _array.Array, other: Any) -> Any:
        operands = (other, self) if reflected else (self, other)
        if row is not None and (result := _core.apply(row, operands, None)) is not None:
            return result
        return _ufuncs.apply(ufunc, *operands) if is_operand(other) else NotImplemented

    return method


def _in_place(ufunc: np.ufunc) -> Binary:
    """Never NotImplemented: Python would bind the name to a new object, and write nothing."""
    row = _plain_row(ufunc)

    def method(self: _array.Array, other: Any) -> Any:
        if row is not None and _core.apply_into(row, self, (self, other), None, None):
            return self
        if is_operand(other):
            return _ufuncs.apply(ufunc, self, other, out=self)
        return ufunc(self, other, out=(self,))

    return method


def _equality(ufunc: np.ufunc, compare: Callable[[Any, Any], Any]) -> Binary:
    """NumPy deals with other operands. After NotImplemented, Python would compare identities."""

    def method(self: _array.Array, other: Any) -> Any:
        if is_operand(other):
            return _ufuncs.apply(ufunc, self, other)
        if getattr(other, "__array_ufunc__", True) is None:  # It asks to compare for itself.
            return NotImplemented
        return _on_host.run(compare, self, other)

    return method


def _power() -> Binary:
    """For some exponents, NumPy's `**` is not its `power`: booleans square into int8."""
    power = _binary(np.power)

    def method(self: _array.Array, other: Any) -> Any:
        if type(other) is int and other == 2 and self.dtype.kind == "b":
            return _ufuncs.apply(np.square, self)
        if type(other) is float and other == 0.5 and self.dtype.kind == "f":
            return _ufuncs.apply(np.sqrt, self)
        return power(self, other)

    return method


def _three_forms(ufunc: np.ufunc) -> tuple[Binary, Binary, Binary]:
    return _binary(ufunc), _binary(ufunc, reflected=True), _in_place(ufunc)


class Operators(_core.ArrayBase):
    __slots__ = ()

    __add__, __radd__, __iadd__ = _three_forms(np.add)
    __sub__, __rsub__, __isub__ = _three_forms(np.subtract)
    __mul__, __rmul__, __imul__ = _three_forms(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _three_forms(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _three_forms(np.floor_divide)
    __mod__, __rmod__, __imod__ = _three_forms(np.remainder)
    __matmul__, __rmatmul__, __imatmul__ = _three_forms(np.matmul)
    __and__, __rand__, __iand__ = _three_forms(np.bitwise_and)
    __or__, __ror__, __ior__ = _three_forms(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _three_forms(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _three_forms(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _three_forms(np.right_shift)

    __pow__ = _power()
    __rpow__ = _binary(np.power, reflected=True)
    __ipow__ = _in_place(np.power)
    __divmod__ = cast("Divmod", _binary(np.divmod))
    __rdivmod__ = cast("Divmod", _binary(np.divmod, reflected=True))

    __lt__ = _binary(np.less)
    __le__ = _binary(np.less_equal)
    __gt__ = _binary(np.greater)
    __ge__ = _binary(np.greater_equal)
    __eq__ = _equality(np.equal, operator.eq)  # type: ignore[assignment]
    __ne__ = _equality(np.not_equal, operator.ne)  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]

    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)
