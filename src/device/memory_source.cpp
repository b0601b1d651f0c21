#include "device/memory_source.hpp"

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

void memory_source::choose(device_allocator source) {
  std::shared_ptr<const device_allocator> next;
  if (source.allocate) next = std::make_shared<device_allocator>(std::move(source));
  const std::scoped_lock lock(mutex_);
  chosen_.swap(next);
  was_ever_chosen_ = true;
}

address_space* memory_source::addresses() const {
  const std::scoped_lock lock(mutex_);
  return chosen_ ? nullptr : driver_->addresses();
}

std::byte* memory_source::allocate_as_chosen(stream_handle stream, index bytes) {
  constexpr index alignment = 256;
  std::unique_lock lock(mutex_);
  const loan wanted{chosen_, unsigned_size(round_up(bytes, alignment))};
  lock.unlock();
  if (!wanted.lender) return driver_->allocate(stream, bytes);

  void* data = nullptr;
  driver_->lend_stream(stream, [&](CUstream_st* native) {
    try {
      data = wanted.lender->allocate(wanted.bytes, native);
    } catch (const std::bad_alloc&) {
      return;
    }
    if (reinterpret_cast<std::uintptr_t>(data) % alignment == 0) return;
    wanted.lender->deallocate(data, wanted.bytes, native);
    fail<device_error>("twin: the allocator of {} gave {}, which is not aligned to {} bytes",
                       driver_->name(), data, alignment);
  });
  if (data == nullptr) return nullptr;
  lock.lock();
  finish_despite_bad_alloc([&] { loans_[data] = wanted; });
  return static_cast<std::byte*>(data);
}

bool memory_source::give_back(stream_handle stream, std::byte* data) {
  std::unique_lock lock(mutex_);
  auto entry = loans_.extract(data);
  lock.unlock();
  if (!entry) return false;
  const auto& [lender, bytes] = entry.mapped();
  try {
    driver_->lend_stream(stream,
                         [&](CUstream_st* native) { lender->deallocate(data, bytes, native); });
  } catch (const access_error&) {
    lock.lock();  // A capture holds the stream up, so the free will be tried again.
    loans_.insert(std::move(entry));
    throw;
  }
  return true;
}

}  // namespace twin::detail
