#include "device/cuda/cuda_addresses.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "device/cuda/cuda_backend.hpp"

namespace twin::detail::cuda {

namespace {

/// An eviction hands its page straight to the next `map`, which saves making and clearing one.
constexpr std::size_t most_spare_frames = 2;

/// Pages would otherwise fill the card, and leave nothing for loading kernels, for the vendor's
/// libraries or for the program.
constexpr std::size_t most_headroom = 1024 * MiB;

}  // namespace

cuda_addresses::cuda_addresses(backend& gpu, int ordinal) : gpu_(&gpu) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location = {CU_MEM_LOCATION_TYPE_DEVICE, ordinal};
  spare_.reserve(most_spare_frames);
  CUdevice handle = 0;
  int is_supported = 0;
  std::size_t least = 0;
  driver().get_device(&handle, ordinal);
  driver().describe_device(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                           handle);
  if (is_supported != 0) {
    driver().get_granularity(&least, &properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  }
  granularity_ = static_cast<index>(least);
}

std::byte* cuda_addresses::reserve(index bytes) {
  const current_device guard(*gpu_);
  CUdeviceptr range = 0;
  const CUresult status = driver().reserve_addresses(&range, unsigned_size(bytes), 0, 0, 0);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  check(*gpu_, as_error(status), "reserving addresses");
  return reinterpret_cast<std::byte*>(range);  // NOLINT(performance-no-int-to-ptr)
}

void cuda_addresses::release(std::byte* range, index bytes) noexcept {
  attempt(*gpu_, [&] {
    return as_error(driver().free_addresses(as_address(range), unsigned_size(bytes)));
  });
}

cuda_addresses::frame cuda_addresses::take(index bytes) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto kept = std::ranges::find(spare_, bytes, &frame::bytes); kept != spare_.end()) {
      const frame found = *kept;
      spare_.erase(kept);
      return found;
    }
  }
  std::size_t free = 0;
  std::size_t total = 0;
  check(*gpu_, cudaMemGetInfo(&free, &total), "allocating a page");
  if (free < unsigned_size(bytes) + std::min(total / 16, most_headroom)) return {};
  frame made{0, bytes};
  const CUresult status =
      driver().create_memory(&made.handle, unsigned_size(bytes), &properties_, 0);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) return {};
  check(*gpu_, as_error(status), "allocating a page");
  return made;
}

void cuda_addresses::put_back(frame unused) noexcept {
  std::unique_lock lock(mutex_);
  if (spare_.size() < most_spare_frames) {
    spare_.push_back(unused);
    return;
  }
  std::swap(spare_.front(), unused);  // The newer one has the size that is in demand.
  lock.unlock();
  destroy(unused);
}

void cuda_addresses::destroy(frame unused) noexcept {
  attempt(*gpu_, [&] { return as_error(driver().release_memory(unused.handle)); });
}

bool cuda_addresses::map(std::byte* at, index bytes) {
  const current_device guard(*gpu_);
  const frame memory = take(bytes);
  if (memory.bytes == 0) return false;
  const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUresult status = driver().map(as_address(at), unsigned_size(bytes), 0, memory.handle, 0);
  if (status == CUDA_SUCCESS) {
    status = driver().set_access(as_address(at), unsigned_size(bytes), &access, 1);
    if (status != CUDA_SUCCESS) driver().unmap(as_address(at), unsigned_size(bytes));
  }
  if (status != CUDA_SUCCESS) {
    destroy(memory);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return false;
    check(*gpu_, as_error(status), "mapping a page");
  }
  const std::scoped_lock lock(mutex_);
  finish_despite_bad_alloc([&] { mapped_[at] = memory; });
  return true;
}

void cuda_addresses::unmap(std::byte* at, index bytes) noexcept {
  std::unique_lock lock(mutex_);
  const frame memory = mapped_.extract(at).mapped();
  lock.unlock();
  const auto call = [&] { return as_error(driver().unmap(as_address(at), unsigned_size(bytes))); };
  if (attempt(*gpu_, call)) put_back(memory);
}

void cuda_addresses::trim() noexcept {
  const std::scoped_lock lock(mutex_);
  for (const frame& each : spare_) destroy(each);
  spare_.clear();
}

}  // namespace twin::detail::cuda
