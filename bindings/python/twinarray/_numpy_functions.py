"""`__array_function__`: what NumPy's own functions do with our arrays.

One that does not simply call a method of version 0.1, as `numpy.sum` does, gives NumPy's arrays.
"""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from . import _core, _fallback, _nesting
from ._base import Array
from ._errors import OutOfMemoryError


def _functions(names: str) -> frozenset[Callable[..., Any]]:
    return frozenset(operator.attrgetter(name)(np) for name in names.split())


#: These write to their first argument, or ask about its memory.
IN_PLACE = _functions(
    "copyto fill_diagonal may_share_memory place put put_along_axis putmask shares_memory"
)

#: These would call a method that version 0.1 lacked, and so give an `Array`.
CALL_NEWER_METHODS = _functions(
    "argpartition argsort around choose clip compress cumprod matrix_transpose moveaxis nonzero "
    "repeat rollaxis round searchsorted squeeze std swapaxes take transpose var"
)

#: These have a device version, and their result is often smaller than their operands.
MAY_MOVE_LESS = _functions(
    "allclose argwhere array_equal average bincount clip compress corrcoef count_nonzero cov dot "
    "einsum extract flatnonzero histogram inner isclose isin linalg.det linalg.multi_dot "
    "linalg.norm linalg.slogdet linalg.solve linalg.vector_norm median nanmax nanmean nanmin "
    "nansum nonzero percentile quantile searchsorted sort std take tensordot trace trapezoid "
    "unique var vdot where"
)


def _stale_bytes(operand: object, place: _core.Place) -> int:
    if isinstance(operand, Array):
        status = _core.status(operand, place)
        return {"synchronized": 0, "partial": operand.nbytes // 2}.get(status, operand.nbytes)
    return operand.nbytes if isinstance(operand, np.ndarray) and not place.is_host() else 0


def _as_numpy(array: Array) -> Any:
    return array.numpy() if array.ndim else array[()]


def _if_it_moves_less(ours: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    """The result from the device, as NumPy's; None if the host should compute it, or raise."""
    place = _core.current_place()
    operands = {id(each): each for each in _nesting.leaves((arguments, *options.values()))}
    down = sum(_stale_bytes(each, _core.host()) for each in operands.values())
    up = sum(_stale_bytes(each, place) for each in operands.values())
    if place.kind() == "cpu" or up >= down:
        return None
    bad_arguments = (ArithmeticError, IndexError, TypeError, ValueError)
    with (
        contextlib.suppress(_fallback.NoDeviceVersionError, OutOfMemoryError, *bad_arguments),
        _fallback.refused(),
    ):
        result = ours(*arguments, **options)
        made = [each for each in _nesting.leaves(result) if isinstance(each, Array)]
        is_view = any(
            _core.may_overlap(each, operand)
            for each in made
            for operand in operands.values()
            if isinstance(operand, Array)
        )
        if not is_view and sum(each.nbytes for each in made) <= down:
            return _nesting.with_replaced(Array, _as_numpy, result)
    return None


def on_copies(work: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Calls `work` with NumPy's read-only copies in place of our arrays."""
    named = {key: _nesting.with_replaced(Array, np.asarray, x) for key, x in options.items()}
    return work(*_nesting.with_replaced(Array, np.asarray, arguments), **named)


def _is_foreign(kind: type) -> bool:
    own = getattr(kind, "__array_function__", None)
    return not issubclass(kind, Array) and own is not np.ndarray.__array_function__


def dispatch(
    array: Array,
    function: Any,
    types: Collection[type],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    def ours(*given: Any, **named: Any) -> Any:
        path = [*function.__module__.split(".")[1:], function.__name__]
        return functools.reduce(getattr, path, array.__array_namespace__())(*given, **named)

    own = getattr(function, "_implementation", None)
    if own is None:  # It makes an array `like` this one.
        return ours(*arguments, **options)
    targets = arguments[:1] or [options.get(name) for name in ("a", "arr", "dst")]
    if function in IN_PLACE and _nesting.holds(targets, Array):
        return ours(*arguments, **options)
    if any(map(_is_foreign, types)):
        is_ours = _nesting.holds((arguments, *options.values()), Array)
        return on_copies(function, arguments, options) if is_ours else NotImplemented
    if options.get("overwrite_input"):  # NumPy gets a read-only copy.
        options = options | {"overwrite_input": False}
    has_method = function in CALL_NEWER_METHODS
    if has_method or function in MAY_MOVE_LESS:
        if isinstance(options.get("out"), Array):
            return ours(*arguments, **options)
        may_try = function in MAY_MOVE_LESS and options.get("out") is None
        if may_try and (result := _if_it_moves_less(ours, arguments, options)) is not None:
            return result
    return on_copies(own, arguments, options) if has_method else own(*arguments, **options)
