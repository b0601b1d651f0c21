"""`repr` and `str`, which fetch only the elements that they show."""

from __future__ import annotations

import itertools
import sys

import numpy as np

from . import _core, _creation
from ._base import Array
from ._errors import Error


def values_text(array: Array, separator: str = " ", prefix: str = "") -> str:
    options = np.get_printoptions()
    edge = options["edgeitems"]
    if array.size <= options["threshold"]:
        values, threshold = _creation.copy_to_numpy(array), sys.maxsize
    else:
        # NumPy prints only the ends of a long dimension, so one element stands for its middle.
        values, threshold = np.zeros([min(n, 2 * edge + 1) for n in array.shape], array.dtype), 0
        ends = [slice(edge), slice(-edge, None)] if edge else []
        for corner in itertools.product(
            *(ends if n > 2 * edge else [slice(None)] for n in array.shape)
        ):
            values[corner] = _creation.copy_to_numpy(array[corner])
    return np.array2string(values, separator=separator, prefix=prefix, threshold=threshold)


def describe(array: Array) -> str:
    prefix = "Array("
    statuses = ", ".join(f"{place} {status}" for place, status in _core.statuses(array).items())
    try:
        values = values_text(array, ", ", prefix)
    except Error as cause:  # A debugger shows arrays at any moment, as under a writing scope.
        values = f"<{cause}>"
    facts = [f"shape={array.shape}", f"dtype={array.dtype}"]
    if array.label:
        facts.append(f"label={array.label!r}")
    if not array.writable:
        facts.append("read-only")
    text = f"{', '.join(facts)}; {statuses})"
    fits = "\n" not in values and len(prefix + values + text) < np.get_printoptions()["linewidth"]
    return prefix + values + (", " if fits else ",\n" + " " * len(prefix)) + text
