"""Expressions, stencils and whole programs, as the same text for twinarray and its rivals."""

import importlib
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import programs
from timing import measure, publish, require

# The array modules are optional, so their types are not known here.
Array: TypeAlias = Any
Work: TypeAlias = Callable[..., Array]

ON_CPU = all(row.startswith("fusion_on_cpu/") for row in sys.argv[1:])
SIDE = 8192

# The package that was built with twin_bench comes before an installed one.
sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
require("twinarray", *([] if ON_CPU else ["cupy", "torch"]))
numpy, twinarray, ours = map(importlib.import_module, ("numpy", "twinarray", "twinarray.numpy"))


def chain(xp: ModuleType, a: Array, b: Array, c: Array) -> Array:
    return (a * b + c) * (a - b) / 2


def jacobi(xp: ModuleType, u: Array, v: Array) -> Array:
    v[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return v


def jacobi_3d(xp: ModuleType, u: Array, v: Array) -> Array:
    i = slice(1, -1)
    sides = u[:-2, i, i] + u[2:, i, i] + u[i, :-2, i] + u[i, 2:, i] + u[i, i, :-2] + u[i, i, 2:]
    v[i, i, i] = 0.125 * sides + 0.25 * u[i, i, i]
    return v


def hundred(step: Work, xp: ModuleType, u: Array, v: Array) -> Array:
    """Each step has the same result, so any number of runs can be checked."""
    for _ in range(100):
        step(xp, u, v)
    return v


def softmax(xp: ModuleType, a: Array) -> Array:
    e = xp.exp(a - a.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def where(xp: ModuleType, a: Array, b: Array) -> Array:
    return xp.where(a > 0.5, a, b)


#: The work, and the number, shape and type of its operands.
CASES: dict[str, tuple[Work, int, tuple[int, ...], str]] = {
    "chain": (chain, 3, (SIDE, SIDE), "float32"),
    "chain_compiled": (chain, 3, (SIDE, SIDE), "float32"),
    "jacobi": (jacobi, 2, (SIDE, SIDE), "float32"),
    "jacobi_small": (partial(hundred, jacobi), 2, (700, 700), "float64"),
    "jacobi_3d": (partial(hundred, jacobi_3d), 2, (70, 70, 70), "float64"),
    "softmax": (softmax, 1, (SIDE, SIDE), "float32"),
    "where": (where, 2, (SIDE, SIDE), "float32"),
}


def is_close(expected: Array, found: Array, room: float = 1e-5) -> bool:
    host = found.get() if hasattr(found, "get") else found.cpu() if hasattr(found, "cpu") else found
    return bool(numpy.allclose(numpy.asarray(host), expected, room, 1e-3 * room))


def finished(run: Callable[[], Array], wait: Callable[[], None]) -> Array:
    result = run()
    wait()
    return result


def wait_for_ours() -> None:
    """Unlike CUDA's own calls, this starts the deferred results."""
    twinarray.current_place().synchronize()


def time_case(row: str, name: str) -> None:
    work, count, shape, dtype = CASES[name]
    random = numpy.random.default_rng(1)
    operands = [random.random(shape, dtype) for _ in range(count)]
    check = partial(is_close, work(numpy, *(each.copy() for each in operands)))

    def time(who: str, run: Work, convert: Work, wait: Callable[[], None]) -> None:
        own = partial(run, *map(convert, operands))
        measure(f"{row}: {who}", partial(finished, own, wait), check, 5 if ON_CPU else 15)

    at = twinarray.current_place()
    time("twinarray", partial(work, ours), partial(twinarray.asarray, place=at), wait_for_ours)
    if ON_CPU:
        time("NumPy", partial(work, numpy), numpy.copy, lambda: None)
        return
    cupy, torch = map(importlib.import_module, ("cupy", "torch"))
    wait = cupy.cuda.runtime.deviceSynchronize
    time("CuPy", partial(work, cupy), cupy.asarray, wait)
    if work is chain:
        fused = cupy.fuse(kernel_name="chain")(lambda a, b, c: chain(cupy, a, b, c))
        time("cupy.fuse", fused, cupy.asarray, wait)
    if work in (chain, jacobi):
        compiled = partial(torch.compile(work), torch)
        time("torch.compile", compiled, lambda each: torch.from_numpy(each).cuda(), wait)


def time_program(row: str, name: str, size: int) -> None:
    """NumPy has one run at a large size, as that takes it seconds."""
    cupy = importlib.import_module("cupy")
    theirs, own = (partial(programs.load(name, each), size) for each in ("cupy", "twinarray.numpy"))
    expected = [cupy.asnumpy(each) for each in theirs()]

    def check(results: tuple[Array, ...]) -> bool:
        return all(is_close(*pair, room=1e-3) for pair in zip(expected, results, strict=True))

    measure(f"{row}: twinarray", partial(finished, own, wait_for_ours), check)
    measure(f"{row}: CuPy", partial(finished, theirs, cupy.cuda.runtime.deviceSynchronize), check)
    on_host = partial(programs.load(name, "numpy"), size)
    if "small" in row:
        measure(f"{row}: NumPy", on_host, check)
        return
    before = time.perf_counter()
    results = on_host()
    publish(f"{row}: NumPy", [time.perf_counter() - before], check(results))


def main() -> None:
    """A case that fails does not stop the others. twin_bench names it, as it lacks timings."""
    if ON_CPU:
        twinarray.set_thread_count(1)
    with twinarray.use("cpu" if ON_CPU else "cuda"):
        for row in sys.argv[1:]:
            family, case = row.split("/")
            if family == "programs":
                for name, sizes in (programs.LOOPS if "loops" in case else programs.SIZES).items():
                    time_program(f"{row}/{name}", name, sizes["large" in case])
                continue
            try:
                time_case(row, case)
            except Exception:
                traceback.print_exc()


if __name__ == "__main__":
    main()
