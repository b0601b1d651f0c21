"""Floyd and Warshall's shortest paths, and the rank of each node by its distances."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    i, j = np.mgrid[:n, :n]
    distance = np.where((5 * i + j * j) % 7 == 1, 1.0 + i * j % 13, np.inf)
    distance[np.arange(n), (np.arange(n) + 1) % n] = 20
    np.fill_diagonal(distance, 0)
    for k in range(n):
        np.minimum(distance, np.add.outer(distance[:, k], distance[k]), out=distance)
    return distance, np.argsort(distance.sum(axis=1), kind="stable"), np.unique(distance)
