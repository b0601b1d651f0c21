"""The reductions, one for each row of the core's table, and the running ones.

They are enqueued at `place`, and do not wait. NumPy computes on the host what the core refuses.
"""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _casts, _core, _creation, _indexing, _on_host
from ._base import Array
from ._core import Rule
from ._dtypes import DType, element_dtype, is_inexact, is_numeric, named_dtype
from ._operands import Axis, axes_of, axis_of, checked_output
from ._places import PlaceLike, resolve

#: The rows under their own names and NumPy's.
ROWS = {
    name: row for row in _core.reductions.values() for name in (row.name, row.numpy_name) if name
}
RUNNING = {f"cum{name}": ROWS[name] for name in ("sum", "prod", "min", "max")}

TAKE_DTYPE = (Rule.total, Rule.average, Rule.spread, Rule.magnitudes)
TAKE_DDOF = ("variance", "stddev")


class Reduction(Protocol):
    def __call__(
        self,
        a: ArrayLike,
        /,
        axis: Axis = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        ddof: float = 0,
        place: PlaceLike | None = None,
    ) -> Array: ...


class Running(Protocol):
    def __call__(
        self,
        a: ArrayLike,
        /,
        axis: int | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        place: PlaceLike | None = None,
    ) -> Array: ...


def _result_type(
    row: _core.Reduction, array: Array, dtype: DTypeLike | None, out: object
) -> DType | None:
    """The type of the result, or None if the core would not give what NumPy does."""
    found = row.result_type(array)
    if found is None or (out is not None and not isinstance(out, Array)):
        return None
    if dtype is not None:
        if row.rule not in TAKE_DTYPE:
            raise TypeError(f"{row.name} takes no dtype")
        wanted = named_dtype(dtype)
        if not is_numeric(wanted) or (found.kind == "c" and wanted.kind != "c"):
            return None
        if is_inexact(found) and not is_inexact(wanted):
            return None
        found = element_dtype(wanted)
    elif out is not None and row.rule in TAKE_DTYPE and np.can_cast(found, out.dtype):
        found = out.dtype if is_numeric(out.dtype) else found
    return found if out is None or out.dtype == found else None


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _for_magnitudes(
    row: _core.Reduction, array: Array, place: _core.Place | None
) -> tuple[Array, DType | None]:
    """The input and any result type of a reduction that NumPy lacks. Results are kept wide."""
    if not is_numeric(array.dtype):
        array = _casts.cast(array, np.dtype("c16" if array.dtype.kind == "c" else "f8"), place)
    if row.rule is Rule.magnitudes and array.dtype.kind == "u":
        return array, np.dtype("f8" if array.dtype.itemsize == 8 else "i8")
    is_half = array.dtype == np.float16 and row.rule in TAKE_DTYPE
    return array, np.dtype("f8") if is_half else None


def reduce(
    name: str,
    array: Array,
    axis: Axis = None,
    *,
    place: _core.Place | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    ddof: float = 0,
    **others: Any,
) -> Array:
    row = ROWS[name]
    if ddof and row.name not in TAKE_DDOF:
        raise TypeError(f"{name} takes no ddof")
    has_model = bool(row.numpy_name)
    if not has_model:
        array, wide = _for_magnitudes(row, array, place)
        dtype = wide if dtype is None and out is None else dtype
    wanted = _result_type(row, array, dtype, out)
    others = others and _given(**others)
    # NumPy lets some reductions name axis 0 of a 0-d array.
    if has_model and (wanted is None or others or (axis is not None and not array.ndim)):
        options = _given(dtype=dtype, out=out, keepdims=keepdims or None, ddof=ddof or None)
        result: Array = _on_host.run(
            getattr(np, row.numpy_name), array, axis=axis, **options, **others
        )
        return result
    if wanted is None:
        given = dtype if out is None else out.dtype
        raise TypeError(f"{name} of {array.dtype} cannot give {given}")

    axes = None
    if isinstance(axis, tuple) and (row.rule is not Rule.position or not has_model):
        axes = axes_of(axis, array.ndim)
    elif axis is not None:
        axes = (axis_of(axis, array.ndim),)
    asked = None if dtype is None and out is None else wanted
    made = _core.reduce(row, array, axes, bool(keepdims), asked, float(ddof), out, place)
    return made if out is None else out


def accumulate(
    name: str,
    array: Array,
    axis: int | None = None,
    *,
    place: _core.Place | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Array:
    row = RUNNING[name]
    if axis is None or not array.ndim:
        array, axis = _indexing.flat(array), axis or 0
    axis = axis_of(axis, array.ndim)
    wanted = _result_type(row, array, dtype, out)
    if wanted is None:
        extremes = {"cummin": np.minimum.accumulate, "cummax": np.maximum.accumulate}
        model = extremes.get(name) or getattr(np, name)
        result: Array = _on_host.run(model, array, axis=axis, **_given(dtype=dtype, out=out))
        return result
    made = _core.accumulate(row, array, axis, wanted, out, place)
    return made if out is None else out


def _named(function: Any, name: str, text: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "twinarray"
    function.__doc__ = text
    return function


def _reduction(name: str, row: _core.Reduction) -> Any:
    def function(
        a: ArrayLike,
        /,
        axis: Axis = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        ddof: float = 0,
        place: PlaceLike | None = None,
    ) -> Array:
        return reduce(
            name, _creation.asarray(a), axis, place=resolve(place), dtype=dtype,
            out=checked_output(out), keepdims=keepdims, ddof=ddof,
        )  # fmt: skip

    model = f" As `numpy.{row.numpy_name}`." if row.numpy_name else ""
    return _named(function, name, f"{row.description}\n\nDoes not wait.{model}")


def _running(name: str, row: _core.Reduction) -> Any:
    def function(
        a: ArrayLike,
        /,
        axis: int | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        place: PlaceLike | None = None,
    ) -> Array:
        array, target = _creation.asarray(a), checked_output(out)
        return accumulate(name, array, axis, place=resolve(place), dtype=dtype, out=target)

    text = f"The running `{row.name}` along an axis, or of all the elements. Does not wait."
    return _named(function, name, text)


REDUCTIONS: dict[str, Reduction] = {name: _reduction(name, row) for name, row in ROWS.items()}
RUNNING_REDUCTIONS: dict[str, Running] = {
    name: _running(name, row) for name, row in RUNNING.items()
}
