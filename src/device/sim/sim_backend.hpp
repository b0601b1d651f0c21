#pragma once

#include <atomic>
#include <twin/sim.hpp>

#include "device/backend.hpp"
#include "device/result_ring.hpp"
#include "device/sim/scheduler.hpp"
#include "device/sim/sim_addresses.hpp"

namespace twin::detail {

/// A simulated GPU. It refuses what CUDA refuses, faults where CUDA would, and can be told to fail.
/// Devices 2k and 2k + 1 are peers, so both ways of copying between devices get tested.
class sim_backend final : public backend {
 public:
  explicit sim_backend(int ordinal);

  void set_owner(device_state& owner) noexcept { owner_ = &owner; }
  [[nodiscard]] device_state& owner() const noexcept { return *owner_; }
  void set_page_size(index bytes) noexcept { addresses_.set_granularity(bytes); }
  void fail_call(index n, sim::failure how) noexcept;
  [[nodiscard]] index call_count() const noexcept { return calls_; }

  /// Counts a call, and says whether it is the one that must fail.
  bool call_fails();

  [[nodiscard]] device_limits limits() const override;
  [[nodiscard]] std::string description() const override { return "simulated GPU"; }

  std::byte* allocate(stream_handle stream, index bytes) override;
  void deallocate(stream_handle stream, std::byte* data, index bytes) override;
  void trim() override {}
  address_space* addresses() override {
    return addresses_.granularity() > 0 ? &addresses_ : nullptr;
  }
  bool reaches(backend& peer) override;

  stream_handle default_stream() override { return default_stream_; }
  stream_handle create_stream() override;
  void destroy_stream(stream_handle stream) noexcept override;
  bool is_capturing(stream_handle /*stream*/) override { return false; }
  replayer capture(stream_handle /*stream*/, const std::function<void()>& step) override {
    step();
    return nullptr;
  }

  event_handle record(stream_handle stream) override;
  void record_again(event_handle event, stream_handle stream) override;
  void recycle(event_handle event) noexcept override;
  void wait(stream_handle stream, event_handle event) override;
  bool query(event_handle event) override;
  void synchronize_event(event_handle event) override;
  void synchronize_stream(stream_handle stream) override;

  bool try_dma(stream_handle stream, const dma_copy& copy) override;
  void copy_by_kernel(stream_handle stream, const strided_copy& copy, memory_kind from,
                      memory_kind to) override;
  void fill(stream_handle stream, const strided_copy& target,
            std::span<const std::byte> value) override;
  void scatter(stream_handle stream, const scatter_list& list) override;
  void fetch(stream_handle stream, const std::byte* from, std::span<std::byte> to) override;
  void exchange(stream_handle stream, std::byte* word, std::span<std::byte> value) override;
  result_ring* results() override;
  void run_cpu_kernel(stream_handle stream, std::function<void()> kernel) override;

 private:
  void call(const char* what);

  /// Queues `work`, which faults the device by throwing.
  void enqueue(stream_handle stream, std::function<void()> work);
  void enqueue_copy(stream_handle stream, const strided_copy& copy, memory_kind from,
                    memory_kind to);
  void require_accessible(const address_span& span, memory_kind kind);

  int ordinal_;
  scheduler* scheduler_;
  stream_handle default_stream_;
  device_state* owner_ = nullptr;
  sim_addresses addresses_{*this};
  std::atomic<index> calls_{0};
  std::atomic<index> failing_call_{0};
  std::atomic<sim::failure> failure_{sim::failure::passing};
  std::atomic<index> pending_free_bytes_{0};
  std::array<result_slot::packet, result_ring::packet_count> packets_{};
  result_ring results_{packets_.data(), nullptr, {}};  ///< No work runs while the host polls.
};

}  // namespace twin::detail
