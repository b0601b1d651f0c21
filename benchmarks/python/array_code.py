"""Indexing and a k-means step in twinarray, CuPy and PyTorch, on the rows that the arguments name.

PyTorch makes the data and the reference results, on the GPU. Every run ends with a wait.
"""

import importlib
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from timing import measure, require

# The array modules are optional, so their types are not known here.
Array: TypeAlias = Any
Step: TypeAlias = tuple[Array, Array]

# The package that was built with twin_bench comes before an installed one.
sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
require("twinarray", "cupy", "torch")
np, cp, torch, twinarray = map(importlib.import_module, ("numpy", "cupy", "torch", "twinarray"))

TABLE, PICKS, ROWS, SIDE = 1 << 26, 1 << 24, 1 << 20, 8192
POINTS, DIMENSIONS, CLUSTERS = 10**6, 32, 64
REPEATS = 15

gpu = twinarray.Device.cuda()
torch.manual_seed(1)
torch.set_default_device("cuda")
torch.set_float32_matmul_precision("highest")  # No TF32, which the other two do not use.


def to_twinarray(tensor: Array) -> Array:
    """A copy in twinarray's own memory on the GPU."""
    array = twinarray.zeros(tuple(tensor.shape), str(tensor.dtype).removeprefix("torch."))
    with array.overwrite(gpu) as scope:
        torch.from_dlpack(scope).copy_(tensor)
        torch.cuda.synchronize()
    return array


def to_cupy(tensor: Array) -> Array:
    return cp.from_dlpack(tensor.clone())


def to_torch(array: Array) -> Array:
    if not isinstance(array, twinarray.Array):
        return torch.from_dlpack(array)
    with array.read(gpu) as scope:
        tensor = torch.from_dlpack(scope).clone()
        torch.cuda.synchronize()
    return tensor


def compare(
    name: str,
    run: Callable[..., Any],
    operands: list[Array],
    check: Callable[[Any], bool],
) -> None:
    """Times `run(*operands)` until the GPU has finished."""

    def finished() -> object:
        result = run(*operands)
        if isinstance(operands[0], twinarray.Array):
            gpu.synchronize()  # It starts the deferred results.
        cp.cuda.runtime.deviceSynchronize()
        return result

    torch.cuda.synchronize()
    measure(name, finished, check, REPEATS)


def beside_cupy(
    row: str,
    ours: Callable[..., Array],
    theirs: Callable[..., Array],
    tensors: list[Array],
    check: Callable[[Array], bool],
    check_theirs: Callable[[Array], bool] | None = None,
) -> None:
    """Each library works on copies of its own. The checks take tensors."""
    operands = [to_twinarray(tensor) for tensor in tensors]
    compare(f"{row}: twinarray", ours, operands, lambda a: check(to_torch(a)))
    operands = [to_cupy(tensor) for tensor in tensors]
    compare(f"{row}: CuPy", theirs, operands, lambda a: (check_theirs or check)(to_torch(a)))


def in_place(change: Callable[..., None], **options: str) -> Callable[..., Array]:
    """The same function, but it returns the array that it changed."""

    def run(array: Array, *operands: Array) -> Array:
        change(array, *operands, **options)
        return array

    return run


def gather_from(row: str, table: Array, picks: int, axis: int | None) -> None:
    """CuPy's indices always wrap."""
    indices = torch.randint(len(table), (picks,))
    beside_cupy(
        row,
        partial(twinarray.take, axis=axis, mode="wrap"),
        partial(cp.take, axis=axis),
        [table, indices],
        partial(torch.equal, table[indices]),
    )


def gather(row: str) -> None:
    gather_from(row, torch.rand(TABLE), PICKS, None)


