"""The price of an Asian option and the area of a disc, rounded past their noise."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    rng = np.random.default_rng(7)
    steps, rate, volatility = 12, 0.05, 0.2
    shocks = volatility / np.sqrt(steps) * rng.standard_normal((n, steps))
    paths = np.exp(np.cumsum((rate - volatility**2 / 2) / steps + shocks, axis=1))
    price = np.exp(-rate) * np.maximum(paths.mean(axis=1) - 1, 0).mean()
    x, y = rng.uniform(-1, 1, (2, n))
    area = 4 * np.count_nonzero(x * x + y * y < 1) / n
    return np.round(price, 2), np.round(np.median(paths[:, -1]), 1), np.round(area / np.pi, 1)
