#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "device/backend.hpp"
#include "platform/lazy_stream.hpp"

namespace twin_test {

using twin::index;

/// The least that a device can be: memory of its own, and streams whose work runs when the host
/// waits for it.
class tiny_backend final : public twin::detail::backend {
 public:
  using stream_handle = twin::detail::stream_handle;
  using event_handle = twin::detail::event_handle;
  using strided_copy = twin::detail::strided_copy;
  using memory_kind = twin::detail::memory_kind;

  tiny_backend() : backend("tiny:0") {}

  /// A stream that is to seem as if it were being captured into a graph.
  std::atomic<stream_handle> captured{nullptr};

  /// Whether `data` is in memory that this device has allocated.
  [[nodiscard]] bool owns(const std::byte* data);

  [[nodiscard]] twin::detail::device_limits limits() const override {
    return {index{1} << 34, index{1} << 30};
  }
  [[nodiscard]] std::string description() const override { return "tiny device"; }

  std::byte* allocate(stream_handle stream, index bytes) override;
  void deallocate(stream_handle stream, std::byte* data, index bytes) override;
  void trim() override {}
  bool reaches(backend& /*peer*/) override { return false; }

  stream_handle default_stream() override { return &default_stream_; }
  stream_handle create_stream() override;
  void destroy_stream(stream_handle /*stream*/) noexcept override {}
  bool is_capturing(stream_handle stream) override { return stream == captured; }

  event_handle record(stream_handle stream) override { return new lazy_stream::event(now(stream)); }
  void record_again(event_handle event, stream_handle stream) override {
    as_event(event) = now(stream);
  }
  void recycle(event_handle event) noexcept override { delete &as_event(event); }
  void wait(stream_handle stream, event_handle event) override;
  bool query(event_handle event) override { return as_event(event).is_done(); }
  void synchronize_event(event_handle event) override;
  void synchronize_stream(stream_handle stream) override;

  bool try_dma(stream_handle stream, const twin::detail::dma_copy& copy) override;
  void copy_by_kernel(stream_handle stream, const strided_copy& copy, memory_kind from,
                      memory_kind to) override;
  void fill(stream_handle stream, const strided_copy& target,
            std::span<const std::byte> value) override;
  void scatter(stream_handle stream, const twin::detail::scatter_list& list) override;
  void fetch(stream_handle stream, const std::byte* from, std::span<std::byte> to) override;
  void exchange(stream_handle stream, std::byte* word, std::span<std::byte> value) override;
  void run_cpu_kernel(stream_handle stream, std::function<void()> kernel) override;

 private:
  static lazy_stream::event& as_event(event_handle event) {
    return *static_cast<lazy_stream::event*>(event);
  }
  static lazy_stream::event now(stream_handle stream) {
    return static_cast<lazy_stream*>(stream)->now();
  }

  std::mutex mutex_;
  std::map<const std::byte*, index> allocations_;
  lazy_stream default_stream_;
  std::deque<lazy_stream> streams_;  ///< Kept for good, as events point to them.
};

}  // namespace twin_test
