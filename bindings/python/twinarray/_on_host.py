"""Lets NumPy do on the host what the devices have no kernel for. Each such call is a fallback."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _creation, _fallback, _foreign, _nesting
from ._base import Array
from ._dtypes import is_held
from ._places import host


def adopted(result: Any, *, scalars: bool = False) -> Any:
    """NumPy's arrays of numbers within `result` as our own, and with `scalars` its scalars too."""

    def adopt(value: Any) -> Any:
        is_values = type(value) is np.ndarray or (scalars and isinstance(value, np.generic))
        is_ours = is_values and is_held(value.dtype) and value.dtype.isnative
        return _creation.asarray(value) if is_ours else value

    return _nesting.mapped(adopt, result)


class _Call:
    """The views of one call's arrays, whose scopes go into a list that the extension closes."""

    def __init__(self, scopes: list[Any]) -> None:
        self._scopes = scopes
        self._views: list[tuple[NDArray[Any], Array]] = []
        self._drafts: list[tuple[NDArray[Any], NDArray[Any]]] = []

    def _view(self, array: Array, mode: _core.Mode) -> NDArray[Any]:
        # No variable holds the scope, which a traceback would then keep open.
        self._scopes.append(_core.open(array, mode, host._place))
        view: NDArray[Any] = self._scopes[-1].__enter__()
        self._views.append((view, array))
        return view

    def to_read(self, array: Array) -> NDArray[Any]:
        if not _core.has_stale_gaps(array):
            return self._view(array, _core.Mode.read)
        values = _creation.copy_to_numpy(array)
        values.flags.writeable = False
        self._views.append((values, array))
        return values

    def to_change(self, array: Array) -> NDArray[Any]:
        return self._view(array, _core.Mode.read_write)

    def as_output(self, array: Array) -> NDArray[Any]:
        """A ufunc that raises leaves rubbish in its output, so it writes to a draft."""
        view = self.to_change(array)
        draft = view.copy()
        self._drafts.append((view, draft))
        self._views.append((draft, array))
        return draft

    def finish(self, result: Any, outputs: Any) -> Any:
        for view, draft in self._drafts:
            view[...] = draft
        given = list(_nesting.leaves(outputs))
        return _nesting.mapped(
            lambda each: each if any(each is output for output in given) else self._own(each),
            result,
        )

    def _own(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return adopted(value, scalars=True)
        for view, array in self._views:
            if value is view:
                return array
        made = adopted(value)
        if not any(np.may_share_memory(value, view) for view, _ in self._views):
            return made
        # NumPy gave a view, so a write to this copy would be lost.
        return made.as_read_only() if isinstance(made, Array) else value.copy()


def run(
    function: Callable[..., Any], *arguments: Any, changes_first: bool = False, **options: Any
) -> Any:
    """Calls `function` on host views of the arrays. What it makes comes back as new arrays."""
    everything = (*arguments, *options.values())
    arrays = [leaf for leaf in _nesting.leaves(everything) if isinstance(leaf, Array)]
    outputs = options.get("out")
    if changes_first or _nesting.holds(outputs, Array):
        _foreign.refuse_masked(everything)
    if not arrays:
        return _run_on_others(function, arguments, options)
    _fallback.report(function, sum(array.nbytes for array in arrays))

    def with_views(scopes: list[Any]) -> Any:
        call = _Call(scopes)
        views = [
            _nesting.with_replaced(
                Array, call.to_change if changes_first and i == 0 else call.to_read, each
            )
            for i, each in enumerate(arguments)
        ]
        named = {
            name: _nesting.with_replaced(
                Array, call.as_output if name == "out" else call.to_read, each
            )
            for name, each in options.items()
        }
        return call.finish(function(*views, **named), outputs)

    return _core.with_scopes(with_views)


def _run_on_others(
    function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """With none of our arrays going in, it is a fallback only if one comes out."""
    result = function(*arguments, **options)
    if options.get("out") is not None:
        return result
    if isinstance(result, np.ndarray) and not result.ndim and is_held(result.dtype):
        return result[()]  # It is maths on single numbers.
    given = [each for each in _nesting.leaves(arguments) if isinstance(each, np.ndarray)]
    arrays = [each for each in _nesting.leaves(result) if isinstance(each, np.ndarray)]
    if any(np.may_share_memory(made, each) for made in arrays for each in given):
        return result  # A view of NumPy's array stays one, so that a write reaches it.
    result = adopted(result)
    if made := [leaf for leaf in _nesting.leaves(result) if isinstance(leaf, Array)]:
        _fallback.report(function, sum(array.nbytes for array in made))
    return result
