"""Uses each public name of 0.1.0's package, with every argument that has a keyword given by it.

It writes files in its working directory.
"""

import copy
import ctypes
import io
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import twinarray as ta

SIM = ta.Device.sim(ordinal=1)
VALUES = np.array([[0.25, 1.75], [3.0, 0.5]])


def raises(error: type[Exception], call: Callable[[], object]) -> bool:
    try:
        call()
    except error:
        return True
    return False


def same(found: Any, wanted: Any) -> bool:
    return np.shape(found) == np.shape(wanted) and np.allclose(np.asarray(found), wanted)


def use_places() -> None:
    assert ta.Device(name="sim:1") == SIM and (SIM.kind, SIM.ordinal) == ("sim", 1)
    assert SIM.description and ta.host.device == ta.Device.cpu() and ta.host == ta.Host()
    stream = ta.Stream(device=SIM)
    stream.synchronize()
    assert stream.native == 0 and stream.name.startswith("sim:1") and isinstance(SIM, ta.Place)
    assert raises(TypeError, stream.__cuda_stream__)
    place: ta.PlaceLike = stream
    with ta.use(place=place):
        assert ta.current_place() == stream
    assert ta.current_place() == ta.default_device()
    if ta.Device.cuda_count() == 0:
        assert raises(ta.DeviceError, lambda: ta.Device.cuda(ordinal=0))
        assert raises(ta.DeviceError, lambda: ta.Stream.borrow(stream=0))


def use_settings() -> None:
    ta.set_thread_count(count=2)
    ta.set_pinned_memory_limit(nbytes=1 << 26)
    ta.set_memory_budget(device="sim:2", nbytes=1 << 20)
    assert (ta.thread_count(), ta.pinned_memory_limit()) == (2, 1 << 26)
    assert (ta.memory_budget(device="sim:2"), ta.memory_in_use(device="sim:2")) == (1 << 20, 0)
    assert raises(ta.OutOfMemoryError, lambda: ta.zeros(1 << 20).read("sim:2"))
    ta.trim_caches()
    assert ta.pinned_memory_in_use() >= 0 and not ta.is_checking() and ta.finish_checks() == 0
    ta.sim.seed(value=7)
    ta.sim.fail_call(device="sim:3", n=1, sticky=True)
    assert raises(ta.Error, lambda: ta.Stream("sim:3").synchronize())
    assert ta.__version__.count(".") == 2


def use_arrays() -> None:
    a = ta.asarray(values=VALUES, dtype="f4", order="F", place=SIM, copy=True)
    assert isinstance(a, ta.Array) and a.writable and not a.as_read_only().writable
    assert (a.shape, a.dtype, a.ndim, a.size, a.nbytes) == ((2, 2), np.dtype("float32"), 2, 4, 16)
    assert same(ta.zeros(shape=2, dtype="i4", order="C"), [0, 0])
    assert same(ta.ones(shape=2, dtype="i4", order="C", place=SIM), [1, 1])
    assert same(ta.full(shape=2, fill_value=3, dtype="i4", order="C", place=SIM), [3, 3])
    assert same(a.T.numpy(), VALUES.T) and a.copy(order="C").tolist() == VALUES.tolist()
    assert same(a.reshape(4, order="F", copy=False), VALUES.ravel("F"))
    assert same(a.astype(dtype="i8", copy=True, place=SIM), [[0, 1], [3, 0]])
    assert same(a.__array__(dtype="f8", copy=True), VALUES)
    assert same(copy.copy(a), VALUES) and same(copy.deepcopy(a), VALUES)
    assert len(a) == 2 and 3 in a and same(list(a), VALUES) and same(next(reversed(a)), VALUES[1])
    a.fill(value=2, place=SIM)
    a[0, 1] = 5
    assert a[0, 1] == 5 and a[1:, 1:].item() == 2 and "5" in str(a) and "float32" in repr(a)
    one = ta.asarray(1)
    assert (bool(one), int(one), float(one), complex(one), round(one)) == (True, 1, 1, 1, 1)
    assert operator.index(one) == 1 and f"{one:02d}" == "01"


