"""Checks that a release's Fortran, Python and shell programs use each of its names and keywords.

usage: check_coverage.py FOLDER
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from python_signatures import split


def code_of(paths: Iterable[Path], comment: str) -> str:
    return re.sub(f"{comment}.*", "", "\n".join(path.read_text() for path in paths))


def fortran_of(folder: Path) -> str:
    return re.sub(r"&\s*", "", code_of(sorted(folder.iterdir()), "!"))


def words_of(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))


def fortran_keywords(program: str, name: str) -> Iterator[set[str]]:
    """The keywords of each call of `name`."""
    for call in re.finditer(rf"\b{name}\((?=(.*))", program):
        arguments = call[1].replace("CHECKED", "stat=stat, errmsg=errmsg")
        while (flat := re.sub(r"\([^()]*\)", "", arguments)) != arguments:
            arguments = flat
        yield set(re.findall(r"(\w+)=(?!=)", arguments.partition(")")[0]))


def fortran_faults(folder: Path) -> Iterator[str]:
    modules, program = fortran_of(folder / "release/fortran"), fortran_of(folder / "fortran")
    lists = re.findall(r"(?:public ::|use twinarray_\w+, only:)(.*)", modules)
    names = {name for name in words_of(lists) if name.startswith("twin_")}
    yield from names - words_of([program])
    for name, body in re.findall(r"bind\(c\) :: (twin_\w+)\n(.*?)end type", modules, re.DOTALL):
        components = re.findall(r"(\w+)(?:\(\w+\))? = ", body)
        yield from (f"{name}%{each}" for each in components if f"%{each}" not in program)
    for name in names:
        generics = re.findall(rf"interface {name}\s+module procedure(.*)", modules)
        for specific in words_of(generics) or {name}:
            for dummies in re.findall(rf"(?:subroutine|function) {specific}\((.*?)\)", modules):
                if words_of([dummies]) not in fortran_keywords(program, name):
                    yield f"{name}({dummies})"


def python_faults(folder: Path) -> Iterator[str]:
    """A member is known by its own name alone. Special methods are left to python_signatures.py."""
    calls: dict[str, list[set[str | None]]] = defaultdict(list)
    for node in ast.walk(ast.parse((folder / "python/names.py").read_text())):
        target = node.func if isinstance(node, ast.Call) else node
        if isinstance(target, ast.Attribute):
            path = ast.unparse(target)
            keywords = {each.arg for each in getattr(node, "keywords", [])}
            is_global = re.fullmatch(r"ta\.(sim\.)?\w+", path)
            calls[path[3:] if is_global else f".{target.attr}"].append(keywords)
    for line in (folder / "release/python.txt").read_text().splitlines():
        name, positional, named = split(line)
        wanted = {each.partition("=")[0] for each in positional + named if each[0] not in "/*"}
        key = re.sub(r"^[A-Z]\w*\.", ".", name)
        if "__" not in name and not any(wanted <= keywords for keywords in calls[key]):
            yield f"twinarray.{line}"


def command_faults(folder: Path) -> Iterator[str]:
    script = code_of([folder / "command/names"], "(?m)^#")
    words = set(re.findall(r"[\w-]+", script)) | {"TWIN_MPI_TRANSPORT"}
    yield from set((folder / "release/command.txt").read_text().split()) - words


def main() -> None:
    folder = Path(sys.argv[1])
    if faults := [*fortran_faults(folder), *python_faults(folder), *command_faults(folder)]:
        sys.exit("\n".join(f"no program uses {name}" for name in faults))


if __name__ == "__main__":
    main()
