"""Reads C and C++ through libclang."""

import sys
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, Index

CLASS_TEMPLATES = (CursorKind.CLASS_TEMPLATE, CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
RECORDS = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, *CLASS_TEMPLATES)
FUNCTIONS = (
    CursorKind.FUNCTION_DECL,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
)
SCOPES = (
    *RECORDS,
    CursorKind.NAMESPACE,
    CursorKind.LINKAGE_SPEC,
    CursorKind.ENUM_DECL,
    CursorKind.FRIEND_DECL,
)


def parse(source: Path, headers: Path, flags: list[str], text: str | None = None) -> Cursor:
    """Parses `source`, or `text` under that name. Ends the program if it does not compile."""
    standard = "-std=c99" if source.suffix == ".c" else "-std=c++20"
    unsaved = [] if text is None else [(str(source), text)]
    unit = Index.create().parse(str(source), [standard, f"-I{headers}", *flags], unsaved)
    if errors := [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        sys.exit("\n".join(errors))
    return unit.cursor


def is_under(cursor: Cursor, folder: Path) -> bool:
    file = cursor.location.file
    return file is not None and str(file.name).startswith(f"{folder}/")


def declarations(scope: Cursor, folder: Path) -> Iterator[Cursor]:
    """What the files of `folder` declare outside function bodies."""
    for child in scope.get_children():
        if is_under(child, folder):
            yield child
            if child.kind in SCOPES:
                yield from declarations(child, folder)


def full_name(cursor: Cursor) -> str:
    parent = cursor.semantic_parent
    is_named = parent and parent.kind in SCOPES and str(parent.spelling).isidentifier()
    return f"{full_name(parent)}::{cursor.spelling}" if is_named else str(cursor.spelling)
