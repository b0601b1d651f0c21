"""The check of the layers accepts what is allowed, and names each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / ".ci" / "check_layers.py"
HEADERS = {
    "src/base/text.hpp": "",
    "src/device/cuda/context.hpp": "",
    "src/device/hip/context.hpp": "",
    "src/memory/pool.hpp": "",
    "include/twin/array.hpp": "",
}


def check(files: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, content in (HEADERS | files).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(content)
        return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_lower_layers_and_cuda_in_its_folder_are_accepted(self) -> None:
        files = {
            "src/device/a.cpp": '#include "base/text.hpp"\n// <<<grid, block>>>',
            "src/device/cuda/b.cu": "#include <cuda_runtime.h>\n__global__ void f();",
            "include/twin/launch.hpp": "#include <cuda_runtime.h>\n#include <vector>",
            "cli/main.cpp": "#include <twin/array.hpp>",
        }
        self.assertEqual(check(files).returncode, 0)

    def test_a_platform_is_named_in_its_folders_the_list_comments_and_messages(self) -> None:
        files = {
            "src/ops/sort/hip/a.cpp": '#include "device/hip/context.hpp"\nvoid sort_on_hip();',
            "src/device/platforms.cpp": "auto all = {&cuda_platform(), &hip_platform()};",
            "src/memory/a.cpp": 'f("no cuda"); // hip\n/* cuda\n hip */ cudaArray* ownership;',
            "cli/main.cpp": "auto gpu = twin::device::cuda();",
        }
        self.assertEqual(check(files).stderr, "")

    def test_faults_are_named(self) -> None:
        for name, content, message in [
            ("src/base/a.cpp", '#include "memory/pool.hpp"', "base may not use memory"),
            ("src/base/a.cpp", '#include "../memory/pool.hpp"', "base may not use memory"),
            ("src/memory/a.cpp", "#include <cuda_runtime.h>", "CUDA outside"),
            ("src/memory/a.cu", "", "CUDA outside"),
            ("include/twin/a.hpp", "__global__ void f();", "CUDA outside"),
            ("include/twin/a.hpp", "#include <fmt/core.h>", "public header includes"),
            ("include/twin/a.hpp", '#include "base/text.hpp"', "public header includes"),
            ("cli/main.cpp", '#include "base/text.hpp"', "not a public header"),
            ("src/memory/a.cpp", "kind == device_kind::cuda", "platform cuda is named"),
            ("src/ops/a.cpp", "f('\"', call.is_on_hip(), '\"');", "platform hip is named"),
            ("src/device/a.cpp", '#include "device/hip/context.hpp"', "platform hip is named"),
            ("src/device/hip/a.cpp", "/*\n*/ cuda::check();", ":2: the platform cuda is named"),
            ("src/extra/a.cpp", "", "in no layer"),
        ]:
            with self.subTest(name=name, content=content):
                outcome = check({name: content})
                self.assertEqual(outcome.returncode, 1)
                self.assertIn(name, outcome.stderr)
                self.assertIn(message, outcome.stderr)
