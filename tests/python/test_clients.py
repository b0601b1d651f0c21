"""SciPy, scikit-learn and Matplotlib on our arrays. SciPy reads its setting at import."""

import pytest


def run(python, device, source):
    prelude = "import numpy, twinarray, twinarray.numpy as np\n"
    prelude += "close = numpy.testing.assert_allclose\n"
    prelude += "x = numpy.random.default_rng(0).normal(size=(200, 6))\n"
    prelude += "a = twinarray.asarray(x, place=twinarray.current_place())\n"
    ran = python(f"{prelude}if True:{source}", TWIN_DEVICE=device.name, SCIPY_ARRAY_API="1")
    assert ran.returncode == 0, ran.stderr


def test_scipy(python, gpu):
    pytest.importorskip("scipy", minversion="1.15")
    source = """
        import os
        from scipy import cluster, fft, integrate, special, stats

        def check(work):
            ours = work(a)
            assert isinstance(ours, twinarray.Array), type(ours)
            close(ours.numpy(), work(x), atol=1e-12)

        check(lambda m: fft.rfft(m, axis=0))
        check(lambda m: special.gammaln(abs(m)))
        os.environ["TWIN_FALLBACK"] = "error"
        before = twinarray.stats()
        special.softmax(a, axis=1)
        assert (twinarray.stats() - before).bytes_to_host == 0
        check(lambda m: special.softmax(m, axis=1))
        check(lambda m: special.logsumexp(m, axis=0))
        check(lambda m: stats.zscore(m))
        check(lambda m: stats.skew(m))
        check(lambda m: integrate.trapezoid(m, axis=0))
        check(lambda m: cluster.vq.whiten(m))
    """
    run(python, gpu, source)


def test_scikit_learn(python, gpu):
    pytest.importorskip("sklearn", minversion="1.7")
    source = """
        import sklearn
        from sklearn.decomposition import PCA
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.linear_model import Ridge
        from sklearn.metrics import r2_score
        from sklearn.preprocessing import MinMaxScaler

        y = x @ numpy.arange(6.0) + 1
        for work in (
            lambda m, t: Ridge(solver="svd").fit(m, t).predict(m),
            lambda m, t: MinMaxScaler().fit_transform(m),
            lambda m, t: abs(PCA(3, svd_solver="full").fit_transform(m)),
            lambda m, t: LinearDiscriminantAnalysis().fit(m, (t > 1) * 1).predict_proba(m),
        ):
            expected = work(x, y)
            with sklearn.config_context(array_api_dispatch=True):
                ours = work(a, np.asarray(y))
            assert isinstance(ours, twinarray.Array), type(ours)
            close(ours.numpy(), expected, atol=1e-9)
        with sklearn.config_context(array_api_dispatch=True):
            close(r2_score(a[:, 0], a[:, 1]), r2_score(x[:, 0], x[:, 1]))
    """
    run(python, gpu, source)


def test_matplotlib_draws_the_same_picture(python, gpu):
    pytest.importorskip("matplotlib")
    source = """
        import os
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        def picture(m):
            canvas = FigureCanvasAgg(Figure())
            axes = canvas.figure.subplots(2, 3).flat
            axes[0].plot(m[:, 0], m[:, 1:3])
            axes[1].scatter(m[:, 0], m[:, 1], c=m[:, 2])
            axes[2].imshow(m[:9])
            axes[3].hist(m[:, :3])
            axes[4].contourf(m[:9])
            axes[5].bar(range(6), m.max(axis=0))
            axes[5].axhline(m.max())
            canvas.draw()
            return bytes(canvas.buffer_rgba())

        os.environ["TWIN_FALLBACK"] = "error"
        assert picture(a) == picture(x)
    """
    run(python, gpu, source)


def test_a_sparse_matrix_is_an_operand_on_either_side(python, gpu):
    pytest.importorskip("scipy")
    source = """
        import operator
        from scipy import sparse

        s = sparse.csr_array(x * (x > 1))
        for work in (operator.add, operator.sub, operator.mul, lambda p, q: p.T @ q):
            for ours, theirs in ((work(a, s), work(x, s)), (work(s, a), work(s, x))):
                dense = (m.toarray() if sparse.issparse(m) else m for m in (ours, theirs))
                close(*map(numpy.asarray, dense))
    """
    run(python, gpu, source)


def test_the_manuals_remedy_for_a_solver_that_writes_to_our_result(python, gpu):
    pytest.importorskip("scipy")
    source = """
        from scipy.sparse.linalg import LinearOperator, gmres

        m = a.T @ a
        product = LinearOperator(m.shape, lambda v: (m @ v).numpy())
        solution, status = gmres(product, x[0], rtol=1e-12)
        assert status == 0
        close(x.T @ x @ solution, x[0])
    """
    run(python, gpu, source)
