"""Each check names a break that is made on purpose, and accepts an addition.

usage: test_checks.py [COMPILER_FLAG...]      the flags find mpi.h
"""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import check_abi
import check_coverage
from python_signatures import takes_calls_of

HERE = Path(__file__).resolve().parent
FROZEN = HERE / "0.1.0"
HEADERS = FROZEN / "release/include"
FLAGS = sys.argv[1:]

# A file, a text in it, and what replaces that.
Edit = tuple[str, str, str]

BREAKS: dict[str, Edit] = {
    "map_function::sin was 15": ("detail/elementwise_core.hpp", "  log,", "  log, log2,"),
    "TWIN_SIM was 3": ("twin.h", "TWIN_SIM = 3", "TWIN_SIM = 4"),
    "TWIN_NEW has the number of TWIN_INDEX": ("twin.h", "INDEX = 2", "INDEX = 2, TWIN_NEW = 2"),
    "contents::stale was 1 in 1 bytes": ("state.hpp", "contents : std::uint8_t", "contents : int"),
    "twin_place_properties was 64 bytes": ("twin.h", "name[48]", "name[64]"),
    "twin_selector::begin was long at byte 8": (
        "twin.h",
        "int64_t begin;\n  int64_t end;",
        "int64_t end;\n  int64_t begin;",
    ),
    "twin_resize(twin_array *, long) was": (
        "twin.h",
        "twin_resize(twin_array* array, int64_t",
        "twin_resize(twin_array* array, int32_t",
    ),
    "twin::stats() was a function that returns": ("state.hpp", "transfer_stats stats", "int stats"),
    "foreign_memory::in_padding is new": (
        "detail/array_core.hpp",
        "bool read_only = false;",
        "bool read_only = false; bool in_padding;",
    ),
    "array_state::elements was": ("detail/array_core.hpp", "geometry e", "int first; geometry e"),
    "array_info::copy::status was": ("state.hpp", "twin::status status;", "int status;"),
    "by its own code": ("state.hpp", "host_waits = 0;", "host_waits = 0; ~transfer_stats() {}"),
    "the virtuals ['code()']": (
        "error.hpp",
        "::runtime_error;",
        "::runtime_error; virtual int code();",
    ),
}

ADDITIONS: list[Edit] = [
    ("detail/elementwise_core.hpp", "  log,\n  sin,", "  log, log2 = 23, sin = 15,"),
    ("twin.h", "TWIN_SIM = 3 };", "TWIN_SIM = 3, TWIN_NEW = 4 }; TWIN_API int twin_new(void);"),
    ("detail/array_core.hpp", "layout::row_major;", "layout::row_major; void* last;"),
    ("state.hpp", "struct array_info {", "struct none {}; struct array_info : none {"),
    ("detail/array_core.hpp", "bool read_only = false;", "bool renamed = false;"),
]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)

    def edited(self, folder: Path, edits: list[Edit], prefix: str = "") -> Path:
        copy = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        for name, old, new in edits:
            path = copy / prefix / name
            text = path.read_text()
            self.assertIn(old, text)
            path.write_text(text.replace(old, new))
        return copy

    def test_numbers_functions_and_layouts(self) -> None:
        old = check_abi.Interface(HEADERS, FLAGS)
        # The release's own numbers are implicit.
        known = set(check_abi.faults(old, old))

        def faults_after(edits: list[Edit]) -> str:
            new = check_abi.Interface(self.edited(HEADERS, edits, "twin"), FLAGS)
            return "\n".join(sorted(set(check_abi.faults(old, new)) - known))

        self.assertEqual(faults_after(ADDITIONS), "")
        found = faults_after(list(BREAKS.values()))
        for message in [*BREAKS, "map_function::log2 needs an explicit number"]:
            self.assertIn(message, found)

    def test_symbols(self) -> None:
        source, library, listed = (self.scratch / name for name in ("a.c", "a.so", "symbols.txt"))
        source.write_text("void twin_added(void) {} void twin_kept(void) {}")
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
        listed.write_text("twin_kept\n")
        self.assertEqual(run(HERE / "check_symbols", listed, library).returncode, 0)
        listed.write_text("twin_kept\ntwin_removed\n")
        result = run(HERE / "check_symbols", listed, library)
        self.assertEqual((result.returncode, result.stderr.split()[-1]), (1, "twin_removed"))

    def test_python_signatures(self) -> None:
        old = "f(a, /, b=1, *, c=2)"
        for new in ("f(renamed, /, b=1, *, c=2)", "f(a, /, b=1, d=0, *, e=3, c=2)"):
            self.assertTrue(takes_calls_of(new, old), new)
        for new in (
            "f(a, /, renamed=1, *, c=2)",
            "f(a, /, b=5, *, c=2)",
            "f(a, /, d=0, b=1, *, c=2)",
            "f(a, /, b=1)",
            "f(a, /, b=1, *, c=2, required)",
        ):
            self.assertFalse(takes_calls_of(new, old), new)

    def test_unused_fortran_python_and_command_names(self) -> None:
        edits = [
            ("fortran/names.F90", "twin_sum(", "twin_min("),
            ("python/names.py", ", coordinate=True", ""),
            ("command/names", " --header-only", ""),
        ]
        folder = self.edited(FROZEN, edits)
        self.assertIn("twin_sum", list(check_coverage.fortran_faults(folder)))
        self.assertRegex("".join(check_coverage.python_faults(folder)), r"^twinarray\.save\(")
        self.assertEqual(list(check_coverage.command_faults(folder)), ["--header-only"])

    def test_unused_overloads_and_templates(self) -> None:
        (self.scratch / "include").mkdir()
        (self.scratch / "include/a.hpp").write_text(
            "namespace twin {\n"
            "void used(int);\n"
            "void used(char);\n"
            "template <class T> void generic(T);\n"
            "template <class T> void generic(T, T);\n"
            "template <class T> struct whole {\n"
            "  void member();\n"
            "  template <class U> void member(U);\n"
            "};\n"
            "}\n"
        )
        program = self.scratch / "a.cpp"
        program.write_text(
            "#include <a.hpp>\n"
            "template struct twin::whole<int>;\n"
            "int main() { twin::used(1); twin::generic(1); }\n"
        )
        check = (sys.executable, "-B", HERE / "check_cpp_coverage.py")
        for mode, lines in (("names", {3, 5, 6, 7, 8}), ("templates", {5, 8})):
            result = run(*check, mode, self.scratch / "include", program)
            found = {int(fault.split(":")[1]) for fault in result.stderr.splitlines()}
            self.assertEqual((result.returncode, found), (1, lines), result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
