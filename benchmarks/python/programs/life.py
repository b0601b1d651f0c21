"""Conway's game of life on a torus."""

from typing import Any

import numpy as np


def run(n: int) -> tuple[Any, ...]:
    row, column = np.ogrid[:n, :n]
    board = ((row * row + 7 * column * row + column) % 11 < 4).astype(np.uint8)
    population = []
    for _ in range(20):
        rows = board + np.roll(board, 1, 0) + np.roll(board, -1, 0)
        near = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1) - board
        board = np.where((near == 3) | ((near == 2) & (board == 1)), 1, 0).astype(np.uint8)
        population.append(board.sum())
    return board, np.array(population)
