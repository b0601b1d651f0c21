"""`at` and `reduceat` of ufuncs, which combine the values that indices send to one element.

Each raises NoDeviceVersionError, before it changes anything, for what only NumPy can do.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import (
    _core,
    _creation,
    _gathering,
    _ranges,
    _rearranging,
    _selection,
    _sorting,
    _ufuncs,
    _views,
)
from ._base import Array
from ._dtypes import is_inexact, is_numeric, is_ordered
from ._fallback import NoDeviceVersionError
from ._operands import as_operand, axis_of, for_core, is_operand


def at(ufunc: np.ufunc, array: Any, key: Any, values: Any = None) -> None:
    is_known = ufunc in (np.add, np.subtract, np.maximum, np.minimum)
    if not is_known or not isinstance(array, Array) or not is_operand(values):
        raise NoDeviceVersionError
    terms = for_core(as_operand(values), _core.host())
    total = _ufuncs.ROWS[ufunc].result_type((array, terms))
    if total is None or not np.can_cast(total, array.dtype, "same_kind"):
        raise NoDeviceVersionError
    # An integer that wraps round would change its place in the order.
    keeps_order = is_ordered(total) and (is_inexact(array.dtype) or total == array.dtype)
    if ufunc in (np.maximum, np.minimum) and not keeps_order:
        raise NoDeviceVersionError
    if ufunc is np.subtract:
        ufunc, terms = np.add, -_creation.asarray(terms, total)
    if not _selection.combine(ufunc.__name__, array, key, terms):
        raise NoDeviceVersionError


def reduceat(
    ufunc: np.ufunc, values: Any, indices: Any, axis: int = 0, dtype: Any = None, out: Any = None
) -> Array:
    """It waits to check that the indices are in range and do not fall."""
    array, starts = _creation.asarray(values), _creation.asarray(indices)
    is_sum = ufunc is np.add and dtype is None and out is None and is_numeric(array.dtype)
    if not (is_sum and array.ndim and starts.ndim == 1 and starts.dtype.kind == "i"):
        raise NoDeviceVersionError
    axis = axis_of(axis, array.ndim)
    extent = array.shape[axis]
    bounds = _rearranging.pad(starts.astype(np.intp, copy=False), (0, 1), constant_values=extent)
    starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    if ((lengths < 0) | (starts < 0) | (starts >= extent)).any():
        raise NoDeviceVersionError
    wanted = np.add.reduce(np.zeros(1, array.dtype)).dtype
    wide = np.result_type(wanted, float) if is_inexact(wanted) else wanted
    # The first of the totals takes the elements before the first index.
    shape = [len(bounds) if i == axis else each for i, each in enumerate(array.shape)]
    totals = _creation.zeros(shape, wide)
    slices = _sorting.searchsorted(starts, _ranges.arange(extent), "right")
    _gathering.add_at(totals, slices, array, axis=axis, mode="clip")
    # NumPy gives the element at the index for a slice that is empty.
    choices = (
        _views.along(lengths > 1, axis, array.ndim),
        totals[(*[slice(None)] * axis, slice(1, None))],
        _gathering.take(array, starts, axis, mode="clip"),
    )
    return _ufuncs.run(_core.functions["where"], choices).astype(wanted, copy=False)
