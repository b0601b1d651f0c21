"""Scopes, the views that outlive them, and DLPack on the host."""

import ctypes
import gc
import sys
import threading
import weakref

import numpy as np
import pytest

import twinarray
from twinarray import AccessError, host


def test_a_host_scope_is_the_arrays_own_memory(gpu):
    a = twinarray.full(1000, 7, "int64")
    with a[100:200].overwrite(host) as view:
        view[:] = 1
        a[100] = 1
    assert a.stats().transfers == 0
    assert a.sum().item() == 6400
    assert a.stats().bytes_to_device == 800
    with a.read(host) as first, a[::-1].read("host") as second:
        assert np.shares_memory(first, second)
        assert first.sum() == 6400


def test_a_view_cannot_be_written_in_a_read_or_after_its_scope(device):
    a = twinarray.ones(4)
    with a.read(host) as read:
        pass
    with a.read_write(host) as written:
        written[0] = 2
    with a.read(host) as open_read:
        for view in (read, written, open_read):
            with pytest.raises(ValueError, match="read-only"):
                view[0] = 3
            with pytest.raises(ValueError, match="WRITEABLE"):
                view.flags.writeable = True
    assert a[0] == 2


@pytest.mark.parametrize("size", [10, 1 << 20])
def test_a_view_outlives_its_array(device, size):
    a = twinarray.full(size, 17)
    with a.read(host) as view:
        part = view[1:]
    with pytest.raises(AccessError, match="delete the views"):
        a.release(host)
    del a, view
    twinarray.trim_caches()
    others = [twinarray.asarray(np.full(size, 34)) for _ in range(4)]
    assert (part == 17).all()
    assert others[0][0] == 34


def test_memory_goes_back_with_the_last_view(gpu):
    gc.collect()
    before = twinarray.memory_in_use(gpu)
    a = twinarray.ones(1 << 18)
    with a.read(host) as view:
        pass
    del a
    assert twinarray.memory_in_use(gpu) > before
    del view
    assert twinarray.memory_in_use(gpu) == before


def test_a_conflict_names_both_lines(device):
    a = twinarray.zeros((4, 4))
    a.label = "grid"
    line = sys._getframe().f_lineno
    with a[1].read(host), pytest.raises(AccessError) as caught:
        a += 1
    assert f"test_scopes.py:{line + 2} overlaps" in str(caught.value)
    assert f'"grid"[1:2, :], open since test_scopes.py:{line + 1}' in str(caught.value)


def test_a_scope_closes_on_error_on_request_and_when_dropped(device):
    a = twinarray.zeros((2, 3), "float32")
    with pytest.raises(KeyError), a.read_write():
        raise KeyError
    a.read_write()
    scope = a.T.read_write()
    assert (scope.place, scope.shape, scope.strides) == (device, (3, 2), (4, 12))
    scope.close()
    scope.close()
    with pytest.raises(AccessError, match="closed"):
        scope.address  # noqa: B018
    assert a[0, 0] == 0


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)])
def test_scopes_of_0d_and_empty_arrays(device, shape):
    a = twinarray.zeros(shape, "complex64")
    with a.overwrite(host) as view:
        assert (view.shape, view.dtype) == (shape, "complex64")
        view[...] = 2j
    with twinarray.use(host):
        np.testing.assert_array_equal(np.from_dlpack(a), np.full(shape, 2j, "c8"), strict=True)


def test_a_host_scope_serves_numpy_without_a_with_block(device):
    a = twinarray.ones(3)
    scope = a.read_write(host)
    np.asarray(scope)[...] *= 2
    scope.close()
    assert a.sum().item() == 6


def test_only_the_cpus_device_scope_serves_numpy():
    a = twinarray.zeros(3)
    with a.read_write("cpu") as scope:
        np.asarray(scope)[0] = 1
        np.from_dlpack(scope)[1] += 0
        assert not hasattr(scope, "__cuda_array_interface__")
    assert a[0] == 1
    with a.read("sim") as scope:
        with pytest.raises(TypeError, match="host scope"):
            np.asarray(scope)
        with pytest.raises(BufferError, match="sim:0"):
            np.from_dlpack(scope)


class Through:
    """Hides a producer's type, and with `legacy` acts as one from before DLPack 1."""

    def __init__(self, producer, legacy=False):
        self.producer, self.legacy = producer, legacy

    def __dlpack_device__(self):
        return self.producer.__dlpack_device__()

    def __dlpack__(self, stream=None, **options):
        if self.legacy and options:
            raise TypeError("unexpected keyword argument")
        return self.producer.__dlpack__(stream=stream, **options)


DTYPES = ["bool", "int8", "uint16", "int64", "float16", "float32", "complex64", "complex128"]


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("dtype", DTYPES)
def test_dlpack_carries_types_and_strides_both_ways(dtype, legacy):
    values = np.arange(24).reshape(4, 6).astype(dtype)[::-1, 1::2].T
    with twinarray.use("sim"):
        imported = twinarray.from_dlpack(Through(values, legacy))
        exported = np.from_dlpack(Through(imported, legacy))
    np.testing.assert_array_equal(exported, values, strict=True)
    assert exported.__array_interface__["data"][0] == values.__array_interface__["data"][0]


