"""Passing arrays to and from C, C++ and Fortran in this process, through twin/twin.h."""

from __future__ import annotations

import ctypes
import operator
from pathlib import Path
from typing import SupportsIndex

from . import _core
from ._base import Array


class Handle:
    """Owns a `twin_array*`. ctypes takes it as it is; `int(handle)` is for cffi and the like."""

    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def __index__(self) -> int:
        return self._handle.value()

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(int(self))


def to_handle(array: Array) -> Handle:
    """A `twin_array*` to the same storage, valid while the result lives. Does not wait."""
    return Handle(_core.to_handle(array))


def from_handle(handle: SupportsIndex | ctypes.c_void_p) -> Array:
    """The array of a `twin_array*`, which its maker must still destroy. Does not wait.

    Raises AccessError if the handle is null, destroyed, or from another copy of the library.
    """
    value = (handle.value or 0) if isinstance(handle, ctypes.c_void_p) else operator.index(handle)
    return _core.from_handle(value)


def library_path() -> Path:
    """The libtwin that this process uses, for `ctypes.CDLL` or the linker."""
    return Path(_core.library_path()).resolve()


def include_path() -> Path:
    """The folder with twin/twin.h and twin/twin.hpp. Raises FileNotFoundError if there is none."""
    return (Path(__file__).parent / "include").resolve(strict=True)
