"""Questions about types, devices and memory."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core, _indexing
from .._base import Array
from .._places import Device, PlaceLike, current_place, host, resolve

__all__ = [
    "can_cast",
    "finfo",
    "iinfo",
    "isscalar",
    "may_share_memory",
    "result_type",
    "shares_memory",
]

STANDARD_TYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float32", "float64", "complex64", "complex128"),
)


def _type_of(given: Any) -> Any:
    return given.dtype if isinstance(given, Array | np.ndarray) else given


def result_type(*arrays_and_dtypes: Any) -> Any:
    """As `numpy.result_type`."""
    return np.result_type(*map(_type_of, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    """As `numpy.can_cast`."""
    return np.can_cast(_type_of(from_), to, casting)


def finfo(dtype: Any) -> Any:
    """As `numpy.finfo`, of an array too."""
    return np.finfo(_type_of(dtype))


def iinfo(int_type: Any) -> Any:
    """As `numpy.iinfo`, of an array too."""
    return np.iinfo(_type_of(int_type))


def isscalar(element: Any) -> bool:
    """As `numpy.isscalar`. A 0-d result that is a scalar in NumPy counts as one."""
    return _core.is_scalar(element) if isinstance(element, Array) else np.isscalar(element)


def may_share_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    """Whether two arrays are views of one storage, whose boxes overlap."""
    if isinstance(a, Array) or isinstance(b, Array):
        return isinstance(a, Array) and isinstance(b, Array) and _core.may_overlap(a, b)
    return np.may_share_memory(a, b)


def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    """Whether two arrays share an element. If they may, both come to the host to be compared."""
    if not may_share_memory(a, b):
        return False
    if not isinstance(a, Array):
        return np.shares_memory(a, b, max_work)
    with a.read(host) as first, b.read(host) as second:
        return np.shares_memory(first, second, max_work)


class __array_namespace_info__:
    """What the array API standard lets a program ask of its library."""

    __module__ = "twinarray.numpy"

    def capabilities(self) -> dict[str, Any]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _indexing.MOST_DIMENSIONS,
        }

    def default_device(self) -> Device:
        return current_place().device

    def devices(self) -> tuple[Device, ...]:
        """The current device alone: it is the `device` of every array, and `use` chooses it."""
        return (self.default_device(),)

    def default_dtypes(self, *, device: PlaceLike | None = None) -> dict[str, Any]:
        resolve(device)
        return np.__array_namespace_info__().default_dtypes()  # type: ignore[return-value]

    def dtypes(self, *, device: PlaceLike | None = None, kind: Any = None) -> dict[str, Any]:
        resolve(device)
        every = {name: np.dtype(name) for name in STANDARD_TYPES}
        return {name: each for name, each in every.items() if not kind or np.isdtype(each, kind)}
