"""What happens when a call has no device version: the report's finding, and TWIN_FALLBACK."""

from __future__ import annotations

import contextlib
import contextvars
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _core
from ._errors import Error, FallbackError, FallbackWarning

_is_refused = contextvars.ContextVar("twinarray.fallback_is_refused", default=False)


class NoDeviceVersionError(TypeError):
    """Tells the caller, within this package, to let NumPy make the whole call."""

    def __str__(self) -> str:
        return "an operand is not numbers that an array holds"


@contextlib.contextmanager
def refused() -> Iterator[None]:
    """Within it, a fallback raises NoDeviceVersionError, and is not reported."""
    token = _is_refused.set(True)
    try:
        yield
    finally:
        _is_refused.reset(token)


def callers_depth() -> int:
    """The `stacklevel`, for the caller, of the innermost frame outside this package and NumPy."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back:
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("twinarray", "numpy"):
            break
        depth, frame = depth + 1, frame.f_back
    return depth


def name_of(function: Any) -> str:
    """Such as "numpy.linalg.eig" or "numpy.add.reduceat"."""
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_of(owner)}.{function.__name__}"
    function = getattr(function, "func", function)  # That of a partial.
    name: str = getattr(function, "__qualname__", None) or function.__name__
    if getattr(np, name, None) is function:
        return f"numpy.{name}"
    module = (getattr(function, "__module__", None) or "").lstrip("_").partition("._")[0]
    return f"{module}.{name}" if module else name


def report(function: Any, nbytes: int) -> None:
    """Notes that NumPy runs `function` on so many bytes of arrays. Raises if that is forbidden."""
    if _is_refused.get():
        raise NoDeviceVersionError
    policy = os.environ.get("TWIN_FALLBACK") or "allow"
    if policy not in ("allow", "warn", "error"):
        raise Error(f"twin: TWIN_FALLBACK is {policy!r}, but it takes allow, warn or error")
    name = name_of(function)
    cause = f"{name} has no device version for these arguments"
    if policy == "error":
        raise FallbackError(f"{cause}, and TWIN_FALLBACK=error forbids running it on the host")
    if policy == "warn":
        warnings.warn(f"{cause}, so it runs on the host", FallbackWarning, callers_depth())
    _core.record_fallback(name, nbytes)
