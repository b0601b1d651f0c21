"""`Array.flat` and `Array.flags`."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _gathering, _indexing, _ranges
from ._base import Array
from ._errors import ShapeError


@dataclasses.dataclass(frozen=True)
class Flags:
    """NumPy's flags of an array, which cannot be set."""

    c_contiguous: bool
    f_contiguous: bool
    writeable: bool
    aligned: bool = True

    @staticmethod
    def of(array: Array) -> Flags:
        return Flags(_core.is_dense(array, False), _core.is_dense(array, True), array.writable)

    @property
    def contiguous(self) -> bool:
        return self.c_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    def __getitem__(self, name: Any) -> Any:
        short = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "A": "aligned"}
        return dataclasses.asdict(self)[short.get(name) or name.lower()]


class Flat:
    """The elements of an array by their row-major positions, to read and to write."""

    __slots__ = ("base",)

    def __init__(self, base: Array) -> None:
        self.base = base

    def _as_vector(self) -> Array | None:
        """A view, if strides allow one."""
        with contextlib.suppress(ShapeError):
            return _indexing.reshape(self.base, -1 if self.base.size else 0, copy=False)
        return None

    def _positions(self, key: Any) -> Any:
        if isinstance(key, slice):
            return _ranges.arange(*key.indices(len(self)))
        is_one = isinstance(key, int | np.integer)
        return range(len(self))[key] if is_one else _ranges.arange(len(self))[key]

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            return self.base[np.unravel_index(self._positions(key), self.base.shape)]
        if (vector := self._as_vector()) is None:
            return _gathering.take(self.base, self._positions(key), mode="clip")
        picked = vector[key]
        return (
            picked.copy()
            if isinstance(picked, Array) and not _indexing.is_advanced(key)
            else picked
        )

    def __setitem__(self, key: Any, values: Any) -> None:
        vector = self._as_vector()
        if vector is not None and np.ndim(values) == 0:
            vector[key] = values
        else:  # As in NumPy, too few values repeat.
            _gathering.put(self.base, self._positions(key), values, "clip")

    def __eq__(self, other: Any) -> Any:
        return _indexing.flat(self.base) == other

    def __ne__(self, other: Any) -> Any:
        return _indexing.flat(self.base) != other

    def __lt__(self, other: Any) -> Any:
        return _indexing.flat(self.base) < other

    def __le__(self, other: Any) -> Any:
        return _indexing.flat(self.base) <= other

    def __gt__(self, other: Any) -> Any:
        return _indexing.flat(self.base) > other

    def __ge__(self, other: Any) -> Any:
        return _indexing.flat(self.base) >= other

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(_indexing.flat(self.base), dtype, copy=copy)
