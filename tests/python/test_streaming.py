"""Operations on arrays that are larger than the device's budget, against NumPy."""

import math
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import twinarray
import twinarray.numpy as tnp
from twinarray import sparse

ROUNDS = int(os.environ.get("TWIN_TEST_ROUNDS", "1"))


@pytest.fixture
def budget(gpu):
    """The least budget with which the current device holds parts of arrays."""
    is_sim = gpu.device.kind == "sim"
    before = twinarray.memory_budget(gpu.device)
    if is_sim:
        twinarray.sim.set_page_size(gpu.device, 4096)
    twinarray.set_memory_budget(gpu.device, 256 << 10 if is_sim else 64 << 20)
    yield twinarray.memory_budget(gpu.device)
    twinarray.set_memory_budget(gpu.device, before)
    if is_sim:
        twinarray.sim.set_page_size(gpu.device, 2 << 20)


def grid(budget, order="C", seed=0):
    """Whole numbers as float64, a little over one and a half times the budget."""
    rows = math.isqrt(budget // 5) - 20
    values = np.random.default_rng(seed).integers(-99, 99, (rows, budget // 5 // rows))
    return np.asarray(values, float, order)


def own(values):
    return twinarray.asarray(values, copy=True)


STREAMED = {
    "fused": lambda xp, a: (a * a + a) * (a - 1),
    "broadcast": lambda xp, a: a[:, :1] * a[0] + a,
    "stencil": lambda xp, a: a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] - 3 * a[1:-1, :-2],
    "reversed": lambda xp, a: a[::-1] - a[:, ::-1],
    "transposed": lambda xp, a: a[:, : len(a)] - a[:, : len(a)].T,
    "flat": lambda xp, a: a.reshape(-1)[1:] * 2,
    "cast": lambda xp, a: a.astype(np.complex128),
    "where": lambda xp, a: xp.where(a > 0, a, 0.5),
    "sum": lambda xp, a: xp.sum(a[1:, 1:] * a[:-1, :-1]),
    "sum of rows": lambda xp, a: xp.sum(a, axis=1),
    "mean of columns": lambda xp, a: xp.mean(a, axis=0),
    "variance": lambda xp, a: xp.var(a, axis=0),
    "deviation": lambda xp, a: xp.std(a),
    "argmax": lambda xp, a: xp.argmax(a * a[::-1]),
    "argmin": lambda xp, a: xp.argmin(a),
    "argmin of columns": lambda xp, a: xp.argmin(a, axis=0),
    "count": lambda xp, a: xp.count_nonzero(a, axis=1),
    "any": lambda xp, a: xp.any(a > 97, axis=0),
    "cumsum": lambda xp, a: xp.cumsum(a),
    "cumsum of columns": lambda xp, a: xp.cumsum(a, axis=0),
    "cumsum of rows": lambda xp, a: xp.cumsum(a + 1, axis=1),
    "cumprod": lambda xp, a: xp.cumprod(xp.where(a > 0, 1, -1), axis=0),
    "triu": lambda xp, a: xp.triu(a, 3),
    "roll": lambda xp, a: xp.roll(a, (5, -7), (0, 1)),
    "flat roll": lambda xp, a: xp.roll(a, 1234),
    "pad": lambda xp, a: xp.pad(a, ((1, 2), (3, 0)), constant_values=7),
    "pad by edge": lambda xp, a: xp.pad(a, 2, "edge"),
    "pad by wrap": lambda xp, a: xp.pad(a, ((3, len(a) + 2), (1, 0)), "wrap"),
    "pad by reflect": lambda xp, a: xp.pad(a, ((len(a) + 2, 1), (0, 2)), "reflect"),
    "pad by symmetric": lambda xp, a: xp.pad(a, ((2, len(a) + 3), (2, 1)), "symmetric"),
    "concatenate": lambda xp, a: xp.concatenate([a, a[:, :9]], axis=1),
    "stack": lambda xp, a: xp.stack([a, a[::-1]]),
    "tile": lambda xp, a: xp.tile(a[:9, :9], (len(a) // 7, len(a) // 7)),
    "repeat": lambda xp, a: xp.repeat(a, 2, axis=1),
    "small table": lambda xp, a: xp.take(a[0].copy(), xp.abs(a).astype(np.int64)),
    "take columns": lambda xp, a: xp.take(a, np.arange(a.shape[1] // 2) * 2, axis=1),
    "searchsorted": lambda xp, a: xp.searchsorted(xp.arange(-50.0, 50, 3), a),
    "histogram": lambda xp, a: xp.histogram(a, 17, (-90, 90))[0],
    "bincount": lambda xp, a: xp.bincount(xp.abs(a).astype(np.int64).reshape(-1)),
    "mask": lambda xp, a: a[a > 80],
    "arange": lambda xp, a: xp.arange(3, 3 + 2 * a.size, 2),
    "linspace": lambda xp, a: xp.linspace(0, 1, a.size),
}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", STREAMED)
def test_an_operation_streams(budget, name, order):
    values = grid(budget, order)
    found = STREAMED[name](tnp, own(values))
    assert isinstance(found, twinarray.Array)
    assert_allclose(found.to_numpy(), STREAMED[name](np, values), rtol=1e-12, atol=1e-12)


def shift_down(xp, a):
    xp.add(a[:-1], 1, out=a[1:])


def smooth(xp, a):
    a[1:-1] = a[2:] + a[:-2]


def clear_negatives(xp, a):
    a[a < 0] = 0


def scale_steps(xp, a):
    a[::2, 1::3] *= 2


def take_off_first_row(xp, a):
    a -= a[0]


@pytest.mark.parametrize(
    "change", [shift_down, smooth, clear_negatives, scale_steps, take_off_first_row]
)
def test_an_input_may_overlap_the_output(budget, change):
    values = grid(budget)
    a = own(values)
    change(tnp, a)
    change(np, values)
    assert_array_equal(a.to_numpy(), values)


def test_views_that_cut_across_their_storage_stream(budget):
    values = grid(budget)
    shape = values.shape
    across = own(values.reshape(-1)).reshape(shape).T
    assert_array_equal((own(values.T.copy()) + across).to_numpy(), 2 * values.T)
    tnp.negative(own(values.T.copy()), out=across)
    assert_array_equal(across.to_numpy(), -values.T)
    frames = np.stack([values] * 3)
    assert_array_equal(own(frames).reshape(3, -1).sum(0).to_numpy(), 3 * values.reshape(-1))
    halves = np.stack([values.reshape(-1)] * 2)
    assert own(halves).reshape(-1)[1:].sum().item() == halves.reshape(-1)[1:].sum()


def test_random_numbers_do_not_depend_on_the_tiles(budget):
    shape = grid(budget).shape
    streamed, whole = twinarray.RandomGenerator(5), twinarray.RandomGenerator(5)
    for draw in (lambda g: g.uniform(size=shape), lambda g: g.integers(0, 1000, size=shape)):
        with twinarray.use(twinarray.host):
            expected = draw(whole).to_numpy()
        assert_array_equal(draw(streamed).to_numpy(), expected)


def test_a_running_sum_does_not_depend_on_where_its_array_is(budget, gpu):
    # Not a vector, whose sum on CUDA is added in an order that CUB chooses as it runs.
    values = np.random.default_rng(1).normal(size=(budget // 20, 2))
    found = []
    for is_resident in (False, True):
        a = own(values)
        if is_resident:
            a.prefetch(gpu)
        found.append(tnp.cumsum(a[: len(a) // 3], axis=0).to_numpy())
    assert_array_equal(*found)
    assert_allclose(found[0], np.cumsum(values[: len(values) // 3], axis=0), atol=1e-9)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("name", ["sum", "argmax", "cumsum"])
def test_a_pass_along_an_axis_sends_its_input_once(budget, name, axis):
    a = own(grid(budget))
    before = twinarray.stats()
    getattr(tnp, name)(tnp.abs(a) + a, axis=axis).to_numpy()
    assert (twinarray.stats() - before).bytes_to_device == a.nbytes


def random_view(random, shape, dtype):
    """The same view of a new array of ours and of NumPy's, perhaps by way of a reshape."""
    axes = random.permutation(len(shape))
    steps = random.choice([1, 1, 1, -1, 2], len(shape))
    starts = random.integers(0, 2, len(shape))
    outer = [shape[d] * abs(steps[d]) + starts[d] for d in np.argsort(axes)]
    values = random.integers(-9, 9, outer).astype(dtype)
    key = tuple(
        np.s_[n::k] if k > 0 else np.s_[e - 1 :: -1]
        for n, k, e in zip(starts, steps, shape, strict=True)
    )
    stored = [outer, [-1], [outer[0], -1], [-1, outer[-1]]][random.integers(4)]
    ours = own(values.reshape(stored)).reshape(outer)
    return twinarray.permute(ours, axes.tolist())[key], values.transpose(axes)[key]


def test_random_views_under_random_budgets(budget, gpu):
    for seed in range((16 if gpu.device.kind == "sim" else 2) * ROUNDS):
        random = np.random.default_rng(seed)
        twinarray.set_memory_budget(gpu.device, int(budget * random.uniform(0.5, 1.5)))
        shape = random.choice([1, 2, 3, 17, 40], random.integers(3)).tolist()
        shape.insert(random.integers(len(shape) + 1), budget // 6 // math.prod(shape) + 1)
        dtype = random.choice(["i8", "f4", "f8", "c16"])
        (a, x), (b, y), (out, z) = (random_view(random, shape, dtype) for _ in range(3))
        axis = int(random.integers(len(shape)))
        assert_array_equal((a * b).sum(axis).to_numpy(), (x * y).sum(axis), str(seed))
        assert_array_equal(tnp.argmax(a.real).to_numpy(), np.argmax(x.real), str(seed))
        assert_array_equal(
            tnp.cumsum(a, axis, out=out).to_numpy(), x.cumsum(axis, out=z), str(seed)
        )
        out -= a * b
        assert_array_equal(out.to_numpy(), z - x * y, str(seed))


def test_an_array_that_leaves_no_room_for_scratch_memory_is_reduced(budget):
    values = np.arange(budget // 8 - 1) % 1000
    assert own(values).sum().item() == values.sum()


def test_an_expression_of_many_arrays_streams_under_the_least_budget(budget, gpu):
    twinarray.set_memory_budget(gpu.device, 32 << 20 if gpu.device.kind == "cuda" else 64 << 10)
    values = np.arange(budget // 32)
    arrays = [own(values + k) for k in range(15)]
    assert_array_equal(sum(arrays).to_numpy(), 15 * values + 105)


def scattered(a):
    return np.random.default_rng(2).permutation(a.size)[: a.size // 8]


REFUSED = {
    "sort": lambda a: a.reshape(-1).sort(),
    "sort along an axis": lambda a: a.sort(axis=0),
    "argsort": lambda a: twinarray.argsort(a),
    "unique": lambda a: twinarray.unique(a),
    "take": lambda a: twinarray.take(a, scattered(a)),
    "put": lambda a: twinarray.put(a, scattered(a), 1),
    "add_at": lambda a: twinarray.add_at(a.reshape(-1), scattered(a), 1),
    "search in it": lambda a: twinarray.searchsorted(a.reshape(-1), a[0]),
    "solve": lambda a: twinarray.solve(a[:, : len(a)], a[:, 0]),
    "qr": lambda a: tnp.linalg.qr(a),
    "svd": lambda a: tnp.linalg.svd(a),
    "fft": lambda a: tnp.fft.rfft2(a),
    "sparse product": lambda a: sparse.csr_array(([1.0], ([0], [5])), (2, a.size)) @ a.reshape(-1),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_tiled_changes_nothing(budget, name):
    values = grid(budget)
    a = own(values)
    with pytest.raises(twinarray.OutOfMemoryError):
        REFUSED[name](a)
    assert_array_equal(a.to_numpy(), values)


def test_thin_views_of_a_large_array_have_the_right_elements(budget):
    """The device packs them, so their strides there are not those of the view."""
    values = np.random.default_rng(3).normal(size=(48, budget // 128))
    order = np.arange(48)[::-1] % 7
    uses = [
        lambda xp, v: xp.sort(v[:, 1]),
        lambda xp, v: xp.argsort(v, axis=0),
        lambda xp, v: xp.take(v, order * 5),
        lambda xp, v: xp.take(v, order, axis=1),
        lambda xp, v: xp.roll(v, 3),
        lambda xp, v: xp.pad(v, 2, "reflect"),
        lambda xp, v: v[v > 0],
        lambda xp, v: xp.nonzero(v)[1],
        lambda xp, v: xp.unique(v[:, 2]),
        lambda xp, v: xp.searchsorted(v[:1, 0], v),
        lambda xp, v: xp.cumsum(v[:, 0]),
        lambda xp, v: xp.fft.fft2(v),
        lambda xp, v: xp.fft.rfft(v, axis=0),
        lambda xp, v: xp.linalg.solve(v, v[:, 3]),
        lambda xp, v: xp.linalg.svd(v, compute_uv=False),
        lambda xp, v: xp.linalg.eigvalsh(v),
    ]
    for number, use in enumerate(uses):
        for key in (np.s_[:, 70:118], np.s_[::-1, 200:104:-2]):
            found = use(tnp, own(values)[key]).to_numpy()
            assert_allclose(found, use(np, values[key]), atol=1e-9, err_msg=str(number))

    a = own(values)
    lower = np.tril(values[:, 5:53]) + 9 * np.eye(48)
    a[:, 5:53] = values[:, 5:53] = lower
    a = own(values)
    assert_allclose(
        lower @ twinarray.solve_triangular(a[:, 5:53], a[:, 60], lower=True).to_numpy(),
        values[:, 60],
    )
    assert_allclose((sparse.csr_array(lower) @ a[:, 61]).to_numpy(), lower @ values[:, 61])
    a[:, 7].sort()
    values[:, 7].sort()
    a[:, 90:99][order * 3, order] = values[:, 90:99][order * 3, order] = 4
    assert_array_equal(a.to_numpy(), values)
