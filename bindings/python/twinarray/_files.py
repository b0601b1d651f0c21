"""Matrix Market and .npy files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._base import Array
from ._creation import ShapeLike, asarray, extents_of
from ._dtypes import Order, element_dtype, is_column_major
from ._errors import FormatError, OutOfMemoryError


def path_bytes(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("embedded null byte")
    return name


def _mapped(path: str | os.PathLike[str], dtype: DTypeLike | None, mode: str) -> Array:
    if mode not in ("r", "r+"):
        raise ValueError(f"mmap_mode must be 'r' or 'r+', not {mode!r}; create_npy makes a file")
    array = _core.map_npy(path_bytes(path), mode == "r+")
    if dtype is not None and np.dtype(dtype) != array.dtype:
        raise FormatError(
            f"twin::map_npy: {os.fsdecode(path)}: it holds {array.dtype}, not {np.dtype(dtype)};"
            " leave out dtype, or mmap_mode"
        )
    return array


def load(
    path: str | os.PathLike[str],
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    allow_rounding: bool = False,
    limit: int | None = None,
    mmap_mode: Literal["r", "r+"] | None = None,
) -> Array:
    """Reads a Matrix Market or .npy file, plain or gzipped, into a new array on the host.

    The type is the file's, unless `dtype` is given. Raises FileNotFoundError, and FormatError if
    the file is bad, takes more than `limit` bytes (by default TWIN_LOAD_LIMIT), or has a value that
    `dtype` cannot hold. `allow_rounding` lets a value round to a floating type.

    With `mmap_mode`, a plain .npy file is the array's host memory, in its own type and order, and
    may be larger than the machine's. "r" is read-only. With "r+", writes reach the file at
    `a.flush()`, or when the array and its views have gone.
    """
    Path(path).stat()
    if mmap_mode is not None:
        return _mapped(path, dtype, mmap_mode)
    reader = _core.open_reader(path_bytes(path))
    own = np.dtype(reader.dtype())
    wanted = own if dtype is None else element_dtype(dtype)
    is_half = wanted == own == np.float16  # The reader widens these, which loses nothing.
    if not is_half and (wanted.kind == "V" or wanted.char in "egG"):
        raise TypeError(f"a file of {own} cannot be loaded as {wanted}; load it, then use astype")
    array = reader.read(
        np.dtype("f4") if is_half else wanted, is_column_major(order), allow_rounding, limit
    )
    try:
        return array.astype(wanted, copy=False)
    except MemoryError as cause:
        raise OutOfMemoryError(f"twin::load: {os.fsdecode(path)}: {cause}") from cause


def create_npy(
    path: str | os.PathLike[str], shape: ShapeLike, dtype: DTypeLike = float, order: Order = "C"
) -> Array:
    """Makes a .npy file of zeros in place of any old one, and maps it as `mmap_mode="r+"` does.

    Its room on the disk is taken now. Raises FormatError if that fails, and then changes nothing.
    """
    return _core.create_npy(
        path_bytes(path), extents_of(shape), element_dtype(dtype), is_column_major(order)
    )


def save(path: str | os.PathLike[str], a: ArrayLike, *, coordinate: bool = False) -> None:
    """Writes a .npy or .mtx file, compressed if the name ends in .gz. Waits for the values.

    The file is replaced whole or not at all. With `coordinate`, Matrix Market lists only the
    elements that are not zero. Raises FormatError.
    """
    _core.save(path_bytes(path), asarray(a), coordinate)
