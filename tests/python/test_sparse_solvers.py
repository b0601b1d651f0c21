"""The iterative solvers follow SciPy's steps, and never claim a residual that they do not have."""

import os
from pathlib import Path

import numpy as np
import pytest

import twinarray
from twinarray import sparse

sp = pytest.importorskip("scipy.sparse")
linalg = pytest.importorskip("scipy.sparse.linalg")

methods = pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])


def laplacian(n):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    return sp.kronsum(line, line).tocsr()


def system(method, dtype="f8", order=60, density=0.1):
    """A well-conditioned matrix with an uneven diagonal, Hermitian for CG."""
    random = np.random.default_rng(5)
    a = sp.random_array((order, order), density=density, dtype=dtype, rng=random)
    a = a + a.conj().T if method == "cg" else a
    a = a + sp.diags_array(abs(a).sum(1) + random.uniform(1, 9, order))
    b = random.normal(size=order) + (1j * random.normal(size=order) if "c" in dtype else 0)
    return a.astype(dtype).tocsr(), b.astype(dtype)


def residual_of(a, x, b):
    return np.linalg.norm(b - a @ x.numpy().astype("c16")) / np.linalg.norm(b)


@methods
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("density", [0.1, 0.9], ids=["short rows", "long rows"])
def test_solves_with_every_preconditioner(device, method, dtype, density):
    a, b = system(method, dtype, density=density)
    rtol = 1e-4 if dtype in ("f4", "c8") else 1e-11
    inverse = 1 / a.diagonal()
    steps = set()
    for m in (None, "jacobi", sp.diags_array(inverse), lambda r: r * inverse):
        x, info = found = getattr(sparse, method)(a, b, rtol=rtol, M=m)
        assert (info, found.end, x.dtype) == (0, "converged", np.dtype(dtype))
        assert found.residual <= rtol
        assert found.residual == pytest.approx(residual_of(a, x, b), abs=rtol / 50)
        steps |= set() if m is None else {found.iterations}
    assert max(steps) - min(steps) <= 1


@methods
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_iterates_and_callbacks_are_scipys(device, method, dtype):
    a, b = system(method, dtype)
    options = {"x0": b[::-1], "rtol": 1e-14, "maxiter": 4}
    if method == "gmres":
        options |= {"restart": 3, "callback_type": "x"}
    else:
        options |= {"M": sp.diags_array(1 / a.diagonal())}
    ours, theirs = [], []
    x, info = getattr(sparse, method)(a, b, callback=lambda x: ours.append(x.numpy()), **options)
    expected = getattr(linalg, method)(a, b, callback=lambda x: theirs.append(x.copy()), **options)
    assert info == expected[1] == 4
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)
    np.testing.assert_array_equal(x.numpy(), ours[-1])


def test_gmres_tells_its_residuals(device):
    a, b = system("gmres")
    ours, theirs = [], []
    sparse.gmres(a, b, restart=4, callback=ours.append, callback_type="pr_norm")
    linalg.gmres(a, b, restart=4, callback=theirs.append, callback_type="pr_norm")
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    assert sparse.gmres(a, b, maxiter=3, callback=ours.append).iterations == 3


@methods
def test_operators_and_edge_cases(device, method):
    solve = getattr(sparse, method)
    a, b = system(method)
    exact = np.linalg.solve(a.toarray(), b)
    for operator in (a.toarray(), linalg.aslinearoperator(a), sparse.csr_array(a).dot):
        np.testing.assert_allclose(solve(operator, b[:, None], rtol=1e-12)[0], exact, rtol=1e-8)
    for scale in (1e-300, 1e300):
        np.testing.assert_allclose(solve(a, b * scale, rtol=1e-12)[0], exact * scale, rtol=1e-8)
    assert solve(a, b, exact).iterations == 0
    assert solve(a, b, "Mb", M=np.linalg.inv(a.toarray())).iterations == 0
    assert solve(a, b, rtol=0, atol=2 * np.linalg.norm(b)).iterations == 0
    assert not solve(a, 0 * b, b)[0].numpy().any()
    assert solve(sp.csr_array((0, 0)), [])[1] == 0
    found = solve(2 * sp.eye_array(3, dtype=int), [2, 4, 6])
    assert found.iterations == 1
    np.testing.assert_allclose(found[0], [1, 2, 3])