def test_an_export_is_a_scope_until_its_deleter_runs():
    with twinarray.use("sim"):
        a = twinarray.ones(4)
        exported = np.from_dlpack(a)
        exported[0] = 5
        with pytest.raises(AccessError, match=r"read_write\(host\).*test_scopes.py"):
            a.sum()
        del exported
        assert a.sum().item() == 8
        a.__dlpack__(max_version=(1, 0))  # Nobody takes this capsule.
        assert a.sum().item() == 8

        reading = np.from_dlpack(a.as_read_only())
        assert not reading.flags.writeable
        assert a.sum().item() == 8
        with pytest.raises(BufferError, match="read-only"):
            a.as_read_only().__dlpack__()
        del reading

        np.from_dlpack(a, copy=True)[:] = 0
        survivor = np.from_dlpack(a)
        del a
        assert survivor.tolist() == [5, 1, 1, 1]


def test_bad_requests_for_an_export_are_refused():
    a = twinarray.zeros(2)
    with pytest.raises(BufferError, match="device 10"):
        a.__dlpack__(dl_device=(10, 0))
    with pytest.raises(ValueError, match="stream"):
        a.__dlpack__(dl_device=(1, 0), stream=5)
    raw = twinarray.zeros(2, "V12")
    with pytest.raises(BufferError, match="dtype") as kept_traceback:
        raw.__dlpack__(dl_device=(1, 0))
    raw.prefetch("sim")
    assert kept_traceback.traceback


@pytest.mark.parametrize("wrap", [lambda values: values, Through])
def test_an_import_shares_memory_and_keeps_it_alive(device, wrap):
    values = np.arange(6.0)
    alive = weakref.ref(values)
    a = twinarray.from_dlpack(wrap(values))
    a *= 2
    with a.read(host):
        assert values[5] == 10
    part = a[3:]
    del values, a
    assert part.sum().item() == 24
    assert alive() is not None
    del part
    assert alive() is None


def test_an_import_is_written_back_at_detach_and_at_its_end(device):
    values = np.ones(4)
    a = twinarray.asarray(values[::2], copy=False)
    a += 1
    a.detach(host)
    a += 1
    assert (values.tolist(), a.tolist()) == ([2, 1, 2, 1], [3, 3])
    a = twinarray.from_dlpack(values)
    a *= 2
    del a
    assert values.tolist() == [4, 2, 4, 2]


def test_memory_is_imported_only_once():
    values = np.zeros((4, 2))
    columns = [twinarray.from_dlpack(values[:, i]) for i in range(2)]
    with pytest.raises(AccessError, match=r"already part of an array, since test_scopes\.py"):
        twinarray.from_dlpack(Through(values[1:]))
    assert twinarray.from_dlpack(values, copy=True).shape == (4, 2)
    assert twinarray.from_dlpack(columns[0]) is columns[0]
    del columns
    assert twinarray.from_dlpack(values).shape == (4, 2)


def test_read_only_and_overlapping_imports(device):
    values = np.arange(3.0)
    values.flags.writeable = False
    a = twinarray.from_dlpack(Through(values))
    with pytest.raises(AccessError, match="read-only"):
        a += 1
    spread = Through(np.broadcast_to(values, (2, 3)))
    assert (twinarray.from_dlpack(spread) + a).tolist() == [[0, 2, 4]] * 2
    with pytest.raises(BufferError, match="overlap"):
        twinarray.from_dlpack(spread, copy=False)


def tensor_in(capsule):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")


class Given:
    def __init__(self, capsule):
        self.__dlpack__ = lambda **options: capsule
        self.__dlpack_device__ = lambda: (1, 0)


@pytest.mark.parametrize(
    ("offset", "byte", "words"), [(0, 2, "version 1"), (52, 3, "type code 3"), (54, 4, "dtype")]
)
def test_a_tensor_that_is_refused_is_still_freed(offset, byte, words):
    values = np.zeros(2, "float16")
    alive = weakref.ref(values)
    capsule = values.__dlpack__(max_version=(1, 0))
    ctypes.c_uint8.from_address(tensor_in(capsule) + offset).value = byte
    with pytest.raises(BufferError, match=words):
        twinarray.from_dlpack(Given(capsule))
    del values, capsule
    gc.collect()
    assert alive() is None


USED_NAME = b"used_dltensor_versioned"


def test_a_deleter_may_run_on_another_thread_without_the_lock():
    values = np.zeros(4)
    alive = weakref.ref(values)
    capsule = twinarray.from_dlpack(values).__dlpack__(max_version=(1, 0), dl_device=(1, 0))
    del values
    tensor = tensor_in(capsule)
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), USED_NAME)
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p).from_address(tensor + 16)
    assert alive() is not None
    thread = threading.Thread(target=deleter, args=(ctypes.c_void_p(tensor),))
    thread.start()
    thread.join()
    assert alive() is None
