"""Files, pickles and a report that 0.1.0 wrote: stored.py check|write FOLDER"""

import io
import json
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

import twinarray as ta

VALUES = {
    "float64": [[0.1, 0, -2.5], [1e300, 5e-324, 0]],
    "int64": [[1, 0, -2], [2**62 + 1, 5, 0]],
    "complex128": [[1 + 2j, 0, -0.1j], [3, 4, 0]],
}
FORMS = (".npy", ".npy.gz", "_f.npy", ".mtx", ".mtx.gz", "_sparse.mtx")
PROTOCOLS = (2, 5)

# The parts of a report that the program decides, rather than the clock or the wording.
EXACT_KEYS = {"version", "array", "kind", "basis", "bytes_to_device", "bytes_to_host"}


def pickled_objects() -> list[Any]:
    labelled = ta.asarray(VALUES["float64"], order="F")
    labelled.label = "labelled"
    arrays = [ta.asarray([0, 1, 1], code) for code in "?bhilBHILefdFD"]
    arrays += [
        labelled,
        labelled.as_read_only(),
        labelled[::-1, 1],
        ta.asarray(3),
        ta.zeros((0, 2)),
    ]
    places = [ta.host, ta.Device.cpu(), ta.Device.sim(1)]
    return [*arrays, *places, *ta.Status, ta.TransferStats(1, 2, 3, 4, 5), ta.ShapeError("text")]


def contents(value: Any) -> Any:
    if isinstance(value, ta.Array):
        return value.dtype, value.shape, value.tolist(), value.label, value.writable
    return type(value), value.args if isinstance(value, Exception) else value


def report() -> str:
    """Of an array that bounces between two lines, so that there is a finding."""
    ta.reset_report()
    ta.time_transfers()
    a = ta.asarray(np.ones(1024))
    a.label = "bouncing"
    for _ in range(4):
        a.read_write("sim").close()
        a.read_write(ta.host).close()
    text = io.StringIO()
    ta.print_report(text, "json")
    return text.getvalue()


def includes(new: Any, old: Any, key: str = "") -> bool:
    """Whether a reader of the old report finds all that it knows in the new."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(k in new and includes(new[k], old[k], k) for k in old)
    if isinstance(old, list):
        return isinstance(new, list) and all(any(includes(n, o) for n in new) for o in old)
    if key in EXACT_KEYS:
        return bool(new == old)
    return old is None or isinstance(new, str if isinstance(old, str) else int | float)


def write(folder: Path) -> None:
    for dtype, values in VALUES.items():
        for form in FORMS:
            array = ta.asarray(values, dtype, "F" if form == "_f.npy" else "C")
            ta.save(folder / (dtype + form), array, coordinate=form == "_sparse.mtx")
    for protocol in PROTOCOLS:
        (folder / f"{protocol}.pickle").write_bytes(pickle.dumps(pickled_objects(), protocol))
    (folder / "report.json").write_text(report())


def check(folder: Path) -> None:
    for dtype, values in VALUES.items():
        for form in FORMS:
            array = ta.load(folder / (dtype + form))
            assert (array.dtype.name, array.tolist()) == (dtype, values), dtype + form
    for protocol in PROTOCOLS:
        loaded = pickle.loads((folder / f"{protocol}.pickle").read_bytes())
        for found, wanted in zip(loaded, pickled_objects(), strict=True):
            assert contents(found) == contents(wanted), wanted
    old, new = json.loads((folder / "report.json").read_text()), json.loads(report())
    for key in old:
        assert includes(new.get(key), old[key], key), f"the report's {key} have changed"


if __name__ == "__main__":
    {"check": check, "write": write}[sys.argv[1]](Path(sys.argv[2]))
