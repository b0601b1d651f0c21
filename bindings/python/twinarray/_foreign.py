"""Memory that belongs to other libraries: reading their descriptions, and sharing or copying it."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dlpack, _nesting
from ._base import Array
from ._dtypes import DType, element_dtype
from ._errors import Error


class Memory(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  #: In bytes.
    dtype: DType
    read_only: bool
    owner: object
    place: _core.Place  #: Its stream is ordered after the producer's work.

    def _steps(self) -> list[tuple[int, int]]:
        """The stride and extent of each dimension that has more than one element."""
        return [(abs(s), n) for s, n in zip(self.strides, self.shape, strict=True) if n > 1]

    def why_not_shared(self) -> str | None:
        if 0 in self.shape:
            return None
        if self.address % self.dtype.alignment:
            return "it is not aligned"
        spanned = self.dtype.itemsize
        for stride, extent in sorted(self._steps()):
            if stride % self.dtype.itemsize:
                return "its strides are not whole elements"
            if stride < spanned:
                return "its elements may overlap, as after broadcasting"
            spanned += stride * (extent - 1)
        return None

    def share(self) -> Array:
        if reason := self.why_not_shared():
            raise BufferError(f"the memory cannot be shared, only copied: {reason}")
        strides = [stride // self.dtype.itemsize for stride in self.strides]
        return _core.wrap(
            self.address, self.shape, strides, self.dtype, self.read_only, self.owner, self.place
        )

    def copy(self, column_major: bool | None = None, place: _core.Place | None = None) -> Array:
        """A new array. From the host, the values go straight to `place`."""
        if column_major is None:
            steps = self._steps()
            column_major = len(steps) > 1 and 0 < steps[0][0] < steps[-1][0]
        array = _core.zeros(self.shape, self.dtype, column_major)
        first = place if place and self.place.is_host() else self.place
        _core.copy_in(array, self.address, self.strides, first)
        if place and place is not first:
            _core.prefetch(array, place)
        return array


def refuse_masked(values: object) -> None:
    """An array has no mask, and the numbers under one are not values."""
    masked = sys.modules.get("numpy.ma")  # Until it is imported, there is no masked array.
    if masked and any(
        isinstance(leaf, masked.MaskedArray) and masked.is_masked(leaf)
        for leaf in _nesting.leaves(values)
    ):
        raise TypeError(
            "an array has no mask, and some of these values are masked; "
            "give it their filled(value) or compressed()"
        )


def as_numpy(values: object, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
    """`numpy.asarray`, for values that are to go into an array."""
    refuse_masked(values)
    return np.asarray(values, dtype, copy=copy)


def address_of(values: NDArray[Any]) -> int:
    address: int = values.__array_interface__["data"][0]
    return address


def numpy_memory(values: NDArray[Any]) -> Memory:
    """`values` is in this machine's byte order."""
    return Memory(
        address_of(values), values.shape, values.strides, element_dtype(values.dtype),
        not values.flags.writeable, values, _core.host(),
    )  # fmt: skip


def _with_lazy_signs_applied(tensor: Any, may_copy: bool) -> Any:
    """PyTorch negates and conjugates by a flag, which DLPack does not carry."""
    if not hasattr(tensor, "resolve_neg") or not (tensor.is_neg() or tensor.is_conj()):
        return tensor
    if not may_copy:
        raise BufferError(
            "the tensor's memory does not hold its values: its neg or conj bit is set"
        )
    return tensor.resolve_conj().resolve_neg()


def dlpack_memory(tensor: Any, may_copy: bool = True) -> Memory:
    """Unless it `may_copy`, raises BufferError if the memory would not be the tensor's own."""
    tensor = _with_lazy_signs_applied(tensor, may_copy)
    kind, ordinal = tensor.__dlpack_device__()
    stream: dict[str, int] = {}
    if kind in (_dlpack.CPU, _dlpack.CUDA_HOST):
        place = _core.host()
    elif kind in (_dlpack.CUDA, _dlpack.CUDA_MANAGED):
        place = _core.current_place()
        if _dlpack.device_of(place) != (_dlpack.CUDA, ordinal):
            place = _core.device(f"cuda:{ordinal}")
        stream["stream"] = place.native() or _dlpack.LEGACY_STREAM
    else:
        raise BufferError(f"the tensor is on DLPack device type {int(kind)}, not the CPU or CUDA")
    try:
        sharing = {} if may_copy else {"copy": False}
        capsule = tensor.__dlpack__(max_version=(1, 0), **sharing, **stream)
    except TypeError:  # The producer is older than version 1.
        capsule = tensor.__dlpack__(**stream)
    address, shape, strides, dtype, read_only, is_copy, owner = _core.import_capsule(capsule)
    if is_copy and not may_copy:
        raise BufferError(f"this {type(tensor).__name__} gave a copy, not its own memory")
    # JAX's arrays are immutable, and its capsules do not say so.
    read_only |= type(tensor).__module__.partition(".")[0] in ("jax", "jaxlib")
    if strides is None:
        strides = _dlpack.dense_strides(shape, dtype)
    return Memory(address, shape, strides, dtype, read_only, owner, place)


def cuda_interface_memory(tensor: Any) -> Memory:
    interface = tensor.__cuda_array_interface__
    dtype = np.dtype(interface["typestr"])
    if interface.get("mask") is not None or not dtype.isnative:
        raise BufferError("an array has no mask, and is in this machine's byte order")
    stream = interface.get("stream")
    if stream == 0:
        raise ValueError("__cuda_array_interface__ forbids the stream 0")
    if stream in (None, _dlpack.PER_THREAD_STREAM):
        stream = _dlpack.LEGACY_STREAM
    shape = tuple(interface["shape"])
    strides = tuple(interface.get("strides") or _dlpack.dense_strides(shape, dtype))
    address, read_only = interface["data"]
    place = _core.borrow_stream(stream, tensor)
    return Memory(address, shape, strides, element_dtype(dtype), bool(read_only), tensor, place)


def tensor_memory(tensor: object, may_copy: bool = True) -> Memory | None:
    """The memory of another library's tensor; None for whatever NumPy is to convert."""
    if isinstance(tensor, np.ndarray):
        return None
    if hasattr(tensor, "__dlpack__"):
        try:
            return dlpack_memory(tensor, may_copy)
        except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as cause:
            # DLPack has no packed booleans or missing values, which NumPy can still convert.
            if not may_copy or isinstance(cause, Error):
                raise
            try:
                values = as_numpy(tensor)
                return numpy_memory(np.asarray(values, element_dtype(values.dtype)))
            except (BufferError, RuntimeError, TypeError, ValueError):
                raise cause from None
    # Looking in the type first spares a property from being run twice.
    name = "__cuda_array_interface__"
    if hasattr(type(tensor), name) or hasattr(tensor, name):
        return cuda_interface_memory(tensor)
    return None
