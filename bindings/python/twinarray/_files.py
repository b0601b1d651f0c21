"""Matrix Market and .npy files."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._base import Array
from ._creation import asarray
from ._dtypes import Order, element_dtype, is_column_major
from ._errors import OutOfMemoryError


def path_bytes(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("embedded null byte")
    return name


def load(
    path: str | os.PathLike[str],
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    allow_rounding: bool = False,
    limit: int | None = None,
) -> Array:
    """Reads a Matrix Market or .npy file, plain or gzipped, into a new array on the host.

    The type is the file's, unless `dtype` is given. Raises FileNotFoundError, and FormatError if
    the file is bad, takes more than `limit` bytes (by default TWIN_LOAD_LIMIT), or has a value that
    `dtype` cannot hold. `allow_rounding` lets a value round to a floating type.
    """
    Path(path).stat()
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


def save(path: str | os.PathLike[str], a: ArrayLike, *, coordinate: bool = False) -> None:
    """Writes a .npy or .mtx file, compressed if the name ends in .gz. Waits for the values.

    The file is replaced whole or not at all. With `coordinate`, Matrix Market lists only the
    elements that are not zero. Raises FormatError.
    """
    _core.save(path_bytes(path), asarray(a), coordinate)
