"""Arrays that live on the CPU and the GPU at once, and move only what is stale."""

from typing import TYPE_CHECKING

from . import _core, _elementwise, _libraries, _reductions, sim, sparse
from ._array import Array
from ._creation import asarray, from_dlpack, full, ones, zeros
from ._elementwise import clip, imag, real, round
from ._errors import (
    AccessError,
    DeviceError,
    Error,
    FallbackError,
    FallbackWarning,
    FormatError,
    NotConvergedError,
    NotPositiveDefiniteError,
    OutOfBoundsError,
    OutOfMemoryError,
    ShapeError,
    SingularMatrixError,
    ValueTooLargeError,
)
from ._files import create_npy, load, save
from ._gathering import add_at, nonzero, put, take, take_along_axis
from ._graphs import Graph
from ._kernels import In, InOut, Kernel, Out
from ._linalg import (
    LUFactors,
    cholesky_solve,
    dot,
    inverse,
    lu,
    matmul,
    outer,
    solve,
    solve_triangular,
    tensordot,
    vdot,
)
from ._native import Handle, from_handle, include_path, library_path, to_handle
from ._places import (
    Device,
    Host,
    Place,
    PlaceLike,
    Stream,
    current_place,
    default_device,
    host,
    use,
)
from ._random import RandomGenerator
from ._ranges import arange, eye, linspace
from ._rearranging import concatenate, pad, repeat, roll, stack, tile, transpose, tril, triu
from ._report import print_report, reset_report, save_report, time_transfers
from ._scopes import DeviceScope, HostScope, Scope
from ._settings import (
    finish_checks,
    is_checking,
    memory_budget,
    memory_in_use,
    pinned_memory_in_use,
    pinned_memory_limit,
    set_memory_budget,
    set_pinned_memory_limit,
    set_thread_count,
    thread_count,
    trim_caches,
)
from ._sorting import argsort, bincount, histogram, searchsorted, sort, unique
from ._state import KeptAddress, Status, TransferStats, launch_count, stats
from ._tiles import Tile, for_each_tile
from ._views import broadcast_to, diagonal, expand_dims, flip, permute, squeeze

__version__ = _core.version

_libraries.add_folders_of_wheels()

__all__ = [
    "AccessError",
    "Array",
    "Device",
    "DeviceError",
    "DeviceScope",
    "Error",
    "FallbackError",
    "FallbackWarning",
    "FormatError",
    "Graph",
    "Handle",
    "Host",
    "HostScope",
    "In",
    "InOut",
    "KeptAddress",
    "Kernel",
    "LUFactors",
    "NotConvergedError",
    "NotPositiveDefiniteError",
    "Out",
    "OutOfBoundsError",
    "OutOfMemoryError",
    "Place",
    "PlaceLike",
    "RandomGenerator",
    "Scope",
    "ShapeError",
    "SingularMatrixError",
    "Status",
    "Stream",
    "Tile",
    "TransferStats",
    "ValueTooLargeError",
    "add_at",
    "arange",
    "argsort",
    "asarray",
    "bincount",
    "broadcast_to",
    "cholesky_solve",
    "clip",
    "concatenate",
    "create_npy",
    "current_place",
    "default_device",
    "diagonal",
    "dot",
    "expand_dims",
    "eye",
    "finish_checks",
    "flip",
    "for_each_tile",
    "from_dlpack",
    "from_handle",
    "full",
    "histogram",
    "host",
    "imag",
    "include_path",
    "inverse",
    "is_checking",
    "launch_count",
    "library_path",
    "linspace",
    "load",
    "lu",
    "matmul",
    "memory_budget",
    "memory_in_use",
    "nonzero",
    "ones",
    "outer",
    "pad",
    "permute",
    "pinned_memory_in_use",
    "pinned_memory_limit",
    "print_report",
    "put",
    "real",
    "repeat",
    "reset_report",
    "roll",
    "round",
    "save",
    "save_report",
    "searchsorted",
    "set_memory_budget",
    "set_pinned_memory_limit",
    "set_thread_count",
    "sim",
    "solve",
    "solve_triangular",
    "sort",
    "sparse",
    "squeeze",
    "stack",
    "stats",
    "take",
    "take_along_axis",
    "tensordot",
    "thread_count",
    "tile",
    "time_transfers",
    "to_handle",
    "transpose",
    "tril",
    "trim_caches",
    "triu",
    "unique",
    "use",
    "vdot",
    "zeros",
]

# The other functions follow from the core's tables.
_from_tables = {
    **_elementwise.FUNCTIONS,
    **_reductions.REDUCTIONS,
    **_reductions.RUNNING_REDUCTIONS,
}
globals().update(_from_tables)
__all__ += sorted(_from_tables)

if TYPE_CHECKING:
    sum: _reductions.Reduction
    prod: _reductions.Reduction
    mean: _reductions.Reduction
    var: _reductions.Reduction
    std: _reductions.Reduction
    variance: _reductions.Reduction
    stddev: _reductions.Reduction
    abs_sum: _reductions.Reduction
    norm: _reductions.Reduction
    min: _reductions.Reduction
    max: _reductions.Reduction
    argmin: _reductions.Reduction
    argmax: _reductions.Reduction
    abs_argmin: _reductions.Reduction
    abs_argmax: _reductions.Reduction
    any: _reductions.Reduction
    all: _reductions.Reduction
    all_of: _reductions.Reduction
    count_nonzero: _reductions.Reduction
    cumsum: _reductions.Running
    cumprod: _reductions.Running
    cummin: _reductions.Running
    cummax: _reductions.Running

    def __getattr__(name: str) -> _elementwise.Function: ...
