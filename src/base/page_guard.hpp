#pragma once

// Page protection for checked mode and sim. A touch of guarded pages is reported, and then allowed.

#include <cstddef>
#include <functional>
#include <string>
#include <twin/shape.hpp>

namespace twin::detail {

/// Guards the whole pages within a range, which must stay mapped while this object lives.
class page_guard {
 public:
  page_guard(std::byte* data, index bytes);

  /// Leaves the pages open.
  ~page_guard();

  page_guard(const page_guard&) = delete;
  page_guard& operator=(const page_guard&) = delete;

  /// Closes the whole pages within part of the range. A touch is reported as `mistake`.
  void close(std::byte* data, index bytes, std::string mistake);
  void open() noexcept;

  /// Changes the report of the guard, if any, that covers `address`.
  static void describe(const std::byte* address, std::string mistake);

 private:
  friend struct page_guards;

  std::byte* begin_;
  std::byte* end_;
  std::byte* closed_begin_ = nullptr;
  std::byte* closed_end_ = nullptr;
  std::string mistake_;
};

/// Catches touches of the inaccessible pages of a range. It makes the page writable, so that the
/// thread can go on, and calls `touched` on that thread.
class page_trap {
 public:
  page_trap(std::byte* data, index bytes, std::function<void()> touched);
  ~page_trap();

  page_trap(const page_trap&) = delete;
  page_trap& operator=(const page_trap&) = delete;

 private:
  friend struct page_guards;

  std::byte* begin_;
  std::byte* end_;
  std::function<void()> touched_;
};

/// While one of these lives, a touch of any guarded page is taken to be a simulated device's own.
/// The pages that it opened close again when the last one goes.
class device_at_work {
 public:
  device_at_work();
  ~device_at_work();

  device_at_work(const device_at_work&) = delete;
  device_at_work& operator=(const device_at_work&) = delete;
};

}  // namespace twin::detail