def gather_rows(row: str) -> None:
    gather_from(row, torch.rand(ROWS, TABLE // ROWS), ROWS, 0)


def scatter(row: str) -> None:
    table, indices, values = torch.rand(TABLE), torch.randperm(TABLE)[:PICKS], torch.rand(PICKS)
    beside_cupy(
        row,
        in_place(twinarray.put, mode="wrap"),
        in_place(cp.put, mode="wrap"),
        [table, indices, values],
        partial(torch.equal, table.index_copy(0, indices, values)),
    )


def scatter_repeats(row: str) -> None:
    """Each value is its own position, which shows the one that stayed. CuPy may keep any."""
    table, indices = torch.full((TABLE,), -1.0), torch.randint(TABLE, (PICKS,))
    values = torch.arange(PICKS).float()
    last = table.scatter_reduce(0, indices, values, "amax")

    def kept_any(found: Array) -> bool:
        same_places = torch.equal(found < 0, last < 0)
        return bool(same_places and torch.equal(indices[found[indices].long()], indices))

    beside_cupy(
        row,
        in_place(twinarray.put, mode="wrap"),
        in_place(cp.put, mode="wrap"),
        [table, indices, values],
        partial(torch.equal, last),
        kept_any,
    )


def add_at(row: str) -> None:
    """The values are whole numbers, so that their sums are exact in any order."""
    table, indices = torch.zeros(TABLE), torch.randint(TABLE, (PICKS,))
    values = torch.randint(1, 100, (PICKS,)).float()
    beside_cupy(
        row,
        in_place(twinarray.add_at, mode="wrap"),
        in_place(cp.add.at),
        [table, indices, values],
        partial(torch.equal, table.index_add(0, indices, values * (1 + REPEATS))),
    )


def points(row: str) -> None:
    """Each run reads other points, so that none is on the host already."""
    repeats = 101
    table = torch.rand(SIDE, SIDE)
    places = torch.randint(SIDE, (1 + repeats, 2, 200))
    expected = table[places[-1, 0], places[-1, 1]].cpu().numpy()

    def time_reads(name: str, array: Array, to_host: Callable[[Array], Array]) -> None:
        lists = iter(places.tolist())

        def run() -> Array:
            rows, columns = next(lists)
            return to_host(array[rows, columns])

        measure(f"{row}: {name}", run, partial(np.array_equal, expected), repeats)

    time_reads("twinarray", to_twinarray(table), lambda a: a.numpy())
    time_reads("CuPy", to_cupy(table), lambda a: a.get())


def nearest(x: Array, centres: Array) -> Array:
    """The number of each point's nearest centre. PyTorch takes NumPy's keywords too."""
    lengths = (x * x).sum(axis=1, keepdims=True)
    return (lengths - 2 * (x @ centres.T) + (centres * centres).sum(axis=1)).argmin(axis=1)


def step_by_adding(xp: ModuleType, add: Callable[..., None], x: Array, centres: Array) -> Step:
    labels = nearest(x, centres)
    sums = xp.zeros(centres.shape, "float32")
    add(sums, labels, x)
    counts = xp.bincount(labels, minlength=CLUSTERS)
    return labels, sums / counts[:, None].astype("float32")


def step_by_product(xp: ModuleType, x: Array, centres: Array) -> Step:
    labels = nearest(x, centres)
    members = (labels[:, None] == xp.arange(CLUSTERS)).astype("float32")
    return labels, (members.T @ x) / members.sum(axis=0)[:, None]


def torch_step_by_adding(x: Array, centres: Array) -> Step:
    labels = nearest(x, centres)
    sums = torch.zeros_like(centres).index_add_(0, labels, x)
    return labels, sums / torch.bincount(labels, minlength=CLUSTERS)[:, None]


def torch_step_by_product(x: Array, centres: Array) -> Step:
    labels = nearest(x, centres)
    members = (labels[:, None] == torch.arange(CLUSTERS)).float()
    return labels, (members.T @ x) / members.sum(axis=0)[:, None]


def k_means(row: str) -> None:
    """The centres are some of the points, so no cluster is empty."""
    x = torch.randn(POINTS, DIMENSIONS)
    centres = x[:CLUSTERS].clone()
    distances = torch.cdist(x.double(), centres.double())

    def is_right(step: Step) -> bool:
        """Rounding may decide between two centres that are as near."""
        labels, moved = map(to_torch, step)
        if labels.shape != (POINTS,) or labels.min() < 0 or labels.max() >= CLUSTERS:
            return False
        excess = distances.gather(1, labels[:, None])[:, 0] - distances.amin(1)
        means = torch.stack([x[labels == i].double().mean(0) for i in range(CLUSTERS)])
        return bool(excess.max() < 1e-4 and (moved - means).abs().max() < 1e-4)

    def time_step(name: str, step: Callable[..., Step], convert: Callable[[Array], Array]) -> None:
        compare(f"{row}: {name}", step, [convert(x), convert(centres)], is_right)

    add_rows = partial(twinarray.add_at, axis=0, mode="wrap")
    time_step("PyTorch, index_add_", torch_step_by_adding, torch.clone)
    time_step("PyTorch, one-hot product", torch_step_by_product, torch.clone)
    time_step("twinarray", partial(step_by_adding, twinarray, add_rows), to_twinarray)
    time_step("twinarray, one-hot product", partial(step_by_product, twinarray), to_twinarray)
    time_step("CuPy", partial(step_by_adding, cp, cp.add.at), to_cupy)
    time_step("CuPy, one-hot product", partial(step_by_product, cp), to_cupy)


def main() -> None:
    """A row that fails does not stop the others. twin_bench names it, as it lacks timings."""
    works = (gather, gather_rows, scatter, scatter_repeats, add_at, points, k_means)
    by_name = {work.__name__: work for work in works}
    for row in sys.argv[1:]:
        try:
            by_name[row.rpartition("/")[2]](row)
        except Exception:
            traceback.print_exc()


if __name__ == "__main__":
    main()
