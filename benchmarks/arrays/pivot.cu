// Gauss-Jordan inversion in place, in which the host reads each pivot and sets it to one.
// Every contender runs the same two kernels for each row.

#include <thrust/device_ptr.h>

#include <cmath>
#include <cstring>
#include <random>
#include <twin/copy.hpp>
#include <vector>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"

namespace bench {

namespace {

constexpr int n = 1024;
constexpr std::size_t bytes = sizeof(float) * n * n;

__device__ float column[n];
__device__ float pivot_on_device;

template <bool AllOnDevice>
__global__ void divide(float* a, int k, float pivot) {
  const int j = blockIdx.x * 256 + threadIdx.x;
  a[k * n + j] /= AllOnDevice ? pivot_on_device : pivot;
  if (j != k) column[j] = a[j * n + k];
}

template <bool AllOnDevice>
__global__ void eliminate(float* a, int k) {
  const int j = blockIdx.x * 256 + threadIdx.x;
  const int i = blockIdx.y;
  if (i == k) return;
  float value = (j == k ? 0 : a[i * n + j]) - column[i] * a[k * n + j];
  if (AllOnDevice && i == k + 1 && j == k + 1) {
    pivot_on_device = value;
    value = 1;
  }
  a[i * n + j] = value;
}

template <bool AllOnDevice = false>
void step(float* a, int k, float pivot) {
  divide<AllOnDevice><<<n / 256, 256>>>(a, k, pivot);
  eliminate<AllOnDevice><<<dim3(n / 256, n), 256>>>(a, k);
}

__global__ void take_first_pivot(float* a) {
  pivot_on_device = *a;
  *a = 1;
}

__global__ void set_to_one(float* element) { *element = 1; }

/// Writes a ticket and a value to mapped host memory in one store.
template <bool SetToOne>
__global__ void post(float* element, volatile std::uint64_t* mailbox, std::uint64_t ticket) {
  *mailbox = ticket << 32 | __float_as_uint(*element);
  if (SetToOne) *element = 1;
}

template <bool SetToOne>
float read_by_mailbox(float* element, volatile std::uint64_t* mailbox) {
  const std::uint64_t ticket = (*mailbox >> 32) + 1;
  post<SetToOne><<<1, 1>>>(element, mailbox, ticket);
  for (int spins = 1; *mailbox >> 32 != ticket; ++spins) {
    if (spins % (1 << 20) == 0) finish();  // A fault must not hang the loop.
  }
  const auto bits = static_cast<std::uint32_t>(*mailbox);
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// Diagonally dominant, so that no rows need to be exchanged.
std::vector<float> random_matrix() {
  std::mt19937 random(3);
  std::vector<float> a(n * n);
  for (float& value : a) value = std::uniform_real_distribution<float>(0, 1)(random);
  for (int i = 0; i < n; ++i) a[i * n + i] += n;
  return a;
}

/// Whether `inverse` undoes `a` on a test vector, in double precision.
bool inverts(const std::vector<float>& a, const std::vector<float>& inverse) {
  const auto times = [](const std::vector<float>& matrix, const std::vector<double>& x) {
    std::vector<double> y(n);
    for (int i = 0; i < n * n; ++i) y[i / n] += matrix[i] * x[i % n];
    return y;
  };
  std::vector<double> x(n);
  for (int i = 0; i < n; ++i) x[i] = 2 + std::sin(i);
  const std::vector<double> back = times(inverse, times(a, x));
  for (int i = 0; i < n; ++i) {
    if (!(std::abs(back[i] - x[i]) < 1e-4)) return false;
  }
  return true;
}

void pivot_loop(report& out) {
  const auto gpu = twin::device::cuda();
  const std::vector<float> input = random_matrix();
  const twin::matrix<float> a({n, n});
  const auto device = device_memory<float>(n * n);
  const auto managed = managed_memory<float>(n * n);
  const auto pinned = pinned_memory<float>(n * n);
  const auto mailbox = pinned_memory<std::uint64_t>(1);
  mailbox[0] = 0;

  // `take_pivot` returns an element's value and sets it to one.
  const auto plain = [&](const char* name, float* m, int repeats, auto take_pivot) -> contender {
    return {.name = name,
            .prepare =
                [&, m] {
                  check(cudaMemcpy(m, input.data(), bytes, cudaMemcpyDefault));
                  finish();
                },
            .run =
                [=] {
                  for (int k = 0; k < n; ++k) step(m, k, take_pivot(m + k * n + k));
                  finish();
                },
            .check =
                [&, m] {
                  std::vector<float> inverse(n * n);
                  check(cudaMemcpy(inverse.data(), m, bytes, cudaMemcpyDefault));
                  return inverts(input, inverse);
                },
            .repeats = repeats};
  };
  float* const d = device.get();

  const contender with_memcpy = plain("cudaMemcpy", d, 0, [](float* element) {
    float pivot = 0;
    const float one = 1;
    check(cudaMemcpy(&pivot, element, sizeof pivot, cudaMemcpyDeviceToHost));
    check(cudaMemcpy(element, &one, sizeof one, cudaMemcpyHostToDevice));
    return pivot;
  });
  const contender with_thrust = plain("Thrust", d, 0, [](float* element) {
    const float pivot = *thrust::device_pointer_cast(element);
    *thrust::device_pointer_cast(element) = 1;
    return pivot;
  });
  const contender with_mailbox = plain("hand-written mailbox", d, 0, [&](float* element) {
    const float pivot = read_by_mailbox<false>(element, mailbox.get());
    set_to_one<<<1, 1>>>(element);
    return pivot;
  });
  const contender with_one_kernel = plain("hand-written exchange", d, 0, [&](float* element) {
    return read_by_mailbox<true>(element, mailbox.get());
  });
  const contender with_managed = plain("managed", managed.get(), 3, [](float* element) {
    finish();
    return std::exchange(*element, 1.0F);
  });
  const contender with_whole_array = plain("whole array, pinned", d, 3, [&](float* element) {
    check(cudaMemcpy(pinned.get(), d, bytes, cudaMemcpyDeviceToHost));
    const float pivot = std::exchange(pinned[element - d], 1.0F);
    check(cudaMemcpyAsync(d, pinned.get(), bytes, cudaMemcpyHostToDevice));
    return pivot;
  });
  contender all_on_device = with_memcpy;
  all_on_device.name = "pivots kept on the GPU";
  all_on_device.run = [=] {
    take_first_pivot<<<1, 1>>>(d);
    for (int k = 0; k < n; ++k) step<true>(d, k, 0);
    finish();
  };

  const auto tracked = [&](auto take_pivot) -> contender {
    return {.prepare =
                [&] {
                  twin::copy(input, a, gpu);
                  a.prefetch(gpu);
                  finish();
                },
            .run =
                [&, take_pivot] {
                  for (int k = 0; k < n; ++k) {
                    const float pivot = take_pivot(k);
                    const auto m = a.read_write(gpu);
                    step(m.data(), k, pivot);
                  }
                  finish();
                },
            .check = [&] { return inverts(input, a.to_vector()); }};
  };
  const auto add = [&](const char* name, const std::string& how, double must, const contender& twin,
                       const contender& by_hand) {
    if (!out.wants(name)) return;
    out.add(measure(
        {.name = name,
         .title = "Gauss-Jordan, n = 1024; the host " + how,
         .against = {"cudaMemcpy", "Thrust"},
         .must = must,
         .aim = 2},
        twin, {with_memcpy, with_thrust, by_hand, all_on_device, with_managed, with_whole_array}));
  };
  const auto read_then_set = [&](int k) {
    const float pivot = a(k, k);
    a(k, k) = 1;
    return pivot;
  };
  const auto exchange = [&](int k) { return a.exchange(k, k, 1.0F); };
  add("pivot_loop", "reads and sets each pivot", 1.35, tracked(read_then_set), with_mailbox);
  add("pivot_loop/exchange", "exchanges each pivot", 1.6, tracked(exchange), with_one_kernel);
}

const registration pivot_loop_row("pivot_loop", needs::gpu, pivot_loop);

}  // namespace

}  // namespace bench