@methods
def test_failure_is_reported(device, method):
    solve = getattr(sparse, method)
    a, b = system(method)
    assert solve(a, b, maxiter=0)[1] > 0
    for bad in (np.nan, np.inf):
        assert solve(a, np.append(b[1:], bad)).end == "breakdown"
        assert solve(a * bad, b)[1] < 0
    assert solve(sp.csr_array((60, 60)), b).end == "breakdown"
    assert solve(sp.diags_array([1.0, 2.0, 0.0]), np.ones(3))[1] != 0
    for scale in (1e-100, 1e100):  # The solution is beyond the range.
        assert solve(a * scale, b * scale**-3)[1] != 0
    beyond = solve(a.astype("f4"), b.astype("f4"), rtol=1e-10)
    assert beyond.end == "stalled"
    assert 1e-10 < beyond.residual < 1e-6
    with pytest.raises(twinarray.SingularMatrixError, match="zero in row 1"):
        solve(sp.diags_array([1.0, 0.0]), [1, 1], M="jacobi")
    with pytest.raises(twinarray.ShapeError, match="square"):
        solve(a[1:], b)
    with pytest.raises(ZeroDivisionError):
        solve(a, b, M=lambda _: 1 / 0)
    with pytest.raises(TypeError, match="M gave complex128"):
        solve(a, b, M=lambda r: r * 1j)


def test_cg_takes_three_launches_a_step_and_keeps_its_vectors_on_the_device(gpu):
    a = sparse.csr_array(laplacian(100))
    b = twinarray.ones(10_000)

    def cost(steps):
        launches, before = twinarray.launch_count(), twinarray.stats()
        assert sparse.cg(a, b, rtol=0, maxiter=steps, M="jacobi")[1] == steps
        return twinarray.launch_count() - launches, twinarray.stats() - before

    cost(1)
    (few, _), (many, moved) = cost(4), cost(100)
    assert many - few == 3 * 96
    assert moved.bytes_to_device == 0
    assert moved.bytes_to_host < 1000
    assert moved.host_waits <= 12


def test_a_pattern_is_measured_only_for_its_first_solve(gpu):
    a, b = sparse.csr_array(laplacian(20)), twinarray.ones(400)

    def waits(matrix):
        before = twinarray.stats()
        sparse.cg(matrix, b, rtol=0, maxiter=2)
        return (twinarray.stats() - before).host_waits

    first = waits(a)
    assert waits(a) == waits(2 * a) == first - 1


def test_the_bits_do_not_depend_on_the_threads():
    a, b = laplacian(160), np.sin(np.arange(160**2))
    usual, found = twinarray.thread_count(), []
    try:
        for count in (1, 3):
            twinarray.set_thread_count(count)
            found.append(sparse.cg(a, b, maxiter=20, place="cpu")[0].numpy())
    finally:
        twinarray.set_thread_count(usual)
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(found[0], linalg.cg(a, b, maxiter=20)[0], atol=1e-10)


@pytest.mark.parametrize(
    ("name", "method"),
    [("494_bus", "cg"), ("1138_bus", "cg"), ("cage5", "gmres"), ("young1c", "bicgstab")],
)
def test_public_matrices(device, name, method):
    path = Path(os.environ.get("TWIN_TEST_DATA", "absent"), "matrices", f"{name}.mtx")
    if not path.exists():
        pytest.skip(f"{name} is not in TWIN_TEST_DATA")
    a = sparse.load(path)
    b = (a @ np.ones(a.shape[0])).numpy()
    x, info = getattr(sparse, method)(a, b, rtol=1e-8, M="jacobi")
    assert info == 0
    assert residual_of(a.to_scipy(), x, b) < 1.01e-8
