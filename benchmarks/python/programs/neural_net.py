"""A perceptron of two layers learns three spirals, by gradient descent."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    classes, hidden = 3, 64
    labels = np.arange(n) % classes
    radius = np.linspace(0, 1, n, dtype=np.float32)
    angle = 4 * radius + labels.astype(np.float32) * 2.1
    x = np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=1)
    w1 = np.sin(np.arange(2 * hidden, dtype=np.float32) * 1.7).reshape(2, hidden)
    w2 = np.cos(np.arange(hidden * classes, dtype=np.float32)).reshape(hidden, classes) / 8
    bias = np.zeros(hidden, np.float32)
    losses = []
    for _ in range(20):
        inner = np.tanh(x @ w1 + bias)
        scores = inner.dot(w2)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        error = odds / odds.sum(axis=1, keepdims=True)
        losses.append(-np.log(error[np.arange(n), labels]).mean())
        error[np.arange(n), labels] -= 1
        error /= n
        back = error @ w2.T * (1 - inner**2)
        w2 -= 0.2 * inner.T @ error
        w1 -= 0.2 * x.T @ back
        bias -= 0.2 * back.sum(axis=0)
    return np.array(losses), w1, w2
