"""Filters, as the same text for twinarray.ndimage, CuPy and SciPy. SciPy checks them all."""

import importlib
import itertools
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from timing import measure, require

# The array modules are optional, so their types are not known here.
Array: TypeAlias = Any
Work: TypeAlias = Callable[[ModuleType, Array, Array, Array], object]

ON_CPU = all(row.startswith("filters_on_cpu/") for row in sys.argv[1:])
SIDE = 2048 if ON_CPU else 8192

# The package that was built with twin_bench comes before an installed one.
sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
require("twinarray", "scipy", *([] if ON_CPU else ["cupy"]))
numpy, twinarray, ours, scipys = map(
    importlib.import_module, ("numpy", "twinarray", "twinarray.ndimage", "scipy.ndimage")
)

#: The work, and the side of its weights.
CASES: dict[str, tuple[Work, int]] = {
    "convolve_3": (lambda nd, a, weights, out: nd.convolve(a, weights, output=out), 3),
    "convolve_7": (lambda nd, a, weights, out: nd.convolve(a, weights, output=out), 7),
    "box": (lambda nd, a, _, out: nd.uniform_filter(a, 31, output=out), 1),
    "dilation": (lambda nd, a, _, out: nd.grey_dilation(a, size=31, output=out), 1),
    "gaussian": (lambda nd, a, _, out: nd.gaussian_filter(a, 3, output=out), 1),
}


#: SciPy takes seconds over a whole image, so it checks patches at the corners, edges and centre.
PATCH = 300
BANDS = [slice(first, first + PATCH) for first in (0, (SIDE - PATCH) // 2, SIDE - PATCH)]
PATCHES = list(itertools.product(BANDS, BANDS))

#: No window reaches further than this.
REACH = 15


@cache
def random_square(side: int) -> Array:
    return numpy.random.default_rng(1).random((side, side), "float32")


def filtered_patch(name: str, patch: tuple[slice, slice]) -> Array:
    work, side = CASES[name]
    around = tuple(slice(max(band.start - REACH, 0), band.stop + REACH) for band in patch)
    part = random_square(SIDE)[around]
    result = numpy.empty_like(part)
    work(scipys, part, random_square(side), result)
    top, left = (min(band.start, REACH) for band in patch)
    return result[top : top + PATCH, left : left + PATCH]


def time_case(row: str, case: str) -> None:
    name = case.removesuffix("_beside_a_copy")
    image, weights = random_square(SIDE), random_square(CASES[name][1])
    filtered = [filtered_patch(name, patch) for patch in PATCHES]

    def time(
        who: str,
        nd: ModuleType,
        convert: Callable[[Array], Array],
        wait: Callable[[], None],
        work: Work,
        expected: list[Array],
    ) -> None:
        a, w, out = map(convert, (image, weights, numpy.zeros(image.shape, image.dtype)))

        def run() -> None:
            work(nd, a, w, out)
            wait()

        def check(_: None) -> bool:
            parts = [out[patch] for patch in PATCHES]
            found = [numpy.asarray(p.get() if who in ("CuPy", "a copy") else p) for p in parts]
            return bool(numpy.allclose(found, expected, 1e-5, 0))

        measure(f"{row}: {who}", run, check, 5 if ON_CPU else 15)

    work, at = CASES[name][0], twinarray.current_place()
    time("twinarray", ours, partial(twinarray.asarray, place=at), at.synchronize, work, filtered)
    if ON_CPU:
        time("SciPy", scipys, numpy.copy, lambda: None, work, filtered)
        return
    cupy, cupys = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage"))
    wait = cupy.cuda.runtime.deviceSynchronize
    time("CuPy", cupys, cupy.asarray, wait, work, filtered)
    copied = [image[patch] for patch in PATCHES]
    time("a copy", cupy, cupy.asarray, wait, lambda xp, a, _, out: xp.copyto(out, a), copied)


def main() -> None:
    """A case that fails does not stop the others. twin_bench names it, as it lacks timings."""
    if ON_CPU:
        twinarray.set_thread_count(1)
    with twinarray.use("cpu" if ON_CPU else "cuda"):
        for row in sys.argv[1:]:
            try:
                time_case(row, row.split("/")[1])
            except Exception:
                traceback.print_exc()


if __name__ == "__main__":
    main()
