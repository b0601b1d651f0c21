#include "base/page_guard.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <map>
#include <vector>

#include "base/mistakes.hpp"
#include "base/process.hpp"
#include "base/sizes.hpp"

namespace twin::detail {

namespace {

std::byte* page_below(std::byte* address) noexcept {
  return address - reinterpret_cast<std::uintptr_t>(address) % unsigned_size(sysconf(_SC_PAGESIZE));
}

std::byte* page_above(std::byte* address) noexcept {
  return page_below(address + sysconf(_SC_PAGESIZE) - 1);
}

void set_access(std::byte* begin, std::byte* end, int access) noexcept {
  if (begin < end) mprotect(begin, unsigned_size(end - begin), access);
}

}  // namespace

/// A fault is raised by the thread's own access, and never under this lock, so the handler may take
/// it.
struct page_guards {
  page_guards() { install(); }

  void install() {
    struct sigaction ours{};
    ours.sa_sigaction = on_fault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &ours, &previous);
  }

  /// The owner of the handler before this one removes both when it puts the default back, as
  /// Python's faulthandler does at the end of a test run.
  void reinstall_if_removed() {
    struct sigaction current{};
    sigaction(SIGSEGV, nullptr, &current);
    if (current.sa_handler == SIG_DFL) install();
  }

  page_guard* covering(const std::byte* address) {
    const auto after = guards.upper_bound(address);
    if (after == guards.begin()) return nullptr;
    page_guard* guard = std::prev(after)->second;
    return std::less<>()(address, guard->end_) ? guard : nullptr;
  }

  void open(page_guard& guard) {
    set_access(guard.closed_begin_, guard.closed_end_, PROT_READ | PROT_WRITE);
    guard.closed_begin_ = guard.closed_end_ = nullptr;
    std::erase(opened_for_devices, &guard);
  }

  void close_after_devices() {
    for (const page_guard* guard : opened_for_devices) {
      set_access(guard->closed_begin_, guard->closed_end_, PROT_NONE);
    }
    opened_for_devices.clear();
  }

  bool spring_trap(std::byte* address) {
    const auto after = traps.upper_bound(address);
    if (after == traps.begin()) return false;
    const page_trap& trap = *std::prev(after)->second;
    if (!std::less<>()(address, trap.end_)) return false;
    set_access(page_below(address), page_above(address + 1), PROT_READ | PROT_WRITE);
    trap.touched_();
    return true;
  }

  bool handle(std::byte* address) {
    const std::scoped_lock lock(mutex);
    page_guard* const guard = covering(address);
    if (guard == nullptr) return spring_trap(address);
    if (guard->closed_begin_ == nullptr) return true;  // Another thread has just opened it.
    if (devices_at_work > 0) {
      set_access(guard->closed_begin_, guard->closed_end_, PROT_READ | PROT_WRITE);
      if (std::ranges::find(opened_for_devices, guard) == opened_for_devices.end()) {
        opened_for_devices.push_back(guard);
      }
      return true;
    }
    open(*guard);
    report_mistake(guard->mistake_, guard->mistake_);
    return true;
  }

  static void on_fault(int signal, siginfo_t* fault, void* context) {
    auto& self = immortal<page_guards>();
    const int saved_errno = errno;
    const bool handled =
        fault->si_code == SEGV_ACCERR && self.handle(static_cast<std::byte*>(fault->si_addr));
    errno = saved_errno;
    if (handled) return;
    if ((self.previous.sa_flags & SA_SIGINFO) != 0) {
      self.previous.sa_sigaction(signal, fault, context);
    } else {
      // A fault comes again on return, to the old handler. A signal that was sent does not.
      sigaction(SIGSEGV, &self.previous, nullptr);
      if (fault->si_code <= 0) raise(signal);
    }
  }

  fork_safe_mutex mutex;
  std::map<const std::byte*, page_guard*> guards;
  std::map<const std::byte*, const page_trap*> traps;
  std::vector<const page_guard*> opened_for_devices;  ///< Has room for every guard.
  int devices_at_work = 0;
  struct sigaction previous{};
};

page_guard::page_guard(std::byte* data, index bytes)
    : begin_(page_above(data)), end_(page_below(data + bytes)) {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  all.opened_for_devices.reserve(std::bit_ceil(all.guards.size() + 1));
  if (begin_ < end_) all.guards[begin_] = this;
}

page_guard::~page_guard() {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  all.open(*this);
  if (begin_ < end_) all.guards.erase(begin_);
}

void page_guard::close(std::byte* data, index bytes, std::string mistake) {
  std::byte* const begin = std::max(begin_, page_above(data));
  std::byte* const end = std::min(end_, page_below(data + bytes));
  if (begin >= end) return;
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  if (closed_begin_ != nullptr && closed_begin_ <= begin && end <= closed_end_) return;
  // One interval is kept closed: the new one, with the old if they touch.
  if (closed_begin_ == nullptr || begin > closed_end_ || end < closed_begin_) {
    all.open(*this);
    closed_begin_ = begin;
    closed_end_ = end;
  }
  closed_begin_ = std::min(closed_begin_, begin);
  closed_end_ = std::max(closed_end_, end);
  mistake_ = std::move(mistake);
  all.reinstall_if_removed();
  set_access(closed_begin_, closed_end_, PROT_NONE);
}

void page_guard::open() noexcept {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  all.open(*this);
}

void page_guard::describe(const std::byte* address, std::string mistake) {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  if (page_guard* guard = all.covering(address)) guard->mistake_ = std::move(mistake);
}

page_trap::page_trap(std::byte* data, index bytes, std::function<void()> touched)
    : begin_(data), end_(data + bytes), touched_(std::move(touched)) {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  all.traps[begin_] = this;
  all.reinstall_if_removed();
}

page_trap::~page_trap() {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  all.traps.erase(begin_);
}

device_at_work::device_at_work() {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  if (all.devices_at_work++ == 0) all.reinstall_if_removed();
}

device_at_work::~device_at_work() {
  auto& all = immortal<page_guards>();
  const std::scoped_lock lock(all.mutex);
  if (--all.devices_at_work == 0) all.close_after_devices();
}

}  // namespace twin::detail
