"""NumPy's `out=` and `where=`, for results that the core did not store itself."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _casts, _core, _creation, _indexing, _ufuncs
from ._base import Array
from ._errors import ShapeError


def mask_of(where: Any) -> Array:
    mask = _creation.asarray(where, bool if isinstance(where, int | list | tuple) else None)
    if mask.dtype.kind != "b":
        raise TypeError(f"where holds booleans, not {mask.dtype}")
    return mask


def store(out: Array, values: Array, where: Any = True) -> Array:
    """Broadcasts and converts `values` into `out`, at the elements where the mask is set."""
    if values.ndim > out.ndim:
        raise ShapeError(f"a result of shape {values.shape} does not fit the output's {out.shape}")
    if where is True:
        _indexing.write(out, values)
    else:
        chosen = _casts.cast(values, out.dtype, None)
        _ufuncs.run(_core.functions["where"], (mask_of(where), chosen, out), out)
    return out


def spread(result: Array, where: Any) -> Array:
    """A result with no `out`, whose shape the mask takes part in. Masked elements are computed."""
    shape = result.shape
    if where is not True:
        shape = np.broadcast_shapes(shape, mask_of(where).shape)
    return result if shape == result.shape else _core.broadcast_to(result, shape).copy()


def deliver(
    result: Array, out: Array | None, casting: Any = "same_kind", place: _core.Place | None = None
) -> Array:
    """`result`, or if there is an `out`, that with the result in it. Their shapes must agree."""
    if out is None:
        return result
    if out.shape != result.shape:
        raise ShapeError(f"the result has shape {result.shape}, and the output {out.shape}")
    if not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(f"a result of {result.dtype} cannot be stored as {out.dtype}")
    _indexing.write(out, result, place)
    return out
