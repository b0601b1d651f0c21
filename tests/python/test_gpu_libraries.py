"""CuPy, PyTorch, JAX and Numba on a real GPU. A stall makes a missing wait give a wrong value."""

import gc
import os
import threading
import time

import numpy as np
import pytest

import twinarray
from twinarray import AccessError, host

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

N = 1 << 20
STALL_CYCLES = 200_000_000

KERNELS = """
extern "C" __global__ void stall(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {}
}
extern "C" __global__ void add(int* x, int value) {
  x[blockIdx.x * blockDim.x + threadIdx.x] += value;
}
"""


@pytest.fixture
def cp(cuda):
    return pytest.importorskip("cupy", minversion="14")


@pytest.fixture
def torch(cuda):
    torch = pytest.importorskip("torch")
    torch.ones(N, dtype=torch.int32, device="cuda").add_(1).mul_(2).sum().item()
    torch.cuda._sleep(1)
    return torch


class Kernels:
    def __init__(self, cp):
        self.cp = cp
        self.module = cp.RawModule(code=KERNELS)
        # The first use of a kernel waits for the whole device, which would hide a missing wait.
        self.stall(cp.cuda.Stream.null, 1)
        self.add(x := cp.zeros(N, "int32"), 1)
        x.sum().get()
        warm = twinarray.full(N, 6, "int32")
        warm += 1
        assert warm.sum().item() == warm.numpy().sum()

    def stall(self, stream, cycles=STALL_CYCLES):
        if isinstance(stream, twinarray.Stream):
            stream = self.cp.cuda.Stream.from_external(stream)
        self.module.get_function("stall")((1,), (1,), (np.int64(cycles),), stream=stream)

    def add(self, x, value):
        self.module.get_function("add")((N // 256,), (256,), (x, np.int32(value)))


@pytest.fixture
def kernels(cp):
    return Kernels(cp)


def stalled_sixes(kernels):
    stream = twinarray.Stream()
    a = twinarray.full(N, 1, "int32", place=stream)
    stream.synchronize()
    kernels.stall(stream)
    a.fill(6, stream)
    return a, stream


class OnStream:
    """Asks a producer for its tensor on one stream, whatever the consumer would say."""

    def __init__(self, producer, stream):
        self.__dlpack_device__ = producer.__dlpack_device__
        self.__dlpack__ = lambda **options: producer.__dlpack__(**options | {"stream": stream})


@pytest.mark.parametrize("through", ["array", "scope"])
@pytest.mark.parametrize("number", [None, 1, 2, "its own", -1])
def test_a_consumer_on_any_stream_is_ordered_after_a_stalled_fill(cp, kernels, number, through):
    own = cp.cuda.Stream(non_blocking=True)
    streams = {2: cp.cuda.Stream.ptds, "its own": own, -1: own}
    with streams.get(number, cp.cuda.Stream.null):
        cp.zeros(N, "int32").sum().get()
        a, producer = stalled_sixes(kernels)
        before = twinarray.stats()
        source = a if through == "array" else a.read(producer)
        x = cp.from_dlpack(OnStream(source, own.ptr if number == "its own" else number))
        assert not cp.cuda.Stream.from_external(producer).done
        # With -1 the consumer asks for no order, which shows that this test can fail.
        assert int(x.sum()) == (N if number == -1 else 6_291_456)
    assert twinarray.stats() == before
    producer.synchronize()


def test_the_stream_0_is_refused(cuda):
    with pytest.raises(ValueError, match="forbids"):
        twinarray.zeros(1).__dlpack__(stream=0)


@pytest.mark.parametrize("way", ["array", "scope", "other stream's scope", "interface"])
def test_a_cupy_kernel_on_a_side_stream_changes_an_array(cp, kernels, way):
    a, producer = stalled_sixes(kernels)
    side = cp.cuda.Stream(non_blocking=True)
    if way == "array":
        with side:
            x = cp.from_dlpack(a)
            kernels.stall(side)
            kernels.add(x, 1)
        with pytest.raises(AccessError, match="open since"):
            a[0]
        del side  # The export keeps the stream.
        gc.collect()
        del x
    else:
        with side, a.read_write(producer if way == "other stream's scope" else side) as scope:
            x = cp.asarray(scope) if way == "interface" else cp.from_dlpack(scope)
            assert x.data.ptr == scope.address
            kernels.stall(side)
            kernels.add(x, 1)
    with a.read(host) as view:
        assert (view == 7).all()


@pytest.mark.parametrize("way", ["array", "scope", "default stream's scope", "interface"])
def test_a_pytorch_operation_on_a_side_stream_changes_an_array(torch, way):
    a = twinarray.asarray(np.arange(N, dtype="int32").reshape(1024, -1))
    a[0, 0] = 50
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        scope = None
        if way != "array":
            scope = a.T.read_write(None if way == "default stream's scope" else side)
        if way == "interface":
            x = torch.as_tensor(scope, device="cuda")
        else:
            x = torch.from_dlpack(scope or a.T)
        torch.cuda._sleep(STALL_CYCLES)
        x.mul_(2)
        if scope:
            assert x.data_ptr() == scope.address
            scope.close()
        else:
            del x
    assert not side.query()
    expected = 2 * np.arange(N).reshape(1024, -1)
    expected[0, 0] = 100
    np.testing.assert_array_equal(a, expected)


def test_pytorch_is_refused_negative_strides(torch):
    a = twinarray.asarray([1, 2, 3])
    with pytest.raises(BufferError, match="negative"):
        torch.from_dlpack(a[::-1])
    with a[::-1].read() as scope, pytest.raises(BufferError, match="negative"):
        torch.from_dlpack(scope)
    assert torch.from_dlpack(a[::-1].copy()).tolist() == [3, 2, 1]


def test_a_tensor_outlives_its_scope_and_its_array(cp, torch):
    a = twinarray.full(N, 17, "int32")
    with a.read() as scope:
        tensors = [cp.from_dlpack(scope), cp.asarray(scope), torch.from_dlpack(scope)]
        assert scope.__cuda_array_interface__ == {
            "version": 3,
            "shape": (N,),
            "typestr": "<i4",
            "strides": None,
            "data": (scope.address, True),
            "stream": 1,
        }
    del a, scope
    while tensors:
        twinarray.trim_caches()
        other = twinarray.full(N, 34, "int32")
        assert int(tensors.pop(1 % len(tensors)).sum()) == 17 * N
        assert other[0] == 34


@pytest.mark.parametrize("way", ["dlpack", "interface", "copy"])
def test_an_import_from_cupy_follows_its_stream(cp, kernels, way):
    class Described:
        def __init__(self, x):
            self.x, self.__cuda_array_interface__ = x, x.__cuda_array_interface__

    with cp.cuda.Stream(non_blocking=True) as side:
        x = cp.zeros(N, "int32")
        kernels.stall(side)
        kernels.add(x, 3)
        if way == "dlpack":
            a = twinarray.from_dlpack(x[::-1])
        else:
            a = twinarray.asarray(Described(x), copy=None if way == "copy" else False)
    assert a.sum().item() == 3 * N
    a[0] = 4
    a += 1
    del a
    assert int(x.sum()) == (3 * N if way == "copy" else 4 * N + 1)


def test_an_import_from_pytorch_keeps_its_tensor(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.ones((N // 4, 4), dtype=torch.int32, device="cuda")
        torch.cuda._sleep(STALL_CYCLES)
        a = twinarray.from_dlpack(x.mul_(2)[:, 1:3])
        with pytest.raises(AccessError, match="already part"):
            twinarray.from_dlpack(x)
        used = torch.cuda.memory_allocated()
        del x
    assert torch.cuda.memory_allocated() == used
    assert a.numpy().sum() == N
    del a
    assert torch.cuda.memory_allocated() == used - 4 * N

    assert twinarray.from_dlpack(torch.ones(3).pin_memory()).sum().item() == 3
    spread = torch.arange(2, device="cuda").expand(2, 2)
    assert twinarray.from_dlpack(spread).tolist() == [[0, 1], [0, 1]]
    with pytest.raises(BufferError, match="type code"):
        twinarray.from_dlpack(torch.zeros(2, dtype=torch.complex32))


def test_jax_reads_a_scope_and_lends_its_arrays(kernels):
    jnp = pytest.importorskip("jax.numpy")
    assert int(jnp.ones(N, "int32").sum()) == N
    a, producer = stalled_sixes(kernels)
    with a.read(producer) as scope:
        x = jnp.from_dlpack(scope)
        assert int(x.sum()) == 6_291_456
        assert x.unsafe_buffer_pointer() == scope.address
    b = twinarray.from_dlpack(x + 1)
    assert b.sum().item() == 7 * N
    assert not b.writable


def test_a_numba_kernel_changes_an_array(kernels, monkeypatch):
    # Some releases of numba-cuda still look for this name, which NumPy 2.5 removed.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    numba = pytest.importorskip("numba.cuda")

    @numba.jit
    def double(x):
        x[numba.grid(1)] *= 2

    side = numba.stream()
    double[N // 256, 256, side](twinarray.zeros(N, "int32").read_write(side))
    a, _ = stalled_sixes(kernels)
    with a.read_write(side) as scope:
        double[N // 256, 256, side](scope)
    assert (a.numpy() == 12).all()
    assert twinarray.asarray(numba.to_device(np.arange(3)), copy=False).tolist() == [0, 1, 2]


@pytest.mark.parametrize("wait", [lambda a: a[0], lambda a: a.numpy(), lambda a: a.read(host)])
def test_python_runs_while_another_thread_waits_for_the_gpu(kernels, wait):
    a, producer = stalled_sixes(kernels)
    thread = threading.Thread(target=wait, args=(a,))
    thread.start()
    time.sleep(0.01)
    assert not kernels.cp.cuda.Stream.from_external(producer).done
    thread.join()


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_pytorchs_lazy_signs_arrive(torch, where):
    conjugate = torch.tensor([1 + 2j, 3 + 4j], device=where).conj()
    for take in (twinarray.asarray, twinarray.from_dlpack):
        assert take(conjugate.imag).tolist() == [-2, -4]
        assert take(conjugate).tolist() == [1 - 2j, 3 - 4j]
    with pytest.raises(BufferError, match="neg or conj"):
        twinarray.from_dlpack(conjugate.imag, copy=False)


@pytest.mark.parametrize("through", ["array", "scope"])
def test_a_consumer_that_names_no_stream_sees_the_upload(cp, kernels, through):
    class Unordered:
        def __init__(self, source):
            self.source, self.__dlpack_device__ = source, source.__dlpack_device__

        def __dlpack__(self, max_version=None, **others):
            return self.source.__dlpack__(stream=-1, max_version=max_version)

    a, side = twinarray.zeros(N, "int32"), cp.cuda.Stream(non_blocking=True)
    a.pin()
    for value in range(1, 4):
        with a.overwrite(host) as h:
            h[:] = value
        kernels.stall(cp.cuda.Stream.null)  # It stands for a slow upload.
        source = a if through == "array" else a.read()
        with side:
            assert cp.from_dlpack(Unordered(source))[-1].get() == value
        del source
