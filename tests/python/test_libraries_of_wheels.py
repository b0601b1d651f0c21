"""With the system's libraries hidden, those that pip installs serve."""

import importlib.util
import subprocess
from pathlib import Path

import pytest

PROGRAM = """
    import sys, twinarray
    a = twinarray.asarray([[2.0, 1], [1, 3]])
    print(twinarray.solve(a @ a, twinarray.erf(a * 0) + [5, 10]).round(9).tolist())
    for name in sys.argv[1:]:
        print(*{line.split()[-1] for line in open("/proc/self/maps") if f"/lib{name}.so" in line})
"""


def loaded_without(python, tmp_path, hidden, device, names):
    source, audit = Path(__file__).with_name("hide_libraries.c"), tmp_path / "audit.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f'-DHIDDEN="{hidden}"', source, "-o", audit], check=True
    )
    ran = python(PROGRAM, *names, LD_AUDIT=str(audit), TWIN_DEVICE=device)
    assert ran.returncode == 0, ran.stderr
    result, *files = ran.stdout.splitlines()
    assert result == "[[1.0, 2.0], [0.0, 0.0]]"
    return files


def test_the_cpu_multiplies_with_no_system_blas(python, tmp_path):
    if not importlib.util.find_spec("scipy_openblas32"):
        pytest.skip("scipy-openblas32 is not installed")
    (file,) = loaded_without(python, tmp_path, "libopenblas", "cpu", ["scipy_openblas"])
    assert "/scipy_openblas32/" in file


def test_the_gpu_computes_with_no_toolkit(python, tmp_path, cuda):
    if not importlib.util.find_spec("nvidia"):
        pytest.skip("NVIDIA's wheels are not installed")
    files = loaded_without(
        python, tmp_path, "/usr/local/cuda", "cuda", ["cublas", "cusolver", "nvrtc"]
    )
    assert ["/nvidia/" in each for each in files] == [True] * 3
