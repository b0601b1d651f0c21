"""Scopes, and what they give to NumPy and to GPU libraries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dlpack, _places
from ._dtypes import DType
from ._errors import AccessError

if TYPE_CHECKING:
    from ._array import Array


class _ViewBase:
    """The `base` of a NumPy view. Having no buffer, it stops the view being made writable again."""

    __slots__ = ("__array_interface__", "memory")

    def __init__(self, interface: dict[str, Any], memory: _core.KeptMemory) -> None:
        self.__array_interface__ = interface
        self.memory = memory


class Scope:
    """Access to an array at one place. It is open until its `with` ends, `close()`, or its own end.

    No member waits. Those that give access raise AccessError once the scope is closed.
    """

    __slots__ = ("_dtype", "_scope", "_shape", "_views")

    def __init__(self, array: Array, mode: _core.Mode, place: _core.Place) -> None:
        self._scope = _core.open(array, mode, place)
        self._shape = array.shape
        self._dtype = array.dtype
        self._views: list[NDArray[Any]] = []

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        return self._scope.strides()

    @property
    def address(self) -> int:
        """The address of the first element in this place's memory, good while the scope is open."""
        return self._scope.address()

    @property
    def place(self) -> _places.Place:
        return _places.place_of(self._scope.place())

    @property
    def is_open(self) -> bool:
        return self._scope.is_open()

    def close(self) -> None:
        """Closes the scope, and makes its NumPy views read-only. Closing twice does nothing."""
        while self._views:
            self._views.pop().flags.writeable = False
        self._scope.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_views"):
            self.close()

    def __repr__(self) -> str:
        state = f"on {self.place}" if self.is_open else "closed"
        return f"<twinarray.{type(self).__name__} {self.dtype} {self.shape}, {state}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """A NumPy view, on the host or the `cpu` device. Raises TypeError elsewhere."""
        if self._scope.place().kind() != "cpu":
            raise TypeError(f"NumPy cannot use the memory of {self.place}; open a host scope")
        return np.asarray(self._numpy_view(), dtype, copy=copy)

    def _interface(self) -> dict[str, Any]:
        """What `__array_interface__` and `__cuda_array_interface__` have in common."""
        return {
            "version": 3,
            "shape": self._shape,
            "typestr": self._dtype.str,
            "strides": self.strides,
            "data": (self.address, self._scope.is_read_only()),
        }

    def _numpy_view(self) -> NDArray[Any]:
        if self.address == 0:
            view = np.empty(self._shape, self._dtype)
            view.flags.writeable = not self._scope.is_read_only()
        else:
            view = np.asarray(_ViewBase(self._interface(), self._scope.keep_memory()))
            if view.dtype != self._dtype:  # The interface calls bfloat16 raw bytes.
                self._views.append(view)
                view = view.view(self._dtype)
        self._views.append(view)
        return view


class HostScope(Scope):
    """A scope on the host. `with` gives a NumPy view of the array's own memory.

    The view is read-only for `read`, and once the scope has closed. It keeps the memory alive.
    """

    __slots__ = ()

    def __enter__(self) -> NDArray[Any]:
        return self._numpy_view()


class DeviceScope(Scope):
    """A scope on a device, which CuPy, PyTorch, JAX and Numba take without a copy.

    Enqueue their work before it closes. Their tensors keep the memory, but not the scope.
    """

    __slots__ = ("_described",)

    def __enter__(self) -> DeviceScope:
        if not self.is_open:
            raise AccessError("twin: this scope is closed")
        return self

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Version 3. The consumer must work on this scope's stream, or finish before it closes."""
        place = self._scope.place()
        if place.kind() != "cuda":
            raise AttributeError(f"a scope on {place.name()} has no __cuda_array_interface__")
        # The interface has no deleter, but its consumers keep this object.
        self._described = (self._scope.keep_memory(), place)
        interface = self._interface() | {"stream": place.native() or _dlpack.LEGACY_STREAM}
        if self.strides == _dlpack.dense_strides(self._shape, self._dtype) or 0 in self._shape:
            interface["strides"] = None
        return interface

    def __dlpack_device__(self) -> tuple[int, int]:
        place = self._scope.place()
        if place.kind() == "sim":
            raise BufferError(f"no other library can use the memory of {place.name()}")
        return _dlpack.device_of(place)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports this scope's memory, and joins `stream` to the scope.

        That stream waits for the work that the scope's stream has now. Whatever uses the array
        after the scope waits for the work that either has when it closes.
        """
        device = self.__dlpack_device__()
        if copy or (dl_device is not None and tuple(dl_device) != device):
            raise BufferError("a scope exports only its own memory; export the array for a copy")
        _dlpack.refuse_negative_strides_to_torch(self._scope)
        if guest := _dlpack.consumer_place(self._scope.place(), stream):
            self._scope.join(guest)
        versioned = _dlpack.takes_version_1(max_version)
        return _core.export_scope(
            self._scope, *device, versioned=versioned, takes_scope=False, copied=False
        )


def open_scope(array: Array, mode: _core.Mode, place: _places.PlaceLike | None) -> Scope:
    at = _places.resolve(place) or _core.current_place()
    return (HostScope if at.is_host() else DeviceScope)(array, mode, at)
