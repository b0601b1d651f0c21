// Eight threads do random work on private and shared arrays under a tight memory budget, and check
// every value that they read against plain arrays. It runs on the default device.

#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <string_view>
#include <thread>

#include "worker.hpp"

namespace soak {
namespace {

constexpr index budget = thread_count * worker::most_bytes_needed;
static_assert(thread_count * worker::private_count * least_rows * columns * index{sizeof(value)} >
                  3 * budget / 2,
              "the arrays must not fit");

/// Caches fill during the first of these, and resident memory must then stay flat.
constexpr int rounds = 4;
constexpr index most_growth = 8 << 20;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

struct options {
  index steps = 1000000;
  index seed = 1;
  index page_size = 0;  ///< For sim. With it, one array is four times the budget.
};

std::optional<options> parse(const std::vector<std::string_view>& words) {
  options result;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const std::map<std::string_view, index*> numbers{
        {"--steps", &result.steps}, {"--seed", &result.seed}, {"--page-size", &result.page_size}};
    if (i + 1 == words.size() || !numbers.contains(words[i])) return {};
    index& number = *numbers.at(words[i]);
    const std::string_view text = words[i + 1];
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    if (problem != std::errc() || end != text.end() || number < 1) return {};
  }
  return result;
}

index resident_bytes() {
  malloc_trim(0);  // Free pages that the allocator keeps are not the library's.
  index pages = 0;
  index resident = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages >> resident)) {
    throw std::runtime_error("/proc/self/statm cannot be read");
  }
  return resident * sysconf(_SC_PAGESIZE);
}

/// The default device, and on `sim` also a peer of it and one that is not.
std::vector<twin::device> devices_to_use() {
  const twin::device first = twin::default_device();
  if (first.kind() != twin::device_kind::sim) return {first};
  return {first, twin::device::sim(first.ordinal() ^ 1), twin::device::sim(first.ordinal() ^ 2)};
}

void require_at_most(index bytes, const std::vector<twin::device>& devices) {
  for (const twin::device& each : devices) {
    if (const index used = twin::memory_in_use(each); used > bytes) {
      throw std::runtime_error(each.name() + " holds " + std::to_string(used) + " bytes");
    }
  }
}

/// The workers take `steps` between them. Returns false, having said why, if one fails.
bool run_round(std::vector<worker>& workers, const commons& shared, index steps) {
  std::atomic<index> taken{0};
  std::atomic<bool> failed{false};
  std::vector<std::thread> threads;
  threads.reserve(workers.size());
  for (worker& each : workers) {
    threads.emplace_back([&, self = &each] {
      try {
        // Relaxed, or the count itself would order the threads and hide races from a sanitizer.
        for (index n = 0; (n = taken.fetch_add(1, std::memory_order_relaxed)) < steps && !failed;) {
          self->step();
          // Asking starts the deferred results, so there are stretches without it.
          if (n / 256 % 2 == 0) require_at_most(budget, shared.devices);
        }
        self->check_everything();
      } catch (const std::exception& cause) {
        if (!failed.exchange(true)) std::cerr << "soak: " << cause.what() << '\n';
      }
    });
  }
  for (std::thread& each : threads) each.join();
  return !failed;
}

bool run(const options& chosen) {
  const std::vector<twin::device> devices = devices_to_use();
  for (const twin::device& each : devices) {
    if (each.kind() != twin::device_kind::cpu) twin::set_memory_budget(each, budget);
    if (chosen.page_size > 0) twin::sim::set_page_size(each, chosen.page_size);
  }
  std::vector<index> resident;
  {
    constexpr index vast_rows = 4 * budget / thread_count / columns / index{sizeof(value)};
    commons shared(devices, chosen.page_size > 0 ? vast_rows : 0);
    std::vector<worker> workers;
    workers.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) workers.emplace_back(shared, i, chosen.seed);
    for (int round = 0; round < rounds; ++round) {
      if (!run_round(workers, shared, (chosen.steps + round) / rounds)) return false;
      resident.push_back(resident_bytes());
    }
  }
  require_at_most(0, devices);

  std::cout << chosen.steps << " steps on " << devices.front() << " gave the right values\n"
            << twin::stats() << "\nresident KiB after each quarter:";
  for (const index bytes : resident) std::cout << ' ' << bytes / 1024;
  std::cout << (sanitized ? " (not checked, as a sanitizer keeps freed memory)\n" : "\n");
  if (!sanitized && resident.back() - resident.front() > most_growth) {
    throw std::runtime_error("resident memory grew");
  }
  return true;
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) {
  const auto chosen = soak::parse({argv + 1, argv + argc});
  if (!chosen) {
    std::cerr << "usage: twin_soak [--steps N] [--seed N] [--page-size N], where N is a whole "
                 "number above zero\n";
    return 2;
  }
  try {
    return soak::run(*chosen) ? 0 : 1;
  } catch (const std::exception& cause) {
    std::cerr << "soak: " << cause.what() << '\n';
    return 1;
  }
}
