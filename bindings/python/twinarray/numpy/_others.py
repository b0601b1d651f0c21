"""The names of NumPy that have no version here."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _on_host
from .._ufunc_methods import ABSENT
from ._dispatch import falling_back
from ._ufuncs import ufunc

#: These ask about types, or want NumPy's arrays outright, and make none of ours.
UNCHANGED = frozenset(
    """array2string array_repr array_str common_type ctypeslib dtypes exceptions info iscomplexobj
    isrealobj isscalar iterable ma ndim save savetxt savez savez_compressed shape size testing
    typing""".split()  # noqa: SIM905
)


class vectorize(np.vectorize):
    """As `numpy.vectorize`. Each call is a fallback."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self.pyfunc is ABSENT:
            return super().__call__(*arguments, **options)  # It is a decorator so far.
        return _on_host.run(functools.partial(np.vectorize.__call__, self), *arguments, **options)


def _standing_in(found: Any) -> Any:
    if isinstance(found, np.ufunc):
        return ufunc.of(found)
    if isinstance(found, types.ModuleType):
        module = types.ModuleType(f"twinarray.{found.__name__}", found.__doc__)
        vars(module).update(__getattr__=looking_in(found, vars(module)))
        return module
    is_function = callable(found) and not isinstance(found, type) and hasattr(found, "__name__")
    return falling_back(found) if is_function else found


def looking_in(model: types.ModuleType, known: dict[str, Any]) -> Callable[[str], Any]:
    """A module's `__getattr__`. Classes and constants are NumPy's own, and functions fall back."""

    def look_up(name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"module {known['__name__']!r} has no attribute {name!r}")
        found = getattr(model, name)
        known[name] = found if model is np and name in UNCHANGED else _standing_in(found)
        return known[name]

    return look_up
