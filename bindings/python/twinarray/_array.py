"""The array."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _casts, _core, _creation, _dlpack, _indexing, _printing, _scopes, _ufuncs
from ._dtypes import DType, Order, element_dtype, is_column_major
from ._errors import AccessError, ShapeError
from ._methods import Methods
from ._places import Host, PlaceLike, resolve
from ._scopes import DeviceScope, HostScope, Scope
from ._state import Status, TransferStats


class Array(Methods):
    """An array that lives on the host and on devices at once, from `asarray`, `zeros` or `load`.

    Unless it says otherwise, a member does not wait for a device. One that moves data may raise
    OutOfMemoryError and DeviceError, and AccessError if it conflicts with an open scope.
    """

    __slots__ = ("__weakref__",)
    __module__ = "twinarray"

    def __init__(self, *arguments: object, **options: object) -> None:
        raise TypeError("make an array with twinarray.asarray, zeros or load")

    @property
    def shape(self) -> tuple[int, ...]:
        return _core.shape(self)

    @property
    def dtype(self) -> DType:
        return _core.dtype(self)

    @property
    def ndim(self) -> int:
        return len(_core.shape(self))

    @property
    def size(self) -> int:
        return math.prod(_core.shape(self))

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def writable(self) -> bool:
        """False if writing through this handle, or a view of it, raises AccessError."""
        return _core.is_writable(self)

    @property
    def label(self) -> str:
        """The storage's name in errors and the report."""
        return _core.label(self)

    @label.setter
    def label(self, text: str) -> None:
        _core.set_label(self, text)

    # Views, which share the storage and its one record of validity

    @property
    def T(self) -> Array:
        """A view with the dimensions in reverse order."""
        return _core.transposed(self)

    def reshape(self, *shape: Any, order: Order = "C", copy: bool | None = None) -> Array:
        """A view in a new shape if strides allow it, else a copy; with `copy=False`, ShapeError."""
        extents = _creation.extents_of(shape[0] if len(shape) == 1 else shape)
        if is_column_major(order):
            return _indexing.reshape(self.T, extents[::-1], copy).T
        return _indexing.reshape(self, extents, copy)

    def as_read_only(self) -> Array:
        """A view that cannot be written through. DLPack exports it as a `read` scope."""
        return _core.as_read_only(self)

    # `ArrayBase` reads and writes single elements, and calls these for any other key.
    def _select(self, key: Any) -> Any:
        return _indexing.select(self, key)

    def _assign(self, key: Any, value: Any) -> None:
        _indexing.assign(self, key, value)

    def exchange(self, key: SupportsIndex | tuple[SupportsIndex, ...], value: Any) -> Any:
        """Does `a[key] = value` for one element and returns what it held, as one step.

        Waits as reading the element does. Raises IndexError unless `key` names one element.
        """
        return _indexing.exchange(self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self) -> Iterator[Any]:
        return iter(self[::-1])

    def __contains__(self, value: object) -> bool:
        return value in self.numpy()

    # Scopes

    @overload
    def read(self, place: Host | Literal["host"]) -> HostScope: ...  # type: ignore[overload-overlap]
    @overload
    def read(self, place: PlaceLike | None = None) -> DeviceScope: ...
    def read(self, place: PlaceLike | None = None) -> Scope:
        """Brings the stale elements to `place`. Other copies stay valid. On the host it waits."""
        return _scopes.open_scope(self, _core.Mode.read, place)

    @overload
    def read_write(self, place: Host | Literal["host"]) -> HostScope: ...  # type: ignore[overload-overlap]
    @overload
    def read_write(self, place: PlaceLike | None = None) -> DeviceScope: ...
    def read_write(self, place: PlaceLike | None = None) -> Scope:
        """As `read`, and the other copies of these elements go stale."""
        return _scopes.open_scope(self, _core.Mode.read_write, place)

    @overload
    def overwrite(self, place: Host | Literal["host"]) -> HostScope: ...  # type: ignore[overload-overlap]
    @overload
    def overwrite(self, place: PlaceLike | None = None) -> DeviceScope: ...
    def overwrite(self, place: PlaceLike | None = None) -> Scope:
        """As `read_write`, but brings nothing: the caller writes every element."""
        return _scopes.open_scope(self, _core.Mode.overwrite, place)

    def __dlpack_device__(self) -> tuple[int, int]:
        """The current place if that is on a GPU, else the CPU."""
        return _dlpack.device_of(_core.current_place())

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Opens a scope on the consumer's stream, which lasts until the consumer's tensor is gone.

        It is `read_write`, or `read` if the array is read-only.
        """
        return _dlpack.export_array(self, stream, max_version, dl_device, copy)

    # State

    def status(self, place: PlaceLike | None = None) -> Status:
        """How much of this view is current in the memory of `place`."""
        return Status(_core.status(self, resolve(place)))

    def stats(self) -> TransferStats:
        """The transfers of the whole storage so far."""
        return TransferStats(*_core.stats_of(self))

    def prefetch(self, place: PlaceLike | None = None) -> None:
        """Starts moving what is stale at `place`."""
        _core.prefetch(self, resolve(place))

    def force_copy_to(self, place: PlaceLike) -> None:
        """As `prefetch`, and also copies what is current there. To the host it waits."""
        _core.force_copy_to(self, resolve(place))

    def pin(self, place: PlaceLike | None = None) -> bool:
        """Pins the storage's host memory for copies with the device of `place`. May wait.

        Returns False if the pin limit or the driver refuses. Imported memory is pinned only by this
        call, until it is detached, and should be a whole allocation.
        """
        return _core.pin(self, resolve(place))

    def release(self, place: PlaceLike) -> None:
        """Frees the storage's copy at `place`, first saving what only it holds. May wait.

        Raises AccessError while a scope, or a view or tensor from one, refers to that memory.
        """
        try:
            _core.release(self, resolve(place))
        except AccessError as cause:
            if not str(cause).endswith("is being kept"):
                raise
            hint = "delete the views, tensors and closed scopes that refer to it"
            raise AccessError(f"{cause}; {hint}") from None

    def detach(self, place: PlaceLike) -> None:
        """Writes the values back to the imported memory at `place`, waits, and lets go of it."""
        _core.detach(self, resolve(place))

    # Copies

    def numpy(self) -> NDArray[Any]:
        """The values in a new NumPy array. Waits for them."""
        return _creation.to_numpy(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """A copy. Unless one was asked for it is read-only, as a write would miss the array."""
        if copy is False:
            raise ValueError("NumPy gets a view only within a scope: with a.read(twinarray.host)")
        values = self.numpy()
        values.flags.writeable = bool(copy)
        return np.asarray(values, dtype)

    def tolist(self) -> Any:
        """The values as nested lists. Waits for them."""
        return self.numpy().tolist()

    def item(self) -> Any:
        """The only element, as a Python number. Waits. Raises ValueError for more or none."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one value")
        return self[(0,) * self.ndim].item()

    def copy(self, order: Order | Literal["K"] = "C") -> Array:
        """A new array with the same values, made where they are. "K" keeps their order."""
        column_major = _core.is_column_major(self) if order == "K" else is_column_major(order)
        result = _core.zeros(self.shape, self.dtype, column_major)
        _core.copy(self, result)
        return result

    def astype(
        self, dtype: DTypeLike, *, copy: bool = True, place: PlaceLike | None = None
    ) -> Array:
        """The values as another type, converted at `place`. Reals saturate as integers."""
        wanted = element_dtype(dtype)
        if wanted == self.dtype:
            return self.copy("K") if copy else self
        return _casts.cast(self, wanted, resolve(place))

    def fill(self, value: complex | np.generic, place: PlaceLike | None = None) -> None:
        """Sets every element, at `place`, or else where the array is."""
        if not isinstance(value, int | float) and np.ndim(value):
            raise ShapeError(f"a fill takes one value, not {np.shape(value)}; use a[...] = values")
        _core.fill(self, _indexing.element_of(value, self).tobytes(), resolve(place))

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return _creation.restore, (self.numpy(), self.label, self.writable)

    # Maths

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _ufuncs.dispatch(ufunc, method, inputs, options)

    @property
    def real(self) -> Array:
        """The real part. Of a complex array it is a copy, read-only so that no write is lost."""
        return _casts.part(self, "real", None).as_read_only() if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Array:
        """A read-only copy of the imaginary part."""
        return _casts.part(self, "imag", None).as_read_only()

    def conj(self) -> Array:
        """The complex conjugate. As in NumPy, an array that is not complex is its own."""
        return _ufuncs.run(_core.functions["conj"], (self,)) if self.dtype.kind == "c" else self

    # Conversions, which wait for the elements that they need

    def _number(self) -> Any:
        if self.shape:
            raise TypeError(f"only a 0-d array is a number, and this has shape {self.shape}")
        return self.item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("the truth of an array is ambiguous; use a.any(), a.all() or a.size")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number(), digits)

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} is not an index")
        return int(self._number())

    def __format__(self, spec: str) -> str:
        return format(self._number(), spec) if spec else str(self)

    def __str__(self) -> str:
        return _printing.values_text(self) if self.shape else str(self[()])

    def __repr__(self) -> str:
        return _printing.describe(self)


_core.set_array_class(Array)
