// Fails each heap allocation of a call in turn. The call must succeed or throw; the array must keep
// its old values or get the new ones, and be left with no scope, claim or hold.

#include <cstdlib>
#include <new>
#include <twin/twin.hpp>

#include "support/checks.hpp"

namespace {

/// The number of this thread's allocations until one fails; negative if none is to.
thread_local long allocations_left = -1;

}  // namespace

// The library's calls come here too.
void* operator new(std::size_t bytes) {
  void* const block = allocations_left-- == 0 ? nullptr : std::malloc(bytes + 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocations_left-- == 0 ? nullptr : std::malloc(bytes + 1);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

namespace twin_test {
namespace {

using twin::host;
using twin::range;
using grid = twin::matrix<int>;

constexpr index rows = 12;
constexpr index columns = 10;

/// An array with something of everything: pieces on the host and on two devices, zeros, logged
/// writes and a cached read.
struct scene {
  scene() {
    count_up(a.slice(range{0, 6}, twin::all).overwrite(gpu), 1);
    count_up(a.slice(range{3, 9}, range{2, 7}).overwrite(other), 100);
    // nvcc's wrapper of those kernels allocates, so they must not be left to run during the call.
    for (const twin::device& each : devices) twin::stream::default_of(each).synchronize();
    count_up(a.slice(range{5, 7}, range{0, 4}).overwrite(host), 200);
    for (index i = 0; i < 40; ++i) a.set(i % rows, i * 7 % columns, -1);
    static_cast<void>(a.get(1, 1));
  }

  std::vector<twin::device> devices = fresh_sims(3);
  twin::device gpu = devices[0];
  twin::device other = devices[2];
  twin::stream stream{gpu};
  ints callers = repeated(rows * columns, 9);
  grid a{{rows, columns}};
};

struct heap_case {
  const char* name;
  void (*call)(scene&);
};

const std::array cases{
    heap_case{"host_scope", [](scene& s) { s.a.read_write(host)(2, 3) = 5; }},
    heap_case{"device_scope", [](scene& s) { s.a.read_write(s.stream).close(); }},
    heap_case{"slice_scope", [](scene& s) { s.a.column(4).read_write(s.other).close(); }},
    heap_case{"get",
              [](scene& s) {
                for (index i = 0; i < rows; ++i) static_cast<void>(int{s.a(i, 5)});
              }},
    heap_case{"set", [](scene& s) { s.a(5, 1) = 3; }},
    heap_case{"exchange", [](scene& s) { s.a.exchange(0, 5, 3); }},
    heap_case{"fill", [](scene& s) { s.a.slice(range{2, 11}, range{1, 8}).fill(4, s.stream); }},
    heap_case{"copy", [](scene& s) { twin::copy(s.a.row(4), s.a.row(10), s.gpu); }},
    heap_case{"copy_in", [](scene& s) { twin::copy(s.callers, s.a); }},
    heap_case{"stepped_read",
              [](scene& s) {
                static_cast<void>(s.a.slice(range{0, rows, 3}, range{0, columns, 2}).to_vector());
              }},
    heap_case{"clone", [](scene& s) { s.a = s.a.clone(); }},
    heap_case{"map", [](scene& s) { twin::add_into(s.a, s.a, s.a, s.stream); }},
    heap_case{"map_on_cpu", [](scene& s) { twin::add_into(s.a, s.a, s.a, twin::device::cpu()); }},
    heap_case{"fused",
              [](scene& s) {
                const twin::use current(s.gpu);
                s.a.row(1) += (s.a * 3 + 1).row(2) - s.a.row(1);
              }},
    heap_case{"deferred",
              [](scene& s) {
                const grid result = twin::multiply(s.a, 3, s.gpu);
                twin::add_into(s.a.row(2), s.a.row(3), 1, s.stream);
              }},
    heap_case{"sort_on_cpu",
              [](scene& s) { twin::sort_into(s.a.column(3), s.a.column(3), twin::device::cpu()); }},
    heap_case{"sum", [](scene& s) { twin::sum_into(s.a.slice(8, 3), s.a.row(4), s.stream); }},
    heap_case{
        "sum_along",
        [](scene& s) { twin::sum_into(s.a.row(2), s.a, twin::axis{0}, twin::device::cpu()); }},
    heap_case{"put",
              [](scene& s) {
                const auto at = twin::vector<int>::from({3, 70, 3});
                twin::put(s.a, at, at, s.stream);
              }},
    heap_case{"put_rows",
              [](scene& s) {
                const auto at = twin::vector<int>::from({3, 7, 3});
                twin::put(s.a, at, s.a.slice(range{0, 3}, twin::all), twin::axis{0}, s.stream);
              }},
    heap_case{
        "masked_assign",
        [](scene& s) { twin::masked_assign(s.a, twin::greater(s.a, 20, s.stream), 5, s.stream); }},
    heap_case{"product",
              [](scene& s) {
                const auto corner = s.a.slice(range{0, 4}, range{0, 4});
                twin::dot_into(s.a.slice(range{8, 12}, range{0, 4}), corner, corner, s.stream);
              }},
    heap_case{"prefetch", [](scene& s) { s.a.prefetch(host); }},
    heap_case{"force_copy", [](scene& s) { s.a.force_copy_to(s.other); }},
    heap_case{"release", [](scene& s) { s.a.release(s.gpu); }},
    heap_case{"grow", [](scene& s) { s.a.resize(500); }},
    heap_case{"shrink", [](scene& s) { s.a.resize(4); }},
    heap_case{"keep_address", [](scene& s) { static_cast<void>(s.a.keep_address(s.gpu)); }},
    heap_case{"attach",
              [](scene& s) { s.a.attach(s.callers.data(), host, twin::contents::stale); }},
    heap_case{"wrap_and_drop",
              [](scene& s) {
                twin::copy(s.a, grid::wrap(s.callers.data(), {rows, columns}, host), s.gpu);
              }},
    heap_case{"evict",
              [](scene& s) {
                twin::set_memory_budget(s.gpu, twin::memory_in_use(s.gpu));
                grid({rows, columns}).read_write(s.gpu).close();
              }},
    heap_case{"drop", [](scene& s) { s.a = grid({1, 1}); }}};

class failing_heap : public testing::TestWithParam<heap_case> {};
INSTANTIATE_TEST_SUITE_P(calls, failing_heap, testing::ValuesIn(cases),
                         [](const auto& run) { return run.param.name; });

TEST_P(failing_heap, a_call_is_done_whole_or_not_at_all) {
  const ints before = scene().a.to_vector();
  scene undisturbed;
  GetParam().call(undisturbed);
  const ints after = undisturbed.a.to_vector();

  long n = 0;
  for (bool reached = true; reached; ++n) {
    std::vector<twin::device> devices;
    {
      scene s;
      devices = s.devices;
      bool threw = true;
      allocations_left = n;
      try {
        GetParam().call(s);
        threw = false;
      } catch (const std::bad_alloc&) {       // NOLINT(bugprone-empty-catch): `threw` says so
      } catch (const twin::out_of_memory&) {  // NOLINT(bugprone-empty-catch)
      }
      reached = std::exchange(allocations_left, -1) < 0;
      SCOPED_TRACE(testing::Message() << "allocation " << n << (threw ? " threw" : " passed"));
      twin::set_memory_budget(s.gpu, 64 * MiB);
      ASSERT_EQ(seen_at(n % 2 == 0 ? s.gpu : s.other, s.a), threw ? before : after);
      ASSERT_EQ(s.a.to_vector(), threw ? before : after);
      s.a.release(s.gpu);
      s.a.release(s.other);
      s.a.read_write(twin::stream(s.gpu)).close();
    }
    for (const twin::device& each : devices) ASSERT_EQ(twin::memory_in_use(each), 0) << n;
  }
  RecordProperty("allocations", static_cast<int>(n - 1));
}

}  // namespace
}  // namespace twin_test
