"""Lets NumPy do on the host what the devices have no kernel for."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _array, _core, _creation
from ._places import host


def run(
    function: Callable[..., Any], *arguments: Any, changes_first: bool = False, **options: Any
) -> Any:
    """Calls `function` on host views of the arrays. What it makes comes back as new arrays."""
    with contextlib.ExitStack() as scopes:
        given: dict[int, object] = {}
        drafts: list[tuple[Any, Any]] = []

        def view_of(value: Any, written: bool = False) -> Any:
            if isinstance(value, tuple):
                return tuple(view_of(each, written) for each in value)
            if not isinstance(value, _array.Array):
                return value
            if not written and _core.has_stale_gaps(value):
                return _creation.copy_to_numpy(value)
            return scopes.enter_context(value.read_write(host) if written else value.read(host))

        def output_for(value: Any) -> Any:
            """A ufunc that raises leaves rubbish in its output, so it writes to a draft."""
            if isinstance(value, tuple):
                return tuple(map(output_for, value))
            output = view_of(value, written=True)
            if output is not value:
                view, output = output, output.copy()
                drafts.append((view, output))
            given[id(output)] = value
            return output

        def array_of(result: Any) -> Any:
            if isinstance(result, tuple):
                return tuple(map(array_of, result))
            if id(result) in given:
                return given[id(result)]
            is_values = isinstance(result, np.generic) or type(result) is np.ndarray
            return _creation.asarray(result) if is_values else result

        views = [view_of(each, changes_first and i == 0) for i, each in enumerate(arguments)]
        options = {
            name: output_for(each) if name == "out" else view_of(each)
            for name, each in options.items()
        }
        result = function(*views, **options)
        for view, draft in drafts:
            view[...] = draft
        return array_of(result)