def use_state() -> None:
    a, before = ta.asarray([1.0, 2.0]), ta.stats()
    assert a.status(place=SIM) == ta.Status.uninitialized
    a[:1].prefetch(place=SIM)
    assert a.status(SIM) == ta.Status.partial
    a.force_copy_to(place=SIM)
    assert a.status(SIM) == ta.Status.synchronized
    moved = ta.stats() - before
    assert (
        moved
        == a.stats()
        == ta.TransferStats(
            bytes_to_device=24,
            bytes_to_host=0,
            bytes_between_devices=0,
            transfers=moved.transfers,
            host_waits=moved.host_waits,
        )
    )
    assert (moved.bytes_to_device, moved.bytes_to_host, moved.bytes_between_devices) == (24, 0, 0)

    with a.overwrite(place=ta.host) as view:
        view[:] = 3, 4
    assert a.status(SIM) == ta.Status.unsynchronized
    with a.read_write(place=SIM) as scope:
        assert isinstance(scope, ta.DeviceScope) and scope.place == SIM and scope.address != 0
        assert (scope.shape, scope.dtype, scope.strides) == ((2,), np.dtype("float64"), (8,))
        assert raises(AttributeError, lambda: scope.__cuda_array_interface__)
        assert raises(ta.AccessError, lambda: a.release(SIM))
    reading: ta.Scope = a.read(place=ta.host)
    assert isinstance(reading, ta.HostScope) and reading.is_open and same(reading, [3, 4])
    reading.close()
    a.release(place=SIM)
    assert a.status(SIM) == "uninitialized"


def use_sharing() -> None:
    memory = np.zeros(2)
    a = ta.from_dlpack(tensor=memory, copy=False)
    a.fill(7, SIM)
    a.detach(place=ta.host)
    assert same(memory, [7, 7]) and a.__dlpack_device__() == (1, 0)
    assert "dltensor" in repr(
        a.__dlpack__(stream=None, max_version=(1, 0), dl_device=(1, 0), copy=True)
    )
    with a.read("cpu") as scope:
        assert same(np.from_dlpack(scope), [7, 7])
    handle: ta.Handle = ta.to_handle(array=a)
    assert same(ta.from_handle(handle=handle), [7, 7])
    assert ctypes.CDLL(str(ta.library_path())).twin_set_label(handle, b"shared") == 0
    assert a.label == "shared" and (ta.include_path() / "twin/twin.h").is_file()


def use_operators() -> None:
    x, y = np.array([[7, 2], [5, 3]]), np.array([[1, 2], [3, 1]])
    arithmetic = "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"
    for name in *arithmetic, "and", "or", "xor", "lshift", "rshift":
        left = x.astype(float) if name == "truediv" else x
        plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
        wanted, a = plain(left, y), ta.asarray(left)
        assert same(plain(a, y), wanted) and same(plain(left.tolist(), ta.asarray(y)), wanted)
        assert in_place(a, y) is a and same(a, wanted)
    a = ta.asarray(x)
    for compare in operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne:
        assert same(compare(a, y), compare(x, y))
    assert same(-a, -x) and same(+a, x) and same(abs(-a), x) and same(~a, ~x)
    assert same(divmod(a, 2), divmod(x, 2)) and same(divmod(9, a), divmod(9, x))
    assert isinstance(np.add(a, 1), ta.Array)


def use_functions() -> None:
    a, b, z, out = ta.asarray(VALUES), VALUES.T, ta.asarray([3 - 4j]), ta.zeros((2, 2))
    assert same(ta.add(a, b, out=out, place=SIM), np.add(VALUES, b))
    assert same(ta.subtract(a, b, out=out, place=SIM), np.subtract(VALUES, b))
    assert same(ta.multiply(a, b, out=out, place=SIM), np.multiply(VALUES, b))
    assert same(ta.divide(a, b, out=out, place=SIM), np.divide(VALUES, b))
    assert same(ta.minimum(a, b, out=out, place=SIM), np.minimum(VALUES, b))
    assert same(ta.maximum(a, b, out=out, place=SIM), np.maximum(VALUES, b))
    assert same(ta.pow(a, b, out=out, place=SIM), np.power(VALUES, b))
    assert same(ta.dot(a, b, out=out, place=SIM), np.dot(VALUES, b))
    assert same(ta.negate(a, out=out, place=SIM), np.negative(VALUES))
    assert same(ta.sqrt(a, out=out, place=SIM), np.sqrt(VALUES))
    assert same(ta.exp(a, out=out, place=SIM), np.exp(VALUES))
    assert same(ta.log(a, out=out, place=SIM), np.log(VALUES))
    assert same(ta.sin(a, out=out, place=SIM), np.sin(VALUES))
    assert same(ta.cos(a, out=out, place=SIM), np.cos(VALUES))
    assert same(ta.tan(a, out=out, place=SIM), np.tan(VALUES))
    assert same(ta.tanh(a, out=out, place=SIM), np.tanh(VALUES))
    assert same(ta.floor(a, out=out, place=SIM), np.floor(VALUES))
    assert same(ta.ceil(a, out=out, place=SIM), np.ceil(VALUES))
    assert same(ta.round(a, out=out, place=SIM), np.round(VALUES))
    assert same(ta.abs(-a, out=out, place=SIM), VALUES) and same(out, VALUES)
    assert same(ta.conj(z, out=None, place=SIM), [3 + 4j]) and same(z.conj(), [3 + 4j])
    assert same(ta.real(z, place=SIM), [3]) and same(ta.imag(z, place=SIM), [-4])
    assert same(z.real, [3]) and same(z.imag, [-4]) and same(ta.transpose(a, place=SIM), b)
    assert raises(ta.ShapeError, lambda: a + ta.zeros(3))


