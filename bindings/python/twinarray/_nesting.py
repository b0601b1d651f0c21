"""Arguments and results that are nested in lists and tuples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

#: Single values that NumPy takes, and that hold no array.
PLAIN = (int, float, complex, np.generic, str, bytes, type, np.dtype, range, slice, type(None))


def are_all(values: list[Any] | tuple[Any, ...], kind: type | tuple[type, ...]) -> bool:
    """Looks at each type once, so that a long list costs less than converting it."""
    return all(issubclass(each, kind) for each in set(map(type, values)))


def leaves(value: Any) -> Iterator[Any]:
    """Whatever is in `value`, or `value` itself, that is not plain."""
    if not isinstance(value, list | tuple):
        if not isinstance(value, PLAIN):
            yield value
    elif not are_all(value, PLAIN):
        for each in value:
            yield from leaves(each)


def holds(value: Any, kind: type) -> bool:
    return any(isinstance(leaf, kind) for leaf in leaves(value))


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """`value` with each item changed, in lists and tuples of the same types."""
    if not isinstance(value, list | tuple):
        return change(value)
    items = [mapped(change, each) for each in value]
    if isinstance(value, list):
        return items
    return type(value)(*items) if hasattr(value, "_fields") else tuple(items)


def with_replaced(kind: type, change: Callable[[Any], Any], value: Any) -> Any:
    """`value` with each instance of `kind` changed. If it has none, it is not copied."""
    if not holds(value, kind):
        return value
    return mapped(lambda each: change(each) if isinstance(each, kind) else each, value)
