"""Checks with nm that the libraries export their API and nothing else.

usage: check_exports.py NM ROOT LIBTWIN [LIBRARY...]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

CPP_NAME = re.compile(r"(?:typeinfo for |typeinfo name for |vtable for )?(twin::[\w:~]+)")

# Internals that libtwin_mpi exports for its own tests.
FOR_TESTS = ("twin::detail::mpi::decomposition::", "twin::detail::mpi::largest_count")


def exports(nm: str, library: str) -> list[str]:
    command = [nm, "--dynamic", "--defined-only", "--demangle", library]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    symbols = (line.split(maxsplit=2) for line in lines.splitlines())
    # The absolute symbols are the versions of cmake/exports.map, which also follow each name.
    return [name.partition("@")[0] for _, kind, name in symbols if kind != "A"]


def code_of(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text(encoding="utf-8"))


def c_functions(root: Path) -> set[str]:
    """The functions that the C headers declare for the library to export."""
    code = "".join(code_of(path) for path in (root / "include/twin").glob("*.h"))
    return set(re.findall(r"TWIN_API [^(;]*\b(twin_\w+)\(", code))


def export_faults(nm: str, root: Path, libraries: list[str]) -> Iterator[str]:
    headers = root / "include/twin"
    functions = c_functions(root)
    words = {word for path in headers.rglob("*.hpp") for word in re.findall(r"\w+", code_of(path))}
    for name in sorted(functions - set(exports(nm, libraries[0]))):
        yield f"a C header declares {name}, which is not exported"
    for library in libraries:
        for name in exports(nm, library):
            if cpp := CPP_NAME.match(name):
                public = set(re.findall(r"\w+", cpp[1])) <= words or name.startswith(FOR_TESTS)
            else:
                public = name in functions or ("fortran" in library and "twinarray" in name)
            if not public:
                yield f"{library} exports {name}, which no public header declares"


def source_line_faults(root: Path) -> Iterator[str]:
    """Each macro must pass its arguments to the function of its own name, which must exist."""
    functions = c_functions(root)
    macros = code_of(root / "include/twin/detail/source_lines.h")
    for name, called in re.findall(r"#define (twin_\w+)\(\.\.\.\) TWIN_HERE_\((\w+)", macros):
        if name != called or name not in functions:
            yield f"the macro {name} does not stand for a C function"


def main() -> None:
    nm, root, *libraries = sys.argv[1:]
    if faults := [*export_faults(nm, Path(root), libraries), *source_line_faults(Path(root))]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
