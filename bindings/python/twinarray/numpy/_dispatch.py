"""How a function of this package meets its model in NumPy.

Its signature has the options that its device version takes, in NumPy's order. A call with others,
or one that raises NoDeviceVersionError, goes to the model as a fallback.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _core, _creation, _foreign, _nesting, _on_host, _outputs, _rearranging
from .._base import Array
from .._dtypes import DType, is_held, named_dtype
from .._errors import OutOfMemoryError
from .._fallback import NoDeviceVersionError
from .._operands import WEAK_TYPES, is_operand
from ._arguments import position_of_output, simplified

Function: TypeAlias = Callable[..., Any]


def require(condition: object) -> None:
    """Leaves the whole call to NumPy unless `condition` holds. Nothing may have changed yet."""
    if not condition:
        raise NoDeviceVersionError


@contextlib.contextmanager
def requiring_room() -> Iterator[None]:
    """Leaves the whole call to NumPy if the device cannot hold the new arrays made within it."""
    try:
        yield
    except OutOfMemoryError:
        raise NoDeviceVersionError from None


def held(dtype: Any, default: Any = float) -> DType:
    """A dtype argument, if it is one that an array holds."""
    found = named_dtype(default if dtype is None else dtype)
    require(is_held(found) and found.isnative)
    return found


def _is_tensor(value: object) -> bool:
    names = ("__dlpack__", "__cuda_array_interface__")
    return not isinstance(value, np.ndarray) and any(hasattr(type(value), each) for each in names)


def converted(value: Any, dtype: DType | None = None) -> Array:
    """Anything that `numpy.asarray` makes numbers of. A list of arrays is stacked."""
    if isinstance(value, list | tuple) and _nesting.holds(value, Array):
        if dtype is None and _nesting.are_all(value, Array):
            return _core.stack(value, 0, None)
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


def as_scalar(result: Any) -> Any:
    """Marks a 0-d result as one of NumPy's scalars, which `+=` does not write to."""
    return _core.as_scalar(result) if isinstance(result, Array) and not result.ndim else result


def _fall_back(
    model: Function, arguments: tuple[Any, ...], options: dict[str, Any], writes: bool = False
) -> Any:
    """An output goes by its name, by which the host knows that it is written."""
    arguments, options = simplified(model, arguments, options, position_of_output(model))
    result = _on_host.run(model, *arguments, changes_first=writes, **options)
    return result if "out" in options else as_scalar(result)


def _named(function: Function, model: Any) -> Function:
    home = getattr(model, "__module__", None) or "numpy"
    function.__module__ = f"twinarray.{home if home.startswith('numpy') else 'numpy'}"
    function.__name__ = function.__qualname__ = model.__name__
    return function


def falling_back(model: Function) -> Function:
    """A function that has no device version."""

    @functools.wraps(model)
    def function(*arguments: Any, **options: Any) -> Any:
        return _fall_back(model, arguments, options)

    return _named(function, model)


def loading(model: Function) -> Function:
    """A function that brings values from outside, which can only arrive at the host."""

    @functools.wraps(model)
    def function(*arguments: Any, **options: Any) -> Any:
        return _on_host.adopted(model(*arguments, **options))

    return _named(function, model)


class _DeviceVersion:
    """Calls `work` with its first `arrays` arguments as arrays, if it takes all the others."""

    def __init__(self, model: Function, work: Function, arrays: int) -> None:
        parameters = inspect.signature(work).parameters.values()
        kinds = {each.kind for each in parameters}
        self._model, self._work, self._arrays = model, work, arrays
        self.positional = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
        self._most = 1 << 30 if inspect.Parameter.VAR_POSITIONAL in kinds else len(self.positional)
        self._names = {each.name for each in parameters}
        self._takes_any = inspect.Parameter.VAR_KEYWORD in kinds

    def _takes(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
        return len(arguments) <= self._most and (self._takes_any or options.keys() <= self._names)

    def __call__(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        out = None
        if not options and len(arguments) <= self._most:
            return self._work(*map(as_array, arguments[: self._arrays]), *arguments[self._arrays :])
        if not self._takes(arguments, options):
            arguments, options = simplified(self._model, arguments, options, self._most)
            out = None if "out" in self._names else options.pop("out", None)
            require(self._takes(arguments, options) and (out is None or isinstance(out, Array)))
        named = {
            name: as_array(options[name])
            for name in self.positional[: self._arrays]
            if name in options
        }
        given = (*map(as_array, arguments[: self._arrays]), *arguments[self._arrays :])
        result = self._work(*given, **options | named)
        # NumPy may compute in the type of an output that has another.
        require(out is None or out.dtype == result.dtype)
        return _outputs.deliver(result, out)


def _with_model(
    model: Function, arrays: int, kind: Literal["maths", "makes", "views", "writes"]
) -> Callable[[Function], Function]:
    def decorate(work: Function) -> Function:
        on_device = _DeviceVersion(model, work, arrays)
        first_name = next(iter(on_device.positional), "")

        @functools.wraps(work)
        def function(*arguments: Any, **options: Any) -> Any:
            if kind == "writes" and not arguments and first_name in options:
                arguments = (options.pop(first_name),)
            first = arguments[0] if arguments else options.get(first_name)
            if not isinstance(first, Array):
                if kind == "maths" and is_plain(arguments, options):
                    return _on_host.adopted(model(*arguments, **options))
                is_numpys = isinstance(first, np.ndarray) and not _nesting.holds(arguments, Array)
                if kind == "writes" or (kind == "views" and is_numpys):
                    return model(*arguments, **options)
            try:
                result = on_device(arguments, options)
            except NoDeviceVersionError:
                pass
            else:
                if kind != "maths" or not isinstance(result, Array) or result.ndim:
                    return result
                is_new = all(result is not each for each in (*arguments, *options.values()))
                return as_scalar(result) if is_new else result
            return _fall_back(model, arguments, options, kind == "writes")

        function.__doc__ = f"As `{model.__module__}.{model.__name__}`. {work.__doc__ or ''}".strip()
        return _named(function, model)

    return decorate


def maths(model: Function, arrays: int = 1) -> Callable[[Function], Function]:
    """The first `arrays` arguments arrive as arrays. With numbers alone, it stays on the host."""
    return _with_model(model, arrays, "maths")


def makes(model: Function, arrays: int = 0) -> Callable[[Function], Function]:
    """As `maths`, but numbers alone give an array at the current place too."""
    return _with_model(model, arrays, "makes")


def views(model: Function, arrays: int = 0) -> Callable[[Function], Function]:
    """As `makes`, but a view of NumPy's array is NumPy's, so that a write reaches that."""
    return _with_model(model, arrays, "views")


def writes(model: Function) -> Callable[[Function], Function]:
    """A function that changes its first argument, which NumPy does unless that is an `Array`."""
    return _with_model(model, 0, "writes")
