"""How a function of this package meets its model in NumPy.

Its signature has the options that its device version takes, in NumPy's order. A call with others,
or one that raises NoDeviceVersionError, goes to the model as a fallback.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _creation, _foreign, _nesting, _on_host, _outputs, _rearranging
from .._base import Array
from .._dtypes import DType, is_held, named_dtype
from .._fallback import NoDeviceVersionError
from .._operands import WEAK_TYPES, is_operand

Function: TypeAlias = Callable[..., Any]


def require(condition: object) -> None:
    """Leaves the whole call to NumPy unless `condition` holds. Nothing may have changed yet."""
    if not condition:
        raise NoDeviceVersionError


def held(dtype: Any, default: Any = float) -> DType:
    """A dtype argument, if it is one that an array holds."""
    found = named_dtype(default if dtype is None else dtype)
    require(is_held(found))
    return found.newbyteorder("=") if not found.isnative else found


def _is_tensor(value: object) -> bool:
    names = ("__dlpack__", "__cuda_array_interface__")
    return not isinstance(value, np.ndarray) and any(hasattr(type(value), each) for each in names)


def converted(value: Any, dtype: DType | None = None) -> Array:
    """Anything that `numpy.asarray` makes numbers of. A list of arrays is stacked."""
    if isinstance(value, list | tuple) and _nesting.holds(value, Array):
        return _rearranging.stack([converted(each, dtype) for each in value])
    if not isinstance(value, Array) and not _is_tensor(value):
        value = _foreign.as_numpy(value, dtype)
        require(is_held(value.dtype))
    return _creation.asarray(value, dtype)


def as_array(value: Any) -> Array:
    """An operand. One with rules of its own, as a masked array or a data frame has, is NumPy's."""
    if isinstance(value, Array):
        return value
    require(is_operand(value) or _is_tensor(value))
    return converted(value)


def as_operand(value: Any) -> Any:
    """As `as_array`, but a single number stays one, and Python's own stay weak."""
    is_number = type(value) in (*WEAK_TYPES, bool) or isinstance(value, np.number | np.bool_)
    return value if is_number else as_array(value)


def is_plain(arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether there are only numbers, and lists of them."""
    return next(_nesting.leaves((*arguments, *options.values())), None) is None


def _named(function: Function, model: Any) -> Function:
    home = getattr(model, "__module__", None) or "numpy"
    function.__module__ = f"twinarray.{home if home.startswith('numpy') else 'numpy'}"
    function.__name__ = function.__qualname__ = model.__name__
    return function


def falling_back(model: Function) -> Function:
    """A function that has no device version."""

    @functools.wraps(model)
    def function(*arguments: Any, **options: Any) -> Any:
        return _on_host.run(model, *arguments, **options)

    return _named(function, model)


def loading(model: Function) -> Function:
    """A function that brings values from outside, which can only arrive at the host."""

    @functools.wraps(model)
    def function(*arguments: Any, **options: Any) -> Any:
        return _on_host.adopted(model(*arguments, **options))

    return _named(function, model)


def _with_model(
    model: Function, arrays: int, *, is_maths: bool, writes: bool = False
) -> Callable[[Function], Function]:
    def decorate(work: Function) -> Function:
        parameters = inspect.signature(work).parameters.values()
        kinds = {each.kind for each in parameters}
        positional = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
        most = 1 << 30 if inspect.Parameter.VAR_POSITIONAL in kinds else len(positional)
        names = {each.name for each in parameters}
        takes_any = inspect.Parameter.VAR_KEYWORD in kinds

        def on_device(arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
            out = None if "out" in names else options.pop("out", None)
            require(out is None or isinstance(out, Array))
            require(len(arguments) <= most and (takes_any or options.keys() <= names))
            for name in options.keys() & positional[:arrays]:
                options[name] = as_array(options[name])
            result = work(*map(as_array, arguments[:arrays]), *arguments[arrays:], **options)
            return _outputs.deliver(result, out)

        @functools.wraps(work)
        def function(*arguments: Any, **options: Any) -> Any:
            has_array = bool(arguments) and isinstance(arguments[0], Array)
            if is_maths and not has_array and is_plain(arguments, options):
                return _on_host.adopted(model(*arguments, **options))
            if writes and not has_array:
                if not isinstance(target := options.pop(positional[0], None), Array):
                    named = {} if target is None else {positional[0]: target}
                    return model(*arguments, **named, **options)
                arguments = (target,)
            try:
                return on_device(arguments, dict(options))
            except NoDeviceVersionError:
                pass
            return _on_host.run(model, *arguments, changes_first=writes, **options)

        function.__doc__ = f"As `{model.__module__}.{model.__name__}`. {work.__doc__ or ''}".strip()
        return _named(function, model)

    return decorate


def maths(model: Function, arrays: int = 1) -> Callable[[Function], Function]:
    """The first `arrays` arguments arrive as arrays. With numbers alone, it stays on the host."""
    return _with_model(model, arrays, is_maths=True)


def makes(model: Function, arrays: int = 0) -> Callable[[Function], Function]:
    """As `maths`, but numbers alone give an array at the current place too."""
    return _with_model(model, arrays, is_maths=False)


def writes(model: Function) -> Callable[[Function], Function]:
    """A function that changes its first argument, which NumPy does unless that is an `Array`."""
    return _with_model(model, 0, is_maths=False, writes=True)