def use_reductions() -> None:
    a, v = ta.asarray(VALUES), ta.asarray([2.0, -6.0, 3.0])
    assert same(ta.sum(a, axis=None, place=SIM), VALUES.sum())
    assert same(a.sum(axis=0), VALUES.sum(0))
    assert same(ta.mean(a, axis=None, place=SIM), VALUES.mean())
    assert same(a.mean(axis=0), VALUES.mean(0))
    assert same(ta.min(a, axis=None, place=SIM), VALUES.min())
    assert same(a.min(axis=0), VALUES.min(0))
    assert same(ta.max(a, axis=None, place=SIM), VALUES.max())
    assert same(a.max(axis=0), VALUES.max(0))
    assert same(ta.argmin(a, axis=None, place=SIM), VALUES.argmin())
    assert same(a.argmin(axis=0), VALUES.argmin(0))
    assert same(ta.argmax(a, axis=None, place=SIM), VALUES.argmax())
    assert same(a.argmax(axis=0), VALUES.argmax(0))
    assert same(ta.cumsum(a, axis=None, place=SIM), VALUES.cumsum())
    assert same(a.cumsum(axis=0), VALUES.cumsum(0))
    assert same((a > 1).all(axis=0), [False, False]) and same((a > 2).any(axis=0), [True, False])
    assert same(ta.sort(v, axis=0, place=SIM), [-6, 2, 3]) and same(ta.norm(v, place=SIM), 7)
    assert same(ta.abs_sum(v, place=SIM), 11) and same(ta.abs_argmax(v, place=SIM), 1)
    assert same(ta.vdot(v, v, place=SIM), 49)


def use_solves() -> None:
    a, b, inverse = [[0.0, 2.0], [4.0, 0.0]], [2.0, 8.0], [[0, 0.25], [0.5, 0]]
    assert same(ta.solve(a, b, place=SIM), [2, 1]) and same(ta.inverse(a, place=SIM), inverse)
    factors: ta.LUFactors = ta.lu(a, place=SIM)
    assert same(factors.solve(b, place=SIM), [2, 1]) and same(factors.inverse(place=SIM), inverse)
    assert same(factors.rcond(place=SIM), 0.5)
    assert same(factors.log_determinant(place=SIM), (-1, np.log(8)))
    assert raises(ta.SingularMatrixError, lambda: ta.lu(np.zeros((2, 2))))


def use_files_and_report() -> None:
    ta.save(path="python.mtx", a=VALUES, coordinate=True)
    a = ta.load(path="python.mtx", dtype="f4", order="F", allow_rounding=True, limit=64)
    assert same(a, VALUES) and raises(ta.FormatError, lambda: ta.load("python.mtx", limit=8))
    ta.reset_report()
    ta.time_transfers(on=True)
    a.prefetch(SIM)
    text = io.StringIO()
    ta.print_report(file=text, format="text")
    ta.save_report(path="python.txt")
    assert "names.py" in text.getvalue() and "names.py" in Path("python.txt").read_text()


if __name__ == "__main__":
    use_places()
    use_settings()
    use_arrays()
    use_state()
    use_sharing()
    use_operators()
    use_functions()
    use_reductions()
    use_solves()
    use_files_and_report()
