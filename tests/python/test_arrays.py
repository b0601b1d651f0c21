"""Making arrays, their elements and state, files, and errors."""

import collections
import copy
import io
import json
import pickle
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest
from strategies import assert_same

import twinarray
from twinarray import TransferStats, host


def test_asarray_copies_and_keeps_numpys_types(device):
    values = np.arange(4.0)
    a = twinarray.asarray(values)
    values[0] = 9
    assert a.tolist() == [0, 1, 2, 3]
    assert twinarray.asarray(a) is a
    assert_same(twinarray.asarray([[1, 2], [3, 4]]), np.array([[1, 2], [3, 4]]))
    assert_same(twinarray.asarray(a, "int32"), np.arange(4, dtype="int32"))
    assert_same(twinarray.asarray(np.arange(3, dtype=">i4")), np.arange(3, dtype="<i4"))
    assert_same(twinarray.full((2, 1), fill_value=1.5), np.full((2, 1), fill_value=1.5))
    assert_same(twinarray.ones(2, dtype=None), np.ones(2, dtype=None))
    packed = np.array([(1, 2.5), (3, 4.5)], "i1, f8")["f1"]
    assert twinarray.asarray(packed, place=device).tolist() == [2.5, 4.5]
    twinarray.asarray(a, copy=True)[0] = 5
    assert a[0] == 0


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda a: twinarray.asarray(["x"]), TypeError, "booleans or numbers"),
        (lambda a: twinarray.asarray([None]), TypeError, "object"),
        (lambda a: twinarray.zeros(2, "i1, f8"), TypeError, "booleans or numbers"),
        (lambda a: twinarray.asarray([[1], [2, 3]]), ValueError, "inhomogeneous"),
        (lambda a: twinarray.asarray([1], copy=False), ValueError, "copy"),
        (lambda a: twinarray.asarray(a, "f4", copy=False), ValueError, "copied"),
        (lambda a: twinarray.zeros(-1), twinarray.ShapeError, "negative"),
        (lambda a: twinarray.zeros((1,) * 9), twinarray.ShapeError, "rank 9"),
        (lambda a: twinarray.zeros((2**40, 2**40)), twinarray.ShapeError, "overflows"),
        (lambda a: twinarray.zeros(2**70), twinarray.ShapeError, "address"),
        (lambda a: twinarray.zeros(2.5), TypeError, "float"),
        (lambda a: twinarray.zeros(2, order="K"), ValueError, "order"),
        (lambda a: twinarray.Array([1]), TypeError, "asarray"),
        (lambda a: twinarray._core.ArrayBase.__new__(twinarray.Array)[0], TypeError, "not made"),
        (lambda a: twinarray.Device("tpu"), twinarray.DeviceError, "names no device"),
        (lambda a: twinarray.Device.cuda(99), twinarray.DeviceError, "cuda:99"),
        (lambda a: a.read(3), TypeError, "a place is"),
        (lambda a: a[2, 0], IndexError, "index 2 is out of bounds for axis 0 with size 2"),
        (lambda a: a[0, -4], IndexError, "axis 1"),
        (lambda a: a[0, 2**70], IndexError, "out of bounds"),
        (lambda a: a[0, 0, 0], IndexError, "too many"),
        (lambda a: a[0.0], IndexError, "float"),
        (lambda a: a[..., ...], IndexError, "ellipsis"),
        (lambda a: a[::0], ValueError, "zero"),
        (lambda a: a[(None,) * 7], twinarray.ShapeError, "rank 9 is more than the most, 8"),
        (lambda a: a.__setitem__((0, 0), 2**40), OverflowError, "int32"),
        (lambda a: a.__setitem__(0, float("nan")), ValueError, "NaN"),
        (lambda a: a.__setitem__((0, 0), 1j), TypeError, "complex"),
        (lambda a: a.__setitem__(0, [1, 2]), twinarray.ShapeError, "broadcast"),
        (lambda a: a.fill([1, 2, 3]), twinarray.ShapeError, "one value"),
        (lambda a: twinarray.full((2, 3), a), twinarray.ShapeError, "one value"),
        (lambda a: a.__iadd__("x"), TypeError, "add"),
        (lambda a: a.__delitem__(0), ValueError, "delete"),
        (lambda a: a.T.reshape(6, copy=False), twinarray.ShapeError, "without a copy"),
        (lambda a: a + a.T, twinarray.ShapeError, "2 x 3.*3 x 2"),
        (lambda a: a + "x", TypeError, "unsupported operand"),
        (lambda a: a @ a, twinarray.ShapeError, "inner extents"),
        (lambda a: a.__iadd__(0.5), TypeError, "Cannot cast"),
        (lambda a: a ** (a - 3), ValueError, "negative integer powers"),
        (lambda a: bool(a), ValueError, "ambiguous"),
        (lambda a: len(a.sum()), TypeError, "0-d"),
        (lambda a: np.asarray(a, copy=False), ValueError, "scope"),
        (lambda a: np.asarray(a).fill(1), ValueError, "read-only"),
        (lambda a: twinarray.solve([[1, 2], [2, 4]], a), np.linalg.LinAlgError, "singular"),
        (lambda a: twinarray.lu(a[:, :2]).solve([1j, 1]), TypeError, "complex"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(work, error, words):
    with twinarray.use("sim") as device:
        a = twinarray.asarray([[1, 2, 3], [4, 5, 6]], "int32", place=device)
        with pytest.raises(error, match=words):
            work(a)
        assert a.tolist() == [[1, 2, 3], [4, 5, 6]]


WRITES = [
    lambda a: a.__setitem__(0, 1),
    lambda a: a.__setitem__(slice(2), 1),
    lambda a: a[::-1].__setitem__(slice(2), [1, 2]),
    lambda a: a.T.__setitem__([0, 1], 1),
    lambda a: a.reshape(2, 2).__setitem__(..., twinarray.ones(2)),
    lambda a: a.__setitem__(..., twinarray.ones(4)),
    lambda a: a.__iadd__(1),
    lambda a: a.__ifloordiv__(1),
    lambda a: a.fill(1),
    lambda a: a.read_write(host),
    lambda a: a.overwrite(),
    lambda a: np.add.at(a, 0, 1),
    lambda a: twinarray.dot(np.eye(4), np.ones(4), out=a),
]


def test_nothing_writes_through_a_read_only_array(device):
    a = twinarray.zeros(4).as_read_only()
    for write in WRITES:
        with pytest.raises(twinarray.AccessError, match="read-only"):
            write(a)
    assert a.tolist() == [0] * 4
    assert a.copy().writable
    assert not pickle.loads(pickle.dumps(a)).writable


def test_a_ufunc_that_fails_on_the_host_changes_nothing(device):
    a = twinarray.asarray([[2, 3], [4, 5]], "int16")
    with pytest.raises(ValueError, match="negative"):
        a **= [2, -1]
    assert np.add(a, 1, out=a, where=a > 3) is a
    assert a.tolist() == [[2, 3], [5, 6]]


class Tagged(np.ndarray):
    """A subclass, whose own reflected operators give new objects."""


@pytest.mark.parametrize(
    "other", [np.ma.array([1, 2]), np.array([1, 2]).view(Tagged), collections.deque([1, 2])]
)
def test_an_in_place_operator_writes_whatever_the_operand(device, other):
    a = twinarray.asarray([10, 20, 30], place=device)
    tail = view = a[1:]
    tail += other
    assert tail is view
    assert a.tolist() == [10, 21, 32]


@pytest.mark.parametrize("other", [collections.deque([0.5, 2]), Fraction(1, 2), None, "x"])
def test_equality_is_elementwise_whatever_the_operand(device, other):
    values = np.array([0.5, 1])
    a = twinarray.asarray(values, place=device)
    assert_same(a == other, values == other)
    assert_same(other != a, other != values)


def test_an_operand_may_ask_to_compare_for_itself(device):
    assert (twinarray.full(3, 0.1).sum() == pytest.approx(0.3)) is True


def test_assigning_numpys_view_of_the_same_memory(device):
    values = np.arange(8)
    a = twinarray.from_dlpack(values)
    a[::2] = values[:4]
    assert a.tolist() == [0, 1, 1, 3, 2, 5, 3, 7]


def test_elements_move_alone(gpu):
    a = twinarray.full(10**6, 7, "int64", place=gpu)
    a[7] = 1
    assert a.stats() == TransferStats()
    assert a.sum().item() == 7 * 10**6 - 6
    assert a[-1] == 7
    moved = a.stats()
    assert (moved.bytes_to_device, moved.bytes_to_host) == (8, 8)


def test_an_element_takes_no_python_frame():
    a = twinarray.zeros((2, 2), "float32")
    a[0, 0] = value = np.float64(1.5)
    row, calls = np.int8(-1), []
    sys.setprofile(lambda frame, event, _: calls.append(frame) if event == "call" else None)
    a[row, 0] = value
    a[0, 1] = a[1, 0] + 1
    sys.setprofile(None)
    assert calls == []
    assert a.tolist() == [[1.5, 2.5], [1.5, 0]]


def test_status_follows_prefetch_force_copy_and_release(gpu):
    a = twinarray.asarray(np.arange(1.0, 11))
    assert (a.status(host), a.status()) == ("synchronized", twinarray.Status.uninitialized)
    a[:5].prefetch()
    assert a.status(gpu) == "partial"
    a.force_copy_to(gpu)
    before = twinarray.stats()
    a.force_copy_to(host)
    assert (twinarray.stats() - before).bytes_to_host == 80
    a *= 2
    assert a.status("host") == "unsynchronized"
    a.release(gpu)
    assert (a.status(host), a.status(gpu), a[9]) == ("synchronized", "uninitialized", 20)


def test_maths_stays_on_the_device(gpu):
    a = twinarray.asarray(np.eye(8) * 3 + 1, place=gpu)
    counts = twinarray.ones(8, "int32")
    before = twinarray.stats()
    b = np.sqrt(a @ a + counts) / 2 - a[:, :1]
    b[0] = b[1] * counts.sum()
    b[2, 2] = twinarray.norm(b)
    total = twinarray.sort(b.T, axis=None).cumsum().mean()
    moved = twinarray.stats() - before
    assert (moved.bytes_to_host, moved.bytes_to_device) == (0, 0)
    assert total.status(host) == "uninitialized"


def test_numpy_reads_again_for_nothing_unless_it_is_large(gpu):
    small, large = twinarray.ones(1000), twinarray.ones(5 << 20)
    small.numpy().fill(5)
    assert small.numpy().sum() == 1000
    assert small.stats().bytes_to_host == 8000
    assert large.numpy().sum() == 5 << 20
    assert large.status(host) == "uninitialized"


def test_a_reduction_method_takes_a_place(gpu):
    total = twinarray.asarray([1, 2]).sum(place="sim:1")
    assert (total.status("sim:1"), total.status(gpu)) == ("synchronized", "uninitialized")
    assert total.item() == 3


def test_sums_of_int32_widen(device):
    a = twinarray.full(4, 2**30, "int32")
    assert (a.sum().item(), a.cumsum()[-1], twinarray.abs_sum(-a).item()) == (2**32,) * 3


def test_repr_fetches_only_what_it_shows_and_never_raises(gpu):
    a = twinarray.ones((1000, 1000), "float32")
    a.label = "grid"
    text = repr(a)
    assert text.startswith("Array([[1., 1., 1., ..., 1., 1., 1.],\n")
    assert text.endswith(
        f"shape=(1000, 1000), dtype=float32, label='grid'; host uninitialized, {gpu} synchronized)"
    )
    assert a.stats().bytes_to_host == 36 * 4
    with a.read_write(twinarray.Stream()):
        assert "open since" in repr(a)


def test_pickles_and_copies_stand_alone(device):
    a = twinarray.asarray([[1, 2], [3, 4]], order="F", place=device)
    a.label = "naïve"
    others = [pickle.loads(pickle.dumps(a)), copy.copy(a), copy.deepcopy(a)]
    a[0] = 0
    assert [other.tolist() for other in others] == [[[1, 2], [3, 4]]] * 3
    assert others[0].label == "naïve"
    assert others[0].numpy().flags.f_contiguous
    assert others[1].numpy().flags.f_contiguous
    assert a.copy().reshape(4, copy=False).tolist() == [0, 0, 3, 4]
    assert pickle.loads(pickle.dumps([host, device])) == [host, device]


def test_a_0d_array_acts_as_a_number(device):
    three = twinarray.asarray([1, 2]).sum()
    assert (int(three), float(three), complex(three), "abcd"[three]) == (3, 3.0, 3 + 0j, "d")
    assert f"{three} {three / 2:.2f}" == "3 1.50"
    assert three > 2
    assert (round(three / 2), round(three / 8, 1)) == (2, 0.4)


def test_iteration_gives_rows_and_then_elements(device):
    a = twinarray.asarray([[1, 2], [3, 4]], place=device)
    assert [list(row) for row in reversed(a)] == [[3, 4], [1, 2]]
    assert (3 in a, 5 in a) == (True, False)


def test_use_sets_the_place_of_one_thread():
    outer = twinarray.current_place()
    stream = twinarray.Stream("sim:1")
    seen = []
    with twinarray.use(stream):
        with twinarray.use(host):
            assert twinarray.current_place() is host
        assert twinarray.current_place() == stream != stream.device == twinarray.Device.sim(1)
        assert (twinarray.ones(2) + 1).status("sim:1") == "synchronized"
        thread = threading.Thread(target=lambda: seen.append(twinarray.current_place()))
        thread.start()
        thread.join()
    assert seen == [twinarray.default_device()]
    assert twinarray.current_place() == outer


def test_device_failures_are_exceptions():
    device = twinarray.Device.sim(7)
    twinarray.set_memory_budget(device, 1 << 20)
    with pytest.raises(MemoryError, match="sim:7"):
        twinarray.ones(1 << 20, place=device)
    a = twinarray.ones(4, place=device)
    twinarray.sim.fail_call(device, 1, sticky=True)
    with pytest.raises(twinarray.DeviceError):
        a[0]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float32", "complex128"])
def test_files_agree_with_numpy(device, tmp_path, dtype):
    values = np.arange(24).reshape(2, 3, 4).astype(dtype)
    twinarray.save(tmp_path / "ours.npy", twinarray.asarray(values, place=device)[:, ::-1].T)
    np.testing.assert_array_equal(np.load(tmp_path / "ours.npy"), values[:, ::-1].T, strict=True)
    np.save(tmp_path / "theirs.npy", values.T)
    assert_same(twinarray.load(tmp_path / "theirs.npy"), values.T)
    twinarray.save(str(tmp_path / "a.mtx.gz"), values[1], coordinate=True)
    assert_same(twinarray.load(tmp_path / "a.mtx.gz", dtype, "F"), values[1])


def test_loading_converts_only_what_it_is_allowed_to(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.array([0.1], "float16"))
    assert_same(twinarray.load(path), np.array([0.1], "float16"))
    np.save(path, [0.1])
    with pytest.raises(twinarray.FormatError, match=r"a\.npy"):
        twinarray.load(path, "float32")
    assert twinarray.load(path, "float32", allow_rounding=True)[0] == np.float32(0.1)
    with pytest.raises(twinarray.FormatError, match="limit"):
        twinarray.load(path, limit=4)
    with pytest.raises(FileNotFoundError):
        twinarray.load(tmp_path / "absent.mtx")
    (odd := tmp_path / "\udcff.mtx").write_bytes(b"\xfe nonsense")
    with pytest.raises(twinarray.FormatError, match=r"\\xff\.mtx"):
        twinarray.load(odd)


def test_the_report_names_python_lines(gpu, tmp_path):
    twinarray.reset_report()
    a = twinarray.asarray(np.ones(1000))
    line = sys._getframe().f_lineno
    total = np.sum(a)
    assert total[()] == 1000
    twinarray.print_report(text := io.StringIO())
    rows = text.getvalue().splitlines()
    assert any(f"test_arrays.py:{line + 1} " in row and "7.8" in row for row in rows), rows
    assert any(f"test_arrays.py:{line + 2} " in row for row in rows), rows
    twinarray.save_report(tmp_path / "report.json")
    assert __file__ in json.dumps(json.loads((tmp_path / "report.json").read_text()))
