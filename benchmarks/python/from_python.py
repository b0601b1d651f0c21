"""twinarray, CuPy and PyTorch on the rows that the arguments name. Every run ends with a wait."""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from timing import measure, publish, require

# The array modules are optional, so their types are not known here.
Array: TypeAlias = Any

# The package that was built with twin_bench comes before an installed one.
sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
require("twinarray", "cupy", "torch")
np, cp, cupyx, torch, twinarray = map(
    importlib.import_module, ("numpy", "cupy", "cupyx", "torch", "twinarray")
)

gpu = twinarray.Device.cuda()
random = np.random.default_rng(1)
values = random.random(128 << 20, "float32")


def finished(result: Array) -> Array:
    cp.cuda.runtime.deviceSynchronize()
    return result


def on_gpu(array: Array) -> Array:
    """What the GPU holds, as CuPy's array. For a twinarray that must take no transfer."""
    if not isinstance(array, twinarray.Array):
        return cp.from_dlpack(array)
    if array.status(gpu) != twinarray.Status.synchronized:
        return cp.zeros(array.shape)
    with array.read(gpu) as scope:
        return cp.from_dlpack(scope).copy()


def element_write(row: str) -> None:
    """A loop of 1,000 scattered writes, until the GPU holds them all."""
    places = random.choice(values.size, 1000, replace=False).tolist()

    def time_writes(name: str, array: Array, send: Callable[[], None] = lambda: None) -> None:
        seconds = []
        for round_ in range(10):
            value = 2.0 + round_
            before = time.perf_counter()
            for i in places:
                array[i] = value
            send()
            finished(None)
            seconds.append((time.perf_counter() - before) / len(places))
        held = on_gpu(array)
        is_right = (held[places] == value).all() and (held >= 2).sum() == len(places)
        publish(f"{row}: {name}", seconds[1:], is_right)

    ours = twinarray.asarray(values, place=gpu)
    time_writes("twinarray", ours, lambda: ours.prefetch(gpu))
    time_writes("CuPy", cp.asarray(values))
    time_writes("PyTorch", torch.from_numpy(values).cuda())


def time_small_calls(row: str, loop: Callable[[Array, Array, range], Array]) -> None:
    """`loop` makes one call for each of a range, on two vectors that the GPU holds."""
    calls, pair = range(2000), (values[:1024], values[1024:2048])
    expected = cp.asarray(loop(*pair, range(1)))
    contenders = {
        "twinarray": [twinarray.asarray(each, place=gpu) for each in pair],
        "CuPy": [cp.asarray(each) for each in pair],
        "PyTorch": [torch.from_numpy(each).cuda() for each in pair],
    }
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    results = {}
    for _ in range(22):
        for name, (a, b) in contenders.items():
            before = time.perf_counter()
            results[name] = finished(loop(a, b, calls))
            seconds[name].append((time.perf_counter() - before) / len(calls))
    for name, result in results.items():
        publish(f"{row}: {name}", seconds[name][1:], cp.array_equal(on_gpu(result), expected))


def small_sum(row: str) -> None:
    def loop(a: Array, b: Array, calls: range) -> Array:
        if isinstance(a, twinarray.Array):
            for _ in calls:
                y = a + b
                y.prefetch()  # A result that is dropped unread would never be computed.
            return y
        for _ in calls:
            y = a + b
        return y

    time_small_calls(row, loop)


def small_slice(row: str) -> None:
    def loop(a: Array, b: Array, calls: range) -> Array:
        for _ in calls:
            y = a[1:-1]
        return y

    time_small_calls(row, loop)


def from_numpy(row: str) -> None:
    """The pinned baselines start from values that are in pinned memory already."""
    expected = cp.asarray(values)
    pinned = torch.from_numpy(values).pin_memory()
    reused = cp.empty_like(expected)

    def cupy_pinned() -> Array:
        reused.set(pinned.numpy())
        return reused

    def through_host() -> Array:
        array = twinarray.asarray(values)
        array.prefetch(gpu)
        return array

    def time_upload(name: str, run: Callable[[], Array]) -> None:
        measure(
            f"{row}: {name}", lambda: finished(run()), lambda a: (on_gpu(a) == expected).all(), 5
        )

    time_upload("twinarray", lambda: twinarray.asarray(values, place=gpu))
    time_upload("CuPy", lambda: cp.asarray(values))
    time_upload("PyTorch", lambda: torch.from_numpy(values).cuda())
    time_upload("CuPy, pinned", cupy_pinned)
    time_upload("PyTorch, pinned", lambda: pinned.cuda(non_blocking=True))
    time_upload("twinarray, by way of a host copy", through_host)


def to_numpy(row: str) -> None:
    """The pinned baselines, and the host scope, write to the same memory each time."""
    ours = twinarray.asarray(values, place=gpu)
    x, t = cp.asarray(values), torch.from_numpy(values).cuda()
    pinned = cupyx.zeros_like_pinned(values)

    def host_scope() -> Array:
        ours.read_write(gpu).close()  # The host's copy goes stale.
        with ours.read(twinarray.host) as view:
            return view

    def time_download(name: str, run: Callable[[], Array]) -> None:
        measure(f"{row}: {name}", run, lambda result: np.array_equal(result, values), 5)

    time_download("twinarray", ours.numpy)
    time_download("CuPy", x.get)
    time_download("PyTorch", lambda: t.cpu().numpy())
    time_download("CuPy, pinned", lambda: x.get(out=pinned))
    pinned[...] = 0
    time_download("PyTorch, pinned", lambda: torch.from_numpy(pinned).copy_(t).numpy())
    time_download("twinarray, host scope", host_scope)


def main() -> None:
    for work in (element_write, small_sum, small_slice, from_numpy, to_numpy):
        if (row := f"python/{work.__name__}") in sys.argv[1:]:
            work(row)


if __name__ == "__main__":
    main()
