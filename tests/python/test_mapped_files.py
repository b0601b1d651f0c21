""".npy files as the host memory of arrays, against NumPy's own reader."""

import numpy as np
import pytest

import twinarray
import twinarray.numpy as tnp


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "c16"])
def test_a_read_only_mapping_has_the_values_and_refuses_writes(device, tmp_path, dtype, order):
    expected = (np.arange(12) % 5).reshape(3, 4).astype(dtype, order=order)
    np.save(tmp_path / "a.npy", expected)
    a = twinarray.load(tmp_path / "a.npy", mmap_mode="r")
    assert a.dtype == expected.dtype
    assert (a * a).tolist() == (expected * expected).tolist()
    with pytest.raises((ValueError, twinarray.AccessError), match="read-only"):
        a[0, 0] = 1


@pytest.mark.parametrize("load", [twinarray.load, tnp.load])
def test_writes_reach_the_file_at_a_flush_or_with_the_last_view(device, tmp_path, load):
    path = tmp_path / "a.npy"
    np.save(path, np.arange(4.0))
    a = load(path, mmap_mode="r+")
    assert isinstance(a, twinarray.Array)
    a += 1
    a.flush()
    assert np.load(path).tolist() == [1, 2, 3, 4]
    tail = a[2:]
    del a
    tail[...] = tail * 10 + 1
    del tail
    assert np.load(path).tolist() == [1, 2, 31, 41]


def test_a_mapping_that_is_alive_at_exit_is_written_back(python, tmp_path):
    ran = python(
        "import sys, twinarray\n"
        "a = twinarray.create_npy(sys.argv[1], (2, 3), 'i4', 'F')\n"
        "with twinarray.use('sim'):\n"
        "    a[0] += 7\n",
        tmp_path / "a.npy",
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    saved = np.load(tmp_path / "a.npy")
    assert saved.flags.f_contiguous
    assert saved.tolist() == [[7, 7, 7], [0, 0, 0]]


def test_what_cannot_be_mapped_is_refused_or_left_to_numpy(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.arange(3, dtype=">i4"))
    with pytest.raises(twinarray.FormatError, match="byte order"):
        twinarray.load(path, mmap_mode="r")
    assert type(tnp.load(path, "r")) is np.memmap
    np.save(path, np.arange(3))
    assert type(tnp.load(path, mmap_mode="c")) is np.memmap
    with pytest.raises(ValueError, match="mmap_mode must be"):
        twinarray.load(path, mmap_mode="w+")
    with pytest.raises(twinarray.FormatError, match="holds int64, not float32"):
        twinarray.load(path, "f4", mmap_mode="r")
    with pytest.raises(twinarray.AccessError, match="not mapped"):
        twinarray.zeros(3).flush()
