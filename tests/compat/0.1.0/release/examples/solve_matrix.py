"""Solves a x = b for the matrix in a file, with a b that makes every x one, and checks the answer.

python solve_matrix.py matrix.mtx
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import twinarray


def solve_file(path: Path) -> bool:
    a = twinarray.load(path)
    a.label = "matrix"
    if a.ndim != 2 or a.shape[0] != a.shape[1] or a.size == 0:
        raise twinarray.ShapeError(f"{path} has shape {a.shape}, which is no square matrix")
    a = a.astype(np.result_type(a.dtype, np.float64), copy=False)

    b = a @ twinarray.ones(len(a))  # The matrix goes to the device once, here.
    factors = twinarray.lu(a)
    x = factors.solve(b)
    residual = twinarray.norm(a @ x - b) / (twinarray.norm(a) * twinarray.norm(x))

    rcond = factors.rcond()
    print(f"{len(a)} x {len(a)} {a.dtype} on {twinarray.current_place()}")
    print(f"relative residual {residual:.2e}")
    print(f"largest error     {abs(x - 1).max():.2e}")
    print(f"1 / condition     {rcond:.2e}")
    twinarray.print_report()
    epsilon = np.finfo(a.dtype).eps
    return bool(float(residual) < len(a) * epsilon and rcond > epsilon)


def main() -> None:
    parser = argparse.ArgumentParser(description="Solves a Matrix Market or .npy file.")
    parser.add_argument("matrix", type=Path)
    try:
        if not solve_file(parser.parse_args().matrix):
            sys.exit("the answer cannot be trusted: the matrix is singular to working precision")
    except (twinarray.Error, OSError) as error:
        sys.exit(str(error))
    print("solved")


if __name__ == "__main__":
    main()
