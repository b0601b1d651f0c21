"""Lists the installed package's public names, or checks that it still has those of a list.

usage: python_signatures.py [LIST]

A line is a name and, if it can be called, its parameters. Those before a slash have no keyword.
"""

import importlib
import inspect
import sys
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path
from types import MethodDescriptorType, ModuleType

# Classes that only the package makes, and exceptions, have no constructor of the package's to list.
CONSTRUCTED = {"Device", "Host", "Stream", "TransferStats"}
NOT_METHODS = {"__annotations__", "__del__", "__dict__", "__init__", "__new__", "__weakref__"}


def parameters_of(function: object) -> str:
    assert callable(function)
    parameters = [
        each.replace(annotation=Parameter.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters))


def members_of(kind: type) -> Iterator[str]:
    own = [base for base in kind.__mro__ if base.__module__.startswith("twinarray")]
    for name in sorted({name for base in own for name in vars(base)} - NOT_METHODS):
        member = getattr(kind, name, None)
        is_special = name.startswith("__") and name.endswith("__")
        if not name.startswith("_"):
            is_compiled = isinstance(member, MethodDescriptorType)
            yield name + (
                parameters_of(member) if inspect.isfunction(member) or is_compiled else ""
            )
        elif is_special and (inspect.isroutine(member) or isinstance(member, property)):
            yield name


def names_of(module: ModuleType, prefix: str = "") -> Iterator[str]:
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from names_of(value, f"{prefix}{name}.")
            continue
        is_called = inspect.isfunction(value) or name in CONSTRUCTED
        yield prefix + name + (parameters_of(value) if is_called else "")
        if inspect.isclass(value):
            yield from (f"{prefix}{name}.{member}" for member in members_of(value))


def split(line: str) -> tuple[str, list[str], list[str]]:
    """The name, the parameters that go by position, and those that go by keyword alone."""
    name, _, text = line.removesuffix(")").partition("(")
    words = text.split(", ") if text else []
    star = next((i for i, word in enumerate(words) if word.startswith("*")), len(words))
    slash = words.index("/") if "/" in words else 0
    unnamed = ["".join(("/", *word.partition("=")[1:])) for word in words[:slash]]
    named = [word for word in words[slash:star] if word != "/"]
    return name, unnamed + named, [word for word in words[star:] if word != "*"]


def takes_calls_of(new: str, old: str) -> bool:
    (_, positional, keywords), (_, old_positional, old_keywords) = split(new), split(old)
    added = positional[len(old_positional) :]
    return (
        positional[: len(old_positional)] == old_positional
        and set(old_keywords) <= {*keywords, *added}
        and all("=" in word or "*" in word for word in {*keywords, *added} - {*old_keywords})
    )


def main() -> None:
    lines = list(names_of(importlib.import_module("twinarray")))
    if len(sys.argv) == 1:
        print(*lines, sep="\n")
        return
    current = {split(line)[0]: line for line in lines}
    faults = []
    for old in Path(sys.argv[1]).read_text().splitlines():
        new = current.get(split(old)[0])
        if new is None or ("(" in old and not takes_calls_of(new, old)):
            faults.append(f"twinarray.{old} is now {new or 'gone'}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
