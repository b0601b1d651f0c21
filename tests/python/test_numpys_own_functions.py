"""`numpy.dot` and its kin on our arrays: they give NumPy's, from wherever less must move."""

import numpy
import pytest
from enumeration import nothing_comes_down
from expressions import assert_same, evaluate, lines, on_device, operands

import twinarray

GIVE_NUMPYS = lines("""
    np.concatenate(m) ¦ np.zeros(i[:1]) ¦ np.median(v, overwrite_input=True) ¦ np.isfortran(m.T)
    np.dot(m, v) ¦ np.dot(v, w) ¦ np.where(k, m, n) ¦ np.take(m, [1, 2]) ¦ np.std(m, 0) ¦ np.var(m)
    np.sort(m) ¦ np.transpose(t) ¦ np.swapaxes(t, 0, 1) ¦ np.moveaxis(t, 0, 1) ¦ np.squeeze(m[None])
    np.repeat(v, 2) ¦ np.round(m) ¦ np.clip(m, 0, 1) ¦ np.cumprod(v) ¦ np.argsort(v, stable=True)
    np.nonzero(m) ¦ np.ravel(m) ¦ np.searchsorted([0, 1], v) ¦ np.compress([1, 0], m, 0)
    np.split(m, 2) ¦ np.concatenate([m, n]) ¦ np.trace(s) ¦ np.einsum("ij,kj", m, n)
    np.einsum("ii->i", s) ¦ np.linalg.norm(m) ¦ np.linalg.norm(m, 2) ¦ np.median(m, 1)
    np.linalg.solve(s, v[:5]) ¦ np.linalg.slogdet(s) ¦ np.histogram(t, 3)
    np.unique(t, return_counts=True) ¦ np.allclose(m, n) ¦ np.count_nonzero(m, 1) ¦ np.cov(m)
    np.tensordot(t, m) ¦ np.diagonal(s) ¦ np.outer(v, w)
""")


@pytest.mark.parametrize("source", GIVE_NUMPYS)
def test_a_function_gives_numpys_arrays_wherever_the_data_is(device, source):
    names = operands("float64")
    expected = evaluate(source, numpy, names)
    for ours in (on_device(names), {k: twinarray.asarray(v) for k, v in names.items()}):
        assert_same(evaluate(source, numpy, ours), expected, source, numpy.ndarray)


@pytest.mark.parametrize(
    "source", lines("np.sum(m, 0) ¦ np.mean(m) ¦ np.argmax(m) ¦ np.reshape(m, -1) ¦ np.flip(m)")
)
def test_a_function_that_calls_a_released_method_gives_an_array(device, source):
    names = operands("float64")
    assert_same(evaluate(source, numpy, on_device(names)), evaluate(source, numpy, names), source)


@pytest.mark.parametrize(
    "source",
    lines("""
        np.copyto(m, v); m ¦ np.copyto(dst=m, src=1, where=k); m ¦ np.put(m, i, 5); m
        np.fill_diagonal(m, v); m ¦ np.putmask(m, k, n); m ¦ np.place(m, k, v); m
        np.put_along_axis(m, i[:4, None], 8, 1); m
        np.dot(s, s, out=t[0, :1, :1].repeat(5, 0).repeat(5, 1)) ¦ np.zeros(3, like=m)
    """),
)
def test_a_function_writes_to_an_array(device, monkeypatch, source):
    monkeypatch.setenv("TWIN_FALLBACK", "error")
    names = operands("float64")
    assert_same(evaluate(source, numpy, on_device(names)), evaluate(source, numpy, names), source)


def test_only_a_small_result_comes_down(gpu):
    m = twinarray.ones((300, 300))
    v = numpy.ones(300)
    with nothing_comes_down(but=v.nbytes + 16):
        assert numpy.dot(m, v)[7] == 300
        assert (numpy.std(m), numpy.linalg.norm(m)) == (0, 300)


def test_operands_on_the_host_stay_there(gpu):
    m = twinarray.asarray(numpy.ones((300, 300)))
    before = twinarray.stats()
    assert numpy.dot(m, m)[7, 7] == 300
    assert twinarray.stats() == before


def test_a_large_result_is_made_on_the_host(gpu):
    column = twinarray.ones((300, 1))
    with nothing_comes_down(but=2 * column.nbytes):
        assert numpy.dot(column, column.T).sum() == 300 * 300


def test_an_error_is_numpys_own(gpu):
    with pytest.raises(ValueError, match="not aligned"):
        numpy.dot(twinarray.ones((2, 3)), twinarray.ones((2, 3)))


def test_another_librarys_array_gets_numpys(device):
    class Other:
        def __array_function__(self, function, types, arguments, options):
            return [type(each) for each in arguments[0]] if len(types) == 2 else NotImplemented

    assert numpy.concatenate([twinarray.ones(2), Other()]) == [numpy.ndarray, Other]
