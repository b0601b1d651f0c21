"""The methods of `Array` that stand for functions, with the arguments of NumPy's methods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from . import (
    _array,
    _elementwise,
    _gathering,
    _on_host,
    _rearranging,
    _reductions,
    _sorting,
    _views,
)
from ._operands import Axis
from ._operators import Operators
from ._places import PlaceLike, resolve


class BoundReduction(Protocol):
    def __call__(self, axis: Axis = None, **options: Any) -> _array.Array: ...


def _reduction(name: str, work: Callable[..., _array.Array]) -> BoundReduction:
    def method(
        self: _array.Array, axis: Axis = None, *, place: PlaceLike | None = None, **options: Any
    ) -> _array.Array:
        return work(name, self, axis, place=resolve(place), **options)

    method.__name__, method.__qualname__ = name, f"Array.{name}"
    method.__doc__ = f"As `twinarray.{name}`. With NumPy's other options, it runs on the host."
    return cast("BoundReduction", method)


def _is_unusual(out: object, options: dict[str, Any]) -> bool:
    """Whether only NumPy has these options, or can write to this output."""
    return bool(options) or not (out is None or isinstance(out, _array.Array))


def _check_sort_options(kind: str | None, order: None, stable: bool | None) -> None:
    """Every sort is stable, so NumPy has only to refuse what it would."""
    if (kind, order, stable) != (None, None, None):
        np.empty(0).sort(kind=kind, order=order, stable=stable)  # type: ignore[arg-type]


class Methods(Operators):
    __slots__ = ()

    sum = _reduction("sum", _reductions.reduce)
    prod = _reduction("prod", _reductions.reduce)
    mean = _reduction("mean", _reductions.reduce)
    var = _reduction("var", _reductions.reduce)
    std = _reduction("std", _reductions.reduce)
    min = _reduction("min", _reductions.reduce)
    max = _reduction("max", _reductions.reduce)
    argmin = _reduction("argmin", _reductions.reduce)
    argmax = _reduction("argmax", _reductions.reduce)
    any = _reduction("any", _reductions.reduce)
    all = _reduction("all", _reductions.reduce)
    cumsum = _reduction("cumsum", _reductions.accumulate)
    cumprod = _reduction("cumprod", _reductions.accumulate)

    def round(
        self: Any, decimals: int = 0, out: Any = None, *, place: PlaceLike | None = None
    ) -> _array.Array:
        """As `twinarray.round`."""
        if _is_unusual(out, {}):
            return cast("_array.Array", _on_host.run(np.round, self, decimals, out=out))
        return _elementwise.round(self, decimals, out=out, place=place)

    def clip(
        self: Any,
        min: ArrayLike | None = None,
        max: ArrayLike | None = None,
        out: Any = None,
        *,
        place: PlaceLike | None = None,
        **options: Any,
    ) -> _array.Array:
        """As `twinarray.clip`. With any more of NumPy's options, it runs on the host."""
        if _is_unusual(out, options):
            return cast("_array.Array", _on_host.run(np.clip, self, min, max, out=out, **options))
        return _elementwise.clip(self, min, max, out=out, place=place)

    def sort(
        self: Any,
        axis: int = -1,
        kind: str | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
        descending: bool = False,
        place: PlaceLike | None = None,
    ) -> None:
        """Sorts in place, stably. `twinarray.sort` gives a new array."""
        _check_sort_options(kind, order, stable)
        _sorting.sort_in_place(self, axis, descending, place)

    def argsort(
        self: Any,
        axis: int | None = -1,
        kind: str | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
        descending: bool = False,
        place: PlaceLike | None = None,
    ) -> _array.Array:
        """As `twinarray.argsort`."""
        _check_sort_options(kind, order, stable)
        return _sorting.argsort(self, axis, descending=descending, place=place)

    def searchsorted(
        self: Any,
        v: ArrayLike,
        side: Literal["left", "right"] = "left",
        sorter: ArrayLike | None = None,
        *,
        place: PlaceLike | None = None,
    ) -> _array.Array:
        """As `twinarray.searchsorted`."""
        return _sorting.searchsorted(self, v, side, sorter, place=place)

    def take(
        self: Any,
        indices: ArrayLike,
        axis: int | None = None,
        out: Any = None,
        mode: _gathering.Mode = "raise",
        *,
        place: PlaceLike | None = None,
    ) -> _array.Array:
        """As `twinarray.take`."""
        if _is_unusual(out, {}):
            result = _on_host.run(np.take, self, indices, axis, out=out, mode=mode)
            return cast("_array.Array", result)
        return _gathering.take(self, indices, axis, out=out, mode=mode, place=place)

    def put(
        self: Any,
        indices: ArrayLike,
        values: ArrayLike,
        mode: _gathering.Mode = "raise",
        *,
        place: PlaceLike | None = None,
    ) -> None:
        """As `twinarray.put`."""
        _gathering.put(self, indices, values, mode, place=place)

    def nonzero(self: Any, *, place: PlaceLike | None = None) -> tuple[_array.Array, ...]:
        """As `twinarray.nonzero`. Waits for their number."""
        return _gathering.nonzero(self, place=place)

    def repeat(
        self: Any, repeats: ArrayLike, axis: int | None = None, *, place: PlaceLike | None = None
    ) -> _array.Array:
        """As `twinarray.repeat`."""
        return _rearranging.repeat(self, repeats, axis, place=place)

    def diagonal(self: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> _array.Array:
        """The view that `twinarray.diagonal` gives."""
        return _views.diagonal(self, offset, axis1, axis2)

    def squeeze(self: Any, axis: Axis = None) -> _array.Array:
        """The view that `twinarray.squeeze` gives."""
        return _views.squeeze(self, axis)
