// Products and solves on a GPU, against cuBLAS called directly and against CuPy and PyTorch.

#include <cstring>
#include <twin/copy.hpp>

#include "harness/cuda.hpp"
#include "linalg/cublas.hpp"

namespace bench::linalg {
namespace {

constexpr index resident_order = 4096;
constexpr index large_order = 8192;

/// Times `dot` on operands that are on the GPU already, with the allocation of its result.
template <class T>
result resident_product(const row& what, const factors<T>& in,
                        const std::function<std::vector<contender>()>& baselines) {
  const auto a = twin::matrix<T>::from(in.a, {in.n, in.n}, twin::current_place());
  const auto b = twin::matrix<T>::from(in.b, {in.n, in.n}, twin::current_place());
  twin::matrix<T> c = twin::dot(a, b);
  return measure(what,
                 {.prepare = [&] { c = twin::matrix<T>(); },
                  .run =
                      [&] {
                        c = twin::dot(a, b);
                        finish();
                      },
                  .check = [&] { return in.multiply_to(c); }},
                 baselines());
}

template <class T>
result floating_product(const std::string& name, const std::string& type, const char* routine) {
  constexpr int n = resident_order;
  const factors<T> in(n);
  const std::size_t bytes = in.a.size() * sizeof(T);
  const auto a = device_memory<T>(in.a.size());
  const auto b = device_memory<T>(in.a.size());
  const auto c = device_memory<T>(in.a.size());
  check(cudaMemcpy(a.get(), in.a.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(b.get(), in.b.data(), bytes, cudaMemcpyHostToDevice));

  const auto handle = cublas_handle();
  const auto direct = [&]() -> std::vector<contender> {
    auto* gemm = cublas_function<cublasStatus_t(
        cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*, const T*,
        int, const T*, int, const T*, T*, int)>(routine);
    return {{.name = "cuBLAS",
             .run =
                 [&, gemm] {
                   alignas(16) const T one = 1;
                   alignas(16) const T zero = 0;
                   gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, a.get(),
                        n, &zero, c.get(), n);
                   finish();
                 },
             .check =
                 [&] {
                   std::vector<T> values(in.a.size());
                   check(cudaMemcpy(values.data(), c.get(), bytes, cudaMemcpyDeviceToHost));
                   return in.multiply_to(values.data());
                 }}};
  };
  return resident_product({.name = name,
                           .title = "dot on the GPU, 4096 x 4096 " + type,
                           .must = 0.97,
                           .aim = 1,
                           .repeats = 21},
                          in, direct);
}

template <class T>
result integer_product(const std::string& name, const std::string& values, int bits, double must,
                       double aim) {
  return resident_product({.name = name,
                           .title = "Exact dot on the GPU, 4096 x 4096 " + values,
                           .against = {"CuPy"},
                           .must = must,
                           .aim = aim},
                          factors<T>(resident_order, bits),
                          [] { return std::vector<contender>(); });
}

/// From two std::vectors to a result in fresh host memory, as CuPy goes from and to NumPy.
result product_from_host(const std::string& name, const factors<double>& in) {
  const twin::place gpu = twin::current_place();
  twin::matrix<double> c;
  return measure({.name = name,
                  .title = "dot from and to the host, 8192 x 8192 float64",
                  .against = {"CuPy"},
                  .must = 3.5},
                 {.prepare = [&] { c = twin::matrix<double>(); },
                  .run =
                      [&] {
                        c = twin::dot(twin::matrix<double>::from(in.a, {in.n, in.n}, gpu),
                                      twin::matrix<double>::from(in.b, {in.n, in.n}, gpu));
                        c.read(twin::host).close();
                      },
                  .check = [&] { return in.multiply_to(c); }},
                 {});
}

/// Arrays that the host has just written, against the time that the link needs for their bytes.
result product_of_mirrors(const std::string& name, const factors<double>& in) {
  const auto a = twin::matrix<double>::from(in.a, {in.n, in.n});
  const auto b = twin::matrix<double>::from(in.b, {in.n, in.n});
  const twin::matrix<double> c({in.n, in.n});

  const auto touch = [&] {
    a.read_write(twin::host).close();
    b.read_write(twin::host).close();
  };

  const std::size_t count = in.a.size();
  const std::size_t bytes = count * sizeof(double);
  const auto pinned = pinned_memory<double>(2 * count);
  const auto on_gpu = device_memory<double>(count);
  std::ranges::copy(in.a, pinned.get());
  const auto copy_only = [&] {
    check(cudaMemcpyAsync(on_gpu.get(), pinned.get(), bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpyAsync(on_gpu.get(), pinned.get(), bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpyAsync(pinned.get() + count, on_gpu.get(), bytes, cudaMemcpyDeviceToHost));
    finish();
  };
  const auto right = [&] { return in.multiply_to(c); };
  const auto multiply = [&] {
    twin::dot_into(c, a, b);
    c.read(twin::host).close();
  };
  // Earlier runs leave the right values on the GPU, where they would hide a late or missing band.
  const auto right_from_zeros = [&] {
    for (const auto& each : {a, b, c}) each.fill(0, twin::current_place());
    {
      const auto a_values = a.overwrite(twin::host);
      const auto b_values = b.overwrite(twin::host);
      std::ranges::copy(in.a, a_values.data());
      std::ranges::copy(in.b, b_values.data());
    }
    multiply();
    return right();
  };
  return measure(
      {.name = name, .title = "The same between arrays that are used again", .aim = 1 / 1.2},
      {.prepare = touch, .run = multiply, .check = [&] { return right() && right_from_zeros(); }},
      {{.name = "pinned copies alone",
        .run = copy_only,
        .check = [&] { return std::memcmp(pinned.get() + count, in.a.data(), bytes) == 0; }},
       {.name = "twinarray, uploading first",
        .prepare = touch,
        .run =
            [&] {
              a.prefetch(twin::current_place());
              b.prefetch(twin::current_place());
              multiply();
            },
        .check = right}});
}

result solve_from_host(const std::string& name) {
  const twin::place gpu = twin::current_place();
  const equations in(large_order);
  std::vector<double> x;
  return measure({.name = name,
                  .title = "solve from and to the host, 8192 x 8192 float64",
                  .against = {"CuPy"},
                  .must = 1.6,
                  .aim = 2.5},
                 {.run =
                      [&] {
                        x = twin::solve(twin::matrix<double>::from(in.a, {in.n, in.n}, gpu),
                                        twin::vector<double>::from(in.b, gpu))
                                .to_vector();
                      },
                  .check = [&] { return in.are_solved_by(x); }},
                 {});
}

void on_gpu(report& out) {
  const twin::use guard(twin::device::cuda());
  std::string name;
  const auto wants = [&](const char* row) {
    return out.wants(name = std::string("linalg/") + row);
  };
  using std::complex;
  if (wants("dot_f32")) out.add(floating_product<float>(name, "float32", "cublasSgemm_v2"));
  if (wants("dot_f64")) out.add(floating_product<double>(name, "float64", "cublasDgemm_v2"));
  if (wants("dot_c64")) {
    out.add(floating_product<complex<float>>(name, "complex64", "cublasCgemm_v2"));
  }
  if (wants("dot_c128")) {
    out.add(floating_product<complex<double>>(name, "complex128", "cublasZgemm_v2"));
  }

  std::vector<result> rows;
  if (wants("dot_i32")) rows.push_back(integer_product<std::int32_t>(name, "int32", 32, 2.5, 4));
  if (wants("dot_i64")) rows.push_back(integer_product<std::int64_t>(name, "int64", 64, 3.5, 5));
  if (wants("dot_i64_small")) {
    rows.push_back(integer_product<std::int64_t>(name, "int64 of 12-bit values", 12, 3.5, 5));
  }
  if (wants("dot_from_host")) rows.push_back(product_from_host(name, factors<double>(large_order)));
  if (wants("dot_of_mirrors"))
    rows.push_back(product_of_mirrors(name, factors<double>(large_order)));
  if (wants("solve_from_host")) rows.push_back(solve_from_host(name));
  add_with_python(out, std::move(rows));
}

const registration gpu_rows("linalg", needs::gpu, on_gpu);

}  // namespace
}  // namespace bench::linalg
