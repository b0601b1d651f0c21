// The C++ interface of sparse matrices, and the promises. Python's tests compare values with SciPy.

#include <thread>

#include "memory/budget_guard.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace twin_test {
namespace {

using doubles = std::vector<double>;
using sparse = twin::sparse_matrix<double>;
using twin::index;
using twin::vector;

/// 4 on the diagonal and -1 beside it.
sparse tridiagonal(int order) {
  std::vector<int> rows;
  std::vector<int> columns;
  doubles values;
  for (int i = 0; i < order; ++i) {
    for (int j = std::max(i - 1, 0); j < std::min(i + 2, order); ++j) {
      rows.push_back(i);
      columns.push_back(j);
      values.push_back(i == j ? 4 : -1);
    }
  }
  return sparse::from_triplets({order, order}, vector<int>::from(rows), vector<int>::from(columns),
                               vector<double>::from(values));
}

vector<double> ones(index count) { return vector<double>::from(doubles(count, 1)); }

double distance_from_ones(const vector<double>& x) { return twin::norm(x - 1.0).get(); }

TWIN_DEVICE_SUITE(sparse_on);

TEST_P(sparse_on, matrices_and_vectors_have_their_algebra) {
  const auto a = sparse::from_csr({2, 3}, vector<int>::from({0, 2, 3}),
                                  vector<index>::from({2, 0, 1}), vector<double>::from({2, 1, 3}));
  EXPECT_EQ(a.to_dense().to_vector(), (doubles{1, 0, 2, 0, 3, 0}));
  EXPECT_EQ(a.row_indices().to_vector(), (std::vector{0, 0, 1}));
  EXPECT_EQ(a.find(0, 2), 1);
  EXPECT_EQ(a.find(0, 1), std::nullopt);
  EXPECT_EQ(diagonal(dot(a, transpose(a))).to_vector(), (doubles{5, 9}));
  EXPECT_EQ(dot(ones(2), add(a, sparse({2, 3}))).to_vector(), (doubles{1, 3, 2}));
  EXPECT_EQ(a.with_values(a.values().cast<int>()).to_dense().get(1, 1), 3);

  const auto v = twin::sparse_vector<double>::from_entries(3, vector<int>::from({2, 2}), ones(2));
  EXPECT_EQ(dot(add(v, v), vector<double>::from({1, 2, 3})).get(), 12);
  EXPECT_EQ(dot(a, v).to_dense().to_vector(), (doubles{4, 0}));
  EXPECT_THROW(std::ignore = dot(a, a), twin::shape_error);
  EXPECT_THROW(twin::sparse_assembly({2, 2}, a.row_indices(), a.column_indices()),
               twin::index_error);
}

TEST_P(sparse_on, a_product_may_have_no_terms_or_far_fewer_than_its_bounds) {
  constexpr int n = 50'000;  // Its square overflows 32 bits.
  const vector<int> all = twin::arange<int>(n);
  const vector<int> first(n);
  const sparse top_row = sparse::from_triplets({n, n}, first, all, ones(n));
  EXPECT_EQ(dot(top_row, top_row).values().to_vector(), doubles(n, 1));

  const sparse corner =
      sparse::from_triplets({2, 2}, vector<int>::from({0}), vector<int>::from({1}), ones(1));
  EXPECT_EQ(dot(corner, corner).row_starts().to_vector(), (std::vector{0, 0, 0}));
}

TEST_P(sparse_on, values_in_wrapped_memory_with_gaps_are_read_saved_and_assembled) {
  doubles memory{1, -1, 2, -1};
  const twin::sparse_assembly plan({2, 2}, vector<int>::from({1, 0}), vector<int>::from({0, 1}));
  const sparse a = plan.assemble(ones(2)).with_values(
      vector<double>::wrap(memory.data(), {2}, twin::host, twin::shape<1>(2)));
  EXPECT_EQ(dot(a, ones(2), twin::host).to_vector(), (doubles{1, 2}));
  plan.assemble_into(a, a.values());
  const scratch_folder folder;
  save(folder / "a.mtx", a);
  EXPECT_EQ(twin::load_sparse<double>(folder / "a.mtx").values().to_vector(), (doubles{2, 1}));
  EXPECT_EQ(memory, (doubles{2, -1, 1, -1}));
}

TEST_P(sparse_on, resized_values_and_open_scopes_are_refused) {
  const sparse a = tridiagonal(3);
  {
    const auto open = a.values().read_write(twin::host);
    EXPECT_THROW(std::ignore = dot(a, ones(3)), twin::access_error);
  }
  a.values().resize(2);
  const scratch_folder folder;
  EXPECT_THROW(std::ignore = dot(a, ones(3)), twin::shape_error);
  EXPECT_THROW(std::ignore = add(a, a), twin::shape_error);
  EXPECT_THROW(std::ignore = transpose(a), twin::shape_error);
  EXPECT_THROW(std::ignore = a.to_dense(), twin::shape_error);
  EXPECT_THROW(std::ignore = twin::cg(a, ones(3)), twin::shape_error);
  EXPECT_THROW(save(folder / "a.mtx", a), twin::shape_error);
}

TEST_P(sparse_on, solvers_report_or_throw) {
  const sparse a = tridiagonal(200);
  const vector<double> b = dot(a, ones(200));
  const twin::stream own(gpu());
  index told = 0;
  twin::iterative_options<double> options{.progress = [&](index n, double) { told = n; }};
  options.preconditioner = [&](const vector<const double>& r, const vector<double>& z) {
    EXPECT_EQ(twin::current_place(), own);
    twin::copy(r * 0.25, z);
  };
  for (const auto& found : {twin::cg(a, b, options, own), twin::bicgstab(a, b, {.jacobi = true}),
                            twin::gmres(a, b, {.restart = 5, .guess = b})}) {
    EXPECT_TRUE(found.converged());
    EXPECT_LE(found.residual, 1e-8);
    EXPECT_LT(distance_from_ones(found.x), 1e-6);
  }
  EXPECT_GT(told, 5);
  EXPECT_THROW(std::ignore = twin::cg(a, b, {.most_iterations = 2}), twin::not_converged);
  EXPECT_EQ(twin::cg(a, b, {.most_iterations = 2, .must_converge = false}).end,
            twin::iteration_end::limit);
  EXPECT_THROW(std::ignore = twin::gmres(a, b, {.restart = 0}), twin::error);
}

TEST_P(sparse_on, a_graph_holds_a_product_and_refuses_a_solve) {
  const sparse a = tridiagonal(3);
  const vector<double> x = ones(3);
  const vector<double> y(3);
  const twin::graph step([&] { dot_into(y, a, x); });
  a.values().set(0, 10);
  step.replay();
  EXPECT_EQ(y.to_vector(), (doubles{9, 2, 3}));
  const auto solve = [&] { std::ignore = twin::cg(a, x); };
  EXPECT_THROW(twin::graph{solve}, twin::access_error);
}

TEST_P(sparse_on, a_solve_sees_one_state_of_values_that_another_thread_writes) {
  const sparse a = tridiagonal(50);
  const vector<double> b = dot(a, ones(50));
  const std::jthread negator([&](const std::stop_token& stop) {
    const twin::stream own(gpu());
    while (!stop.stop_requested()) {
      twin::negate_into(a.values(), a.values(), own);
      own.synchronize();
    }
  });
  for (int i = 0; i < 5; ++i) EXPECT_LT(distance_from_ones(twin::abs(twin::cg(a, b).x)), 1e-6);
}

TEST(sparse, a_solve_fits_a_budget_that_its_basis_does_not) {
  const twin::device gpu = twin::device::sim();
  const twin::use guard(gpu);
  const sparse a = tridiagonal(8192);
  const vector<double> b = dot(a, ones(8192));
  const budget_guard budget(gpu, 1024 * KiB);
  EXPECT_LT(distance_from_ones(twin::gmres(a, b, {.relative_tolerance = 1e-12}).x), 1e-8);
}

TEST(sparse, a_failed_call_changes_nothing) {
  const twin::device gpu = twin::device::sim();
  const twin::use guard(gpu);
  int failures = 0;
  for (int n = 1; n < 400; n += n < 30 ? 1 : 7) {
    const sparse a = tridiagonal(3);
    const vector<double> x = ones(3);
    twin::sim::fail_call(gpu, n);
    try {
      dot_into(x, a, twin::cg(add(a, dot(a, a)), x).x);
    } catch (const twin::error&) {
      twin::sim::fail_call(gpu, 0);
      ++failures;
      EXPECT_EQ(x.to_vector(), doubles(3, 1));
    }
    twin::sim::fail_call(gpu, 0);
    EXPECT_EQ(a.values().to_vector(), (doubles{4, -1, -1, 4, -1, -1, 4}));
  }
  EXPECT_GT(failures, 5);
}

}  // namespace
}  // namespace twin_test
