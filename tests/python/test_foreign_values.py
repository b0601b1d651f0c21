"""Other libraries' values arrive whole, or are refused."""

import array
import collections
import operator

import numpy as np
import pytest

import twinarray
import twinarray.numpy

MASKED = np.ma.masked_equal([1.0, -9999.0, 3.0], -9999.0)


@pytest.mark.parametrize(
    "work",
    [
        lambda a: twinarray.sum(MASKED),
        lambda a: twinarray.asarray([MASKED, MASKED]),
        lambda a: twinarray.asarray(MASKED, copy=False),
        lambda a: twinarray.from_dlpack(MASKED),
        lambda a: twinarray.add(a, MASKED),
        lambda a: twinarray.numpy.array(MASKED),
        lambda a: operator.iadd(a, MASKED),
        lambda a: operator.setitem(a, ..., MASKED),
        lambda a: operator.setitem(a, [2, 1, 0], MASKED),
        lambda a: operator.setitem(a, 0, np.ma.masked),
        lambda a: a[np.ma.masked_equal([0, 1], 1)],
        lambda a: a.fill(np.ma.masked),
        lambda a: a.exchange(0, np.ma.masked),
        lambda a: np.copyto(a, MASKED),
    ],
)
def test_masked_values_are_refused(device, work):
    a = twinarray.ones(3)
    with pytest.raises(TypeError, match="mask"):
        work(a)
    assert a.tolist() == [1, 1, 1]


def test_a_masked_array_keeps_its_own_rules_where_it_can(device):
    assert twinarray.numpy.sum(MASKED) == 4
    assert (twinarray.ones(3) + MASKED).tolist() == [2, None, 4]
    assert twinarray.asarray(np.ma.array([1, 2], mask=False)).tolist() == [1, 2]


class Producer:
    """Gives a copy of its values by DLPack, unless it is asked not to and `obeys`."""

    def __init__(self, obeys):
        self.values, self.obeys = twinarray.asarray([1, 2]), obeys

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, *, copy=None, **options):
        copies = not (self.obeys and copy is False)
        return self.values.__dlpack__(copy=copies, dl_device=(1, 0), **options)


def test_a_copy_is_refused_where_sharing_was_asked_for():
    assert twinarray.from_dlpack(Producer(obeys=False)).tolist() == [1, 2]
    with pytest.raises(BufferError, match="gave a copy"):
        twinarray.from_dlpack(Producer(obeys=False), copy=False)
    with pytest.raises(ValueError, match="gave a copy"):
        twinarray.asarray(Producer(obeys=False), copy=False)


def test_a_producer_is_told_not_to_copy():
    producer = Producer(obeys=True)
    twinarray.from_dlpack(producer, copy=False)[0] = 7
    assert producer.values.tolist() == [7, 2]


class PackedBits:
    """As Arrow's booleans are, which have DLPack's methods but no tensor."""

    def __dlpack_device__(self):
        raise TypeError("bit-packed booleans are not supported by DLPack")

    __dlpack__ = __dlpack_device__


class ConvertibleBits(PackedBits):
    def __array__(self, dtype=None, copy=None):
        return np.array([True, False])


@pytest.mark.parametrize(
    "values",
    [
        ConvertibleBits(),
        array.array("h", [1, 2]),
        collections.deque([1.5, 2]),
        memoryview(b"ab"),
        np.array([1, 2], ">i4"),
    ],
)
def test_whatever_numpy_converts_is_taken(device, values):
    expected = np.asarray(values)
    assert twinarray.asarray(values).tolist() == expected.tolist()
    assert (twinarray.ones(2) + values).tolist() == (1 + expected).tolist()


def test_a_tensor_that_nothing_converts_gives_its_own_error():
    with pytest.raises(TypeError, match="bit-packed"):
        twinarray.asarray(PackedBits())


def test_another_types_operator_comes_first(device):
    class Other:
        __array_priority__ = 1

        def __radd__(self, other):
            return type(other)

    assert twinarray.ones(2) + Other() is twinarray.Array
    with pytest.raises(TypeError, match="unsupported operand"):
        twinarray.ones(2) + None


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_tanh_keeps_a_zero_beside_an_infinity(device, dtype):
    (value,) = twinarray.tanh(np.array([complex(0, np.inf)], dtype)).tolist()
    assert value.real == 0
    assert np.isnan(value.imag)
