"""LU with partial pivoting and a solve, by loops over rows."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    i, j = np.indices((n, n))
    a = np.sin(i * i + 3.0 * j * i + j) + n / 4 * np.eye(n)[::-1]
    x = a.sum(axis=1)
    for k in range(n - 1):
        pivot = k + int(np.argmax(np.abs(a[k:, k])))
        a[[k, pivot]] = a[[pivot, k]]
        x[[k, pivot]] = x[[pivot, k]]
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
        x[k + 1 :] -= a[k + 1 :, k] * x[k]
    for k in reversed(range(n)):
        x[k] = (x[k] - a[k, k + 1 :] @ x[k + 1 :]) / a[k, k]
    return np.triu(a), x
