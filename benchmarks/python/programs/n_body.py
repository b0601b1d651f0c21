"""Gravity among bodies on a spiral, by leapfrog steps over all pairs."""

from typing import Any

import numpy as np


def accelerations(position: Any, mass: Any) -> Any:
    apart = position[np.newaxis] - position[:, np.newaxis]
    weight = (np.sum(apart**2, axis=-1) + 0.01) ** -1.5
    np.fill_diagonal(weight, 0)
    return np.einsum("ijk,ij,j->ik", apart, weight, mass)


def run(n: int) -> tuple[Any, ...]:
    turn = np.arange(n) * 2.4
    radius = np.sqrt(np.linspace(0.1, 1, n))
    position = np.column_stack([radius * np.cos(turn), radius * np.sin(turn), np.sin(3 * turn) / 9])
    velocity = np.cross(position, [0, 0, 0.5])
    mass, step = np.full(n, 1 / n), 0.01
    for _ in range(10):
        velocity += step / 2 * accelerations(position, mass)
        position += step * velocity
        velocity += step / 2 * accelerations(position, mass)
    return position, 0.5 * mass @ np.linalg.norm(velocity, axis=1) ** 2
