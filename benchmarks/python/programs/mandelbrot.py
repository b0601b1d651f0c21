"""The escape times of the Mandelbrot set, with a mask in a loop."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    x, y = np.meshgrid(np.linspace(-2, 0.6, n), np.linspace(-1.2, 1.2, n))
    c = x + 1j * y
    z = np.zeros_like(c)
    times = np.zeros(c.shape, dtype=int)
    for step in range(25):
        inside = np.abs(z) < 2
        times[inside] = step
        z[inside] = z[inside] ** 2 + c[inside]
    return times, np.bincount(times.ravel())
