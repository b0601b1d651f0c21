#include "memory/device_block.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "device/recording.hpp"
#include "memory/budget.hpp"

namespace twin::detail {

device_block::device_block(const queue& on, index bytes, index margins)
    : device_(&on.device()), bytes_(bytes) {
  const auto allocate = [&] {
    data_ = device_->source.allocate(on.handle(), bytes + margins);
    return data_ != nullptr;
  };
  take_from_budget(on, bytes, {}, std::cref(allocate));
}

device_block device_block::outside_budget(const queue& on, index bytes) {
  backend& driver = on.device().driver();
  device_block block;
  block.device_ = &on.device();
  block.data_ = on.device().source.allocate(on.handle(), bytes);
  if (block.data_ == nullptr) {
    driver.trim();
    block.data_ = on.device().source.allocate(on.handle(), bytes);
  }
  if (block.data_ == nullptr) fail_to_allocate(on.device(), bytes);
  return block;
}

void device_block::free_on(const queue& last_user) noexcept {
  if (data_ == nullptr) return;
  backend& driver = device_->driver();
  try {
    if (!driver.is_inherited()) device_->source.deallocate(last_user.handle(), data_, bytes_);
  } catch (const access_error&) {
    const fence last_use{last_user.timeline(), last_user.tick()};
    defer_free({&last_use, 1});
    return;
  } catch (const std::exception& cause) {
    if (!driver.is_lost()) warn("device memory was not freed", cause.what());
  }
  data_ = nullptr;
  device_->bytes_in_use -= bytes_;
}

void device_block::defer_free(std::span<const fence> uses) noexcept {
  std::byte* const data = std::exchange(data_, nullptr);
  try {
    device_->deferred.add(uses, [device = device_, data, bytes = bytes_,
                                 kept = std::vector(uses.begin(), uses.end())] {
      device_block block;
      block.device_ = device;
      block.data_ = data;
      block.bytes_ = bytes;
      block.free_after(kept);
    });
  } catch (const std::exception& cause) {
    warn("device memory that may still be in use was not freed", cause.what());
  }
}

fence device_block::free_after(std::span<const fence> uses) noexcept {
  if (data_ == nullptr) return {};
  std::shared_ptr<queue> on;
  try {
    // On the stream that used it, the pool can hand the memory to the next array there at once.
    if (uses.size() == 1 && uses[0].timeline) on = device_->usable_queue_of(*uses[0].timeline);
    if (!on) on = device_->service_queue();
    for (const fence& use : uses) {
      if (!use.is_lost()) on->follow(use);
    }
    // A copy to a device that was then lost may have left its first half on one of our streams.
    if (std::ranges::any_of(uses, &fence::is_lost)) {
      for (const fence& work : device_->service_work()) on->follow(work);
    }
  } catch (const access_error&) {
    defer_free(uses);
    return {};
  } catch (const std::exception&) {
    on = device_->default_queue();
    try {
      for (const fence& use : uses) use.outlast();
    } catch (const access_error&) {
      defer_free(uses);
      return {};
    } catch (const std::exception& cause) {
      warn("device memory that may still be in use was not freed", cause.what());
      data_ = nullptr;
    }
  }
  free_on(*on);
  return {on->timeline(), on->timeline()->tick()};
}

scratch::scratch(const queue& on, index bytes) : on_(&on) {
  recording* const graph = recording::of(&on);
  if (graph == nullptr) block_ = device_block(on, bytes);
  data_ = graph != nullptr ? graph->scratch(bytes) : block_.data();
}

}  // namespace twin::detail
