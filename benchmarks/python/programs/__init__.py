"""Ordinary NumPy programs, each of which runs on another library with only its import changed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

#: For each program, a size for a test and one that gives a GPU real work.
SIZES = {
    "factorisation": (24, 1000),
    "heat": (33, 2048),
    "k_means": (500, 500_000),
    "life": (40, 4096),
    "mandelbrot": (40, 1500),
    "monte_carlo": (40_000, 2_000_000),
    "n_body": (30, 1500),
    "neural_net": (90, 200_000),
    "regression": (400, 2_000_000),
    "shortest_paths": (30, 1000),
}


def load(name: str, module: str) -> Callable[[int], tuple[Any, ...]]:
    """The program's `run`, with `module` imported in NumPy's place."""
    file = Path(__file__).with_name(f"{name}.py")
    source = file.read_text().replace("import numpy as np", f"import {module} as np")
    names: dict[str, Any] = {"__name__": name}
    exec(compile(source, file, "exec"), names)
    run: Callable[[int], tuple[Any, ...]] = names["run"]
    return run
