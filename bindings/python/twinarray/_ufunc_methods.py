"""`reduce` and `accumulate` of ufuncs, and the options `where` and `initial`.

Each raises NoDeviceVersionError, before it changes anything, for what only NumPy can do.
"""

from __future__ import annotations

import contextlib
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _casts, _core, _creation, _outputs, _reductions, _ufuncs
from ._base import Array
from ._dtypes import is_numeric, is_ordered
from ._fallback import NoDeviceVersionError
from ._operands import Axis, axes_of, axis_of
from ._places import place_of, use

#: NumPy's mark of an argument that was not given.
ABSENT: Any = np._NoValue

#: The core's reductions, by their ufuncs.
REDUCTIONS: dict[np.ufunc, str] = {
    np.add: "sum",
    np.multiply: "prod",
    np.minimum: "min",
    np.maximum: "max",
    np.logical_and: "all",
    np.logical_or: "any",
}

#: Ufuncs whose order does not matter, so that the halves of an axis can be combined.
BY_HALVES = (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.logical_xor, np.logaddexp, np.hypot)


def _by_halves(ufunc: np.ufunc, array: Array, axes: tuple[int, ...], keepdims: bool) -> Array:
    """It starts from the identity, as NumPy does, which also makes the values the call's own."""
    identity = np.array(ufunc.identity).astype(array.dtype)[()]
    values = _ufuncs.apply(ufunc, array, identity)
    for axis in axes:
        before = (slice(None),) * axis
        while (count := values.shape[axis]) > 1:
            kept = (count + 1) // 2
            first = values[(*before, slice(count - kept))]
            _ufuncs.apply(ufunc, first, values[(*before, slice(kept, None))], out=first)
            values = values[(*before, slice(kept))]
    return (values if keepdims else _core.squeeze(values, axes)).copy()


def _reduced_axes(axis: Axis, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    return axes_of(axis, rank) if isinstance(axis, tuple) else (axis_of(axis, rank),)


def reduce(
    ufunc: np.ufunc,
    array: Array,
    axis: Axis = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = ABSENT,
    where: Any = True,
) -> Array:
    is_known = ufunc in REDUCTIONS or ufunc in BY_HALVES
    if not is_known or not is_numeric(array.dtype) or not array.ndim or initial is None:
        raise NoDeviceVersionError
    has_initial, name = initial is not ABSENT, REDUCTIONS.get(ufunc)
    if name and not has_initial and where is True and (dtype is None or name in ("sum", "prod")):
        return _reductions.reduce(name, array, axis, dtype=dtype, out=out, keepdims=keepdims)

    # NumPy reduces one element, so that the type, the start and any error are its own.
    one = np.zeros(1, array.dtype)
    asked = dtype if dtype is not None or out is None else np.result_type(out.dtype, one)
    options = {"initial": initial} if has_initial else {}
    start = ufunc.reduce(one, dtype=asked, where=False, **options)
    if not (is_ordered if name in ("min", "max") else is_numeric)(start.dtype):
        raise NoDeviceVersionError
    axes = _reduced_axes(axis, array.ndim)
    values = _casts.cast(array, start.dtype, None)
    if where is not True:
        is_extreme = ufunc.identity is None
        neutral = start if is_extreme else np.array(ufunc.identity).astype(start.dtype)[()]
        mask = _core.broadcast_to(_outputs.mask_of(where), array.shape)
        values = _ufuncs.run(_core.functions["where"], (mask, values, neutral))

    if math.prod(array.shape[each] for each in axes) == 0:
        extents = enumerate(array.shape)
        shape = [1 if i in axes else n for i, n in extents if keepdims or i not in axes]
        return _outputs.deliver(_creation.full(shape, start), out, "unsafe")
    if name:
        total = start.dtype if name in ("sum", "prod") else None
        result = _reductions.reduce(name, values, axes, dtype=total, keepdims=keepdims)
    else:
        result = _by_halves(ufunc, values, axes, keepdims)
    if has_initial:
        _ufuncs.apply(ufunc, start, result, out=result)
    return _outputs.deliver(result, out, "unsafe")


def accumulate(
    ufunc: np.ufunc,
    array: Array,
    axis: int = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    if not array.ndim or not isinstance(axis, int | np.integer):
        raise NoDeviceVersionError
    if ufunc in (np.logical_and, np.logical_or) and dtype is None:
        array = _casts.cast(array, np.dtype(bool), None)
        ufunc = np.minimum if ufunc is np.logical_and else np.maximum
    name = f"cum{REDUCTIONS.get(ufunc)}"
    if name not in _reductions.RUNNING or (dtype is not None and ufunc.identity is None):
        raise NoDeviceVersionError
    return _reductions.accumulate(name, array, axis, dtype=dtype, out=out)


def mean_where(
    array: Array, axis: Axis, where: Any, out: Array | None = None, keepdims: bool = False
) -> Array:
    wanted = _reductions.ROWS["mean"].result_type(array)
    if wanted is None or not array.ndim:
        raise NoDeviceVersionError
    mask = _outputs.mask_of(where)
    mask = mask if mask.shape == array.shape else _core.broadcast_to(mask, array.shape)
    axes = _reduced_axes(axis, array.ndim)
    terms = _ufuncs.run(_core.functions["where"], (mask, array, 0))
    wide = np.promote_types(wanted, np.float64)
    total, count = (
        _core.reduce(_reductions.ROWS[name], each, axes, bool(keepdims), dtype, 0.0, None, None)
        for name, each, dtype in (("sum", terms, wide), ("count_nonzero", mask, None))
    )
    return _outputs.deliver(_casts.cast(total / count, wanted, None), out, "unsafe")


def reduce_by_name(name: str, array: Array, axis: Axis, **options: Any) -> Array:
    """One of the core's reductions with all of NumPy's options. NumPy does what it cannot."""
    given = {key: each for key, each in options.items() if each is not None and each is not ABSENT}
    if given.get("where") is True:
        del given["where"]
    if given.keys() <= {"keepdims"}:
        result = _reductions.ROWS[name].of_array(array, axis, given.get("keepdims", False))
        if result is not None:
            return result
    if given.keys() & {"where", "initial"} and isinstance(given.get("out", array), Array):
        plain = {key: each for key, each in given.items() if key != "place"}
        at = given.get("place")
        ufunc = next((each for each, its in REDUCTIONS.items() if its == name), None)
        with contextlib.suppress(NoDeviceVersionError), use(at and place_of(at)):
            if ufunc is not None:
                return reduce(ufunc, array, axis, **plain)
            if name == "mean" and plain.keys() <= {"where", "out", "keepdims"}:
                return mean_where(array, axis, **plain)
    return _reductions.reduce(name, array, axis, **given)
