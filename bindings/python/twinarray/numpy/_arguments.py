"""Brings a call of one of NumPy's functions to one form, by that function's own signature."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

#: These only permit something, or concern subclasses of NumPy's array.
IGNORED = ("overwrite_input", "subok")


@functools.cache
def _parameters(model: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(model).parameters)
    except ValueError:  # Before NumPy 2.4, a function in C has no signature.
        return {}


def _is_default(value: Any, parameter: inspect.Parameter | None) -> bool:
    if parameter is None or type(value) is not type(parameter.default):
        return False
    return value is parameter.default or (
        isinstance(value, int | str) and value == parameter.default
    )


def simplified(
    model: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any], most: int
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The same call with at most `most` arguments by position, and no option that does nothing."""
    parameters = _parameters(model)
    later = list(parameters.values())[most : len(arguments)]
    if len(arguments) == most + len(later) and all(
        each.kind == each.POSITIONAL_OR_KEYWORD and each.name not in options for each in later
    ):
        options = options | {p.name: x for p, x in zip(later, arguments[most:], strict=True)}
        arguments = arguments[:most]
    return arguments, {
        name: value
        for name, value in options.items()
        if not (name in parameters and name in IGNORED)
        and not _is_default(value, parameters.get(name))
    }


def position_of_output(model: Callable[..., Any]) -> int:
    """The number of parameters before `out`, or of all."""
    names = list(_parameters(model))
    return next((i for i, name in enumerate(names) if name == "out"), len(names))
