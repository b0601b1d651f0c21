"""Checks that a C or C++ program uses what the headers make public, each overload on its own.

usage: check_cpp_coverage.py names|templates HEADERS PROGRAM [COMPILER_FLAG...]

With `templates`, it asks only for what is not compiled unless a program uses it.
"""

import sys
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind
from clang_ast import CLASS_TEMPLATES, FUNCTIONS, RECORDS, declarations, full_name, is_under, parse

CALLABLES = (*FUNCTIONS, CursorKind.FUNCTION_TEMPLATE)
TYPES = (*RECORDS, CursorKind.ENUM_DECL, CursorKind.TYPEDEF_DECL)
OTHERS = (
    CursorKind.CONCEPT_DECL,
    CursorKind.ENUM_CONSTANT_DECL,
    CursorKind.FIELD_DECL,
    CursorKind.TYPE_ALIAS_DECL,
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL,
    CursorKind.VAR_DECL,
)

# Public classes inherit the members of these.
PUBLIC_BASES = ("twin::detail::slicing::", "twin::detail::element_access::")

# The ways between the headers and the untyped core, which programs do not take: members by name,
# and constructors by their first parameter.
UNTYPED_MEMBERS = {"memory", "part", "queue", "read_untyped", "ref", "state"}
UNTYPED_PARAMETERS = {"begun", "hold", "memory", "queue", "state", "untyped", "view", "array"}


def key_of(cursor: Cursor) -> str:
    """The same for a template and its instances, and different for each overload."""
    place = cursor.location
    return full_name(cursor) if cursor.kind in TYPES else f"{place.file}:{place.offset}"


def is_public(cursor: Cursor) -> bool:
    name = full_name(cursor)
    if cursor.kind not in (*CALLABLES, *TYPES, *OTHERS) or not name.lower().startswith("twin"):
        return False
    if cursor.access_specifier in (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED):
        return False
    if name.startswith("twin::detail") and not name.startswith(PUBLIC_BASES):
        return False
    if cursor.kind not in CALLABLES:
        return "unnamed" not in name
    if cursor.is_deleted_method() or cursor.is_default_method() or "deduction guide" in name:
        return False
    if cursor.spelling.partition("<")[0] == cursor.semantic_parent.spelling:
        parameters = [each for each in cursor.get_children() if each.kind == CursorKind.PARM_DECL]
        return not parameters or parameters[0].spelling not in UNTYPED_PARAMETERS
    return cursor.spelling not in UNTYPED_MEMBERS


def needs_instance(cursor: Cursor, whole_classes: set[str]) -> bool:
    owner = cursor.lexical_parent
    if cursor.kind in FUNCTIONS and owner.kind in CLASS_TEMPLATES:
        return full_name(owner) not in whole_classes
    return cursor.kind in (CursorKind.FUNCTION_TEMPLATE, *CLASS_TEMPLATES)


def main() -> None:
    mode, headers, program = sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve()
    unit = parse(program, headers, sys.argv[4:])
    code = [
        each
        for each in unit.get_children()
        if is_under(each, program.parent) and not is_under(each, headers)
    ]
    used = {
        key_of(target)
        for top in code
        for each in top.walk_preorder()
        if (target := each.referenced) is not None and is_under(target, headers)
    }
    wanted = [each for each in declarations(unit, headers) if is_public(each)]
    if program.suffix != ".c":  # The C interface has a program of its own.
        wanted = [each for each in wanted if not each.location.file.name.endswith(".h")]
    if mode == "templates":
        whole_classes = {full_name(each) for each in code if each.kind in RECORDS}
        used |= whole_classes
        wanted = [each for each in wanted if needs_instance(each, whole_classes)]
    faults = [
        f"{each.location.file}:{each.location.line}: {program.name} does not use {full_name(each)}"
        for each in wanted
        if key_of(each) not in used
    ]
    if faults or not wanted:
        sys.exit("\n".join(faults) or f"{program} sees nothing of {headers}")
    print(f"{program.name} uses all {len(wanted)} {mode}")


if __name__ == "__main__":
    main()
