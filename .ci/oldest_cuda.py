"""Compiles a build's CUDA files with the oldest toolkit: oldest_cuda.py BUILD TOOLKIT [WORD...]

TOOLKIT has nvcc, the runtime and CCCL. The headers of NVRTC, NVTX and the maths libraries, which
are loaded at run time, come from the build's own toolkit. Words choose the files to compile.
The benchmarks are left out.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BORROWED = (
    "nvrtc.h",
    "nvtx3",
    "cublas*.h",
    "cufft.h",
    "cusolver*.h",
    "cusparse*.h",
    "library_types.h",
)
QUICKLY = ("-arch=compute_75", "-Xcicc=-O0", "-Xcompiler=-fsyntax-only")


def options_of(command: str) -> list[str]:
    """The macros and folders of a command, and its options for nvcc's language."""
    words = shlex.split(command.replace("-isystem ", "-isystem="))
    kept = ("-D", "-I", "-isystem=", "--extended-lambda", "--expt-", "-diag-suppress", "-std=")
    return [word for word in words if word.startswith(kept)]


def is_toolkits(option: str) -> bool:
    folder = Path(option.removeprefix("-isystem="))
    return (folder / "cuda_runtime.h").exists() or (folder / "cub").is_dir()


def main() -> None:
    build, toolkit = map(Path, sys.argv[1:3])
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    headers = next(toolkit.glob("targets/*/include"))
    with tempfile.TemporaryDirectory() as scratch:
        newer = {
            Path(option.removeprefix("-isystem="))
            for entry in entries
            for option in options_of(entry["command"])
            if is_toolkits(option)
        }
        for path in (path for folder in newer for name in BORROWED for path in folder.glob(name)):
            if not (link := Path(scratch, path.name)).exists():
                link.symlink_to(path)

        def compile_one(numbered: tuple[int, dict[str, str]]) -> bool:
            number, entry = numbered
            source = entry["file"]
            options = [each for each in options_of(entry["command"]) if not is_toolkits(each)]
            options = [each.replace("-isystem=", "-I") for each in options]
            if source.endswith(".cu"):
                command = [f"{toolkit}/bin/nvcc", *QUICKLY, "-c", "-o", f"{scratch}/{number}.o"]
            else:
                command = ["c++", "-fsyntax-only", f"-include{scratch}/library_types.h"]
            command += [*options, f"-I{scratch}", f"-I{headers}", source]
            ran = subprocess.run(command, capture_output=True, text=True, check=False)
            if ran.returncode != 0:
                print(f"{source}:\n{ran.stdout}{ran.stderr}"[:4000], flush=True)
            return ran.returncode == 0

        chosen = [
            entry
            for entry in entries
            if entry["file"].endswith(".cu")
            or "cuda" in Path(entry["file"]).name
            or "/cuda/" in entry["file"].removeprefix(str(build.resolve().parent))
        ]
        root = Path(__file__).resolve().parent.parent
        chosen = [each for each in chosen if root / "benchmarks" not in Path(each["file"]).parents]
        # This program uses every public template, and needs MPI's headers.
        templates = Path(scratch, "templates.cu")
        templates.symlink_to(root / "tests/compat/templates.cpp")
        folder = shlex.quote(f"-I{root}/tests/compat")
        chosen += [
            {"file": str(templates), "command": f"{each['command']} {folder}"}
            for each in entries
            if each["file"].endswith("heat_mpi/main.cu")
        ]
        if words := sys.argv[3:]:
            chosen = [entry for entry in chosen if any(word in entry["file"] for word in words)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            passed = list(pool.map(compile_one, enumerate(chosen)))
    print(f"{sum(passed)} of {len(chosen)} files compile")
    sys.exit(not (chosen and all(passed)))


if __name__ == "__main__":
    main()
