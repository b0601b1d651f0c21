"""The conventions of DLPack, some of which the CUDA array interface shares, and exporting by it."""

from __future__ import annotations

import sys
import traceback
from typing import Any

from . import _core
from ._base import Array
from ._dtypes import DType

# DLPack's device types, and the stream numbers that it and the CUDA array interface reserve.
CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
NO_STREAM, LEGACY_STREAM, PER_THREAD_STREAM = -1, 1, 2


def dense_strides(shape: tuple[int, ...], dtype: DType) -> tuple[int, ...]:
    strides, step = [], dtype.itemsize
    for extent in reversed(shape):
        strides.append(step)
        step *= max(extent, 1)
    return tuple(reversed(strides))


def device_of(place: _core.Place) -> tuple[int, int]:
    return (CUDA, place.ordinal()) if place.kind() == "cuda" else (CPU, 0)


def takes_version_1(max_version: tuple[int, int] | None) -> bool:
    return max_version is not None and max_version[0] >= 1


def refuse_negative_strides_to_torch(scope: _core.ScopeBase) -> None:
    """PyTorch would abort the process. DLPack does not name the consumer, but its frame does."""
    if min(scope.strides, default=0) >= 0:
        return
    frames = traceback.walk_stack(sys._getframe())
    if any(frame.f_globals.get("__name__") == "torch.utils.dlpack" for frame, _ in frames):
        raise BufferError("PyTorch takes no negative strides; give it a copy of this view")


def consumer_place(memory: _core.Place, stream: int | None) -> _core.Place | None:
    """The place that DLPack's `stream` means for this memory, or None if it asks for no order."""
    if stream == NO_STREAM or (stream is None and memory.kind() != "cuda"):
        return None
    if memory.kind() != "cuda":
        raise ValueError(f"stream must be None for host memory, not {stream}")
    # CUDA orders the per-thread stream and the legacy one against each other.
    if stream is None or stream in (LEGACY_STREAM, PER_THREAD_STREAM):
        return memory.device()
    if stream <= 0:
        raise ValueError(f"DLPack forbids the stream {stream}; the legacy default stream is 1")
    # The stream is used again when the export ends, and CuPy destroys those that nothing holds.
    current = cupy.cuda.get_current_stream() if (cupy := sys.modules.get("cupy")) else None
    place = _core.borrow_stream(stream, current if current and current.ptr == stream else None)
    if place.ordinal() != memory.ordinal():
        raise BufferError(f"the stream is on {place.device().name()}, not {memory.device().name()}")
    return place


def settle(scope: _core.ScopeBase, stream: int | None) -> None:
    """A consumer that names no stream relies on its user to have synchronised, but opening the
    scope may have started an upload since."""
    if stream == NO_STREAM and scope._brought_data():
        scope._place().synchronize()


def export_array(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """Opens a scope that the consumer's deleter closes."""
    current = _core.current_place()
    kind, ordinal = device = device_of(current) if dl_device is None else tuple(dl_device)
    if kind == CPU:
        at = _core.host()
    elif kind == CUDA:
        at = current if device == device_of(current) else _core.device(f"cuda:{ordinal}")
    else:
        raise BufferError(f"an array is exported to the CPU or CUDA, not to DLPack device {kind}")
    at = consumer_place(at, stream) or at
    if copy:
        array = array.copy()
    versioned = takes_version_1(max_version)
    if not array.writable and not versioned:
        raise BufferError(
            "the array is read-only, which DLPack before version 1 cannot say; export a read scope"
        )
    scope = _core.open(array, _core.Mode.read_write if array.writable else _core.Mode.read, at)
    try:
        refuse_negative_strides_to_torch(scope)
        settle(scope, stream)
        return _core.export_scope(
            scope, kind, ordinal, versioned=versioned, takes_scope=True, copied=bool(copy)
        )
    finally:
        scope.close()  # The export has a share of its own, and a traceback would keep this one.
