#pragma once

#include <optional>
#include <vector>

#include "coherence/mover.hpp"
#include "coherence/probe_predictor.hpp"
#include "coherence/stride_predictor.hpp"

namespace twin::detail {

/// The part of `element_io` that goes to a device. It owns the predictors, and reads ahead into the
/// read cache when they expect that to pay. It changes no validity. Its members need the lock, and
/// an element that only devices hold and that the gate has admitted. They wait.
class element_fetcher {
 public:
  using lock = access_gate::lock;

  element_fetcher(storage_context& context, replica_set& replicas) noexcept
      : context_(context), replicas_(replicas) {}

  void fetch(lock& held, const storage_view& view, index offset, void* value, source_line location);

  /// `old` must not overlap `value`, and holds anything if it throws.
  void exchange(lock& held, index offset, const void* value, void* old, source_line location);

 private:
  /// What a read that misses brings down: one run that starts at its element, or that element and
  /// other single ones.
  struct fetch_plan {
    std::vector<progression> runs;
    box bounds;
    index count;
  };

  [[nodiscard]] bool may_read_ahead(const box& bounds, index needed, const replica& source) const;
  [[nodiscard]] progression widest_safe(progression wish, const storage_view& view,
                                        const replica& source) const;
  [[nodiscard]] fetch_plan plan_fetch(const storage_view& view, index offset,
                                      const replica& source);
  void cache(const fetch_plan& plan, std::vector<std::byte> values, const write_log::batch& owed,
             std::uint64_t stamp) noexcept;

  // The lock must be open for the rest.

  /// Gives up `mine` once the copies are enqueued, and then waits for them.
  void download(std::vector<std::byte>& values, const fetch_plan& plan, replica_memory& memory,
                const fence_set& writers, std::optional<access_gate::claim>& mine,
                source_line location);

  /// Waits for the value that `writers` send. Empty if it has gone from its slot.
  std::vector<std::byte> receive(std::uint64_t ticket, device_state& device,
                                 const fence_set& writers, source_line location);

  /// Calls `read`, which waits for one element, with a stream that follows `earlier`.
  template <class Read>
  void read_after(const fence_set& earlier, device_state& device, source_line location,
                  const Read& read);

  storage_context& context_;
  replica_set& replicas_;
  stride_predictor strides_;
  probe_predictor probes_;
};

}  // namespace twin::detail
