"""A plate with one hot edge, by Jacobi steps of a five-point stencil."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    u = np.zeros((n, n))
    u[0] = np.sin(np.linspace(0, np.pi, n))
    for _ in range(40):
        before = u.copy()
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    flux = np.hypot(*np.gradient(u, 1 / n))
    return u, np.abs(u - before).max(), flux.mean(axis=1)
