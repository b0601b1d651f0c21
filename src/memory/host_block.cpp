#include "memory/host_block.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <twin/settings.hpp>
#include <unordered_map>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr index slab_bytes = 1 * MiB;
constexpr index most_in_a_slab = 128 * KiB;

/// The most memory kept in each of: spare blocks, free parts of slabs, and blocks still in use by a
/// device. A block over half of it is never kept.
constexpr index most_kept = 128 * MiB;
constexpr std::size_t most_busy_blocks = 4096;

/// Pageable blocks are kept apart, so that they never push out a pinned one.
constexpr index most_pageable_kept = 64 * MiB;

index block_size_for(index bytes) noexcept {
  if (bytes <= most_in_a_slab) {
    return static_cast<index>(std::bit_ceil(unsigned_size(std::max<index>(bytes, 64))));
  }
  return round_up(bytes, bytes <= 2 * MiB ? most_in_a_slab : 2 * MiB);
}

}  // namespace

class host_pool {
 public:
  void take(host_block& block) {
    reclaim_finished();
    if (take_spare(block) || take_pageable(block)) return;
    block.pages_ =
        std::make_shared<host_pages>(block.bytes_ <= most_in_a_slab ? slab_bytes : block.bytes_);
    block.data_ = block.pages_->data();
    block.zeroed_ = true;
    if (block.bytes_ > most_in_a_slab) return;
    const std::scoped_lock lock(mutex_);
    std::vector<part>& parts = spare_[block.bytes_];
    for (index at = slab_bytes - block.bytes_; at > 0; at -= block.bytes_) {
      parts.push_back({block.pages_, block.data_ + at, block.bytes_});
      free_in_slabs_ += block.bytes_;
    }
  }

  void give_back(host_block& block) noexcept {
    busy_part given{{std::move(block.pages_), block.data_, block.bytes_}, std::move(block.uses_)};
    std::erase_if(given.uses, [](const fence& use) { return use.known_done(); });
    if (given.uses.empty() || given.memory.bytes > most_kept / 2) {
      finish(std::move(given));
      return;
    }
    std::unique_lock lock(mutex_);
    busy_bytes_ += given.memory.bytes;
    finish_despite_bad_alloc([&] { busy_.push_back(std::move(given)); });
    while (busy_bytes_ > most_kept || busy_.size() > most_busy_blocks) finish_oldest(lock);
  }

  void trim() {
    std::vector<part> dropped;  // Unmapped after the lock is released.
    std::unique_lock lock(mutex_);
    while (!busy_.empty()) finish_oldest(lock);
    drop_spare_blocks(0, dropped);
    drop_pageable_blocks(0, dropped);
    drop_empty_slabs(dropped);
  }

 private:
  struct part {
    std::shared_ptr<host_pages> pages;
    std::byte* data;
    index bytes;
    std::uint64_t kept_at = 0;
  };

  struct busy_part {
    part memory;
    std::vector<fence> uses;
  };

  bool take_spare(host_block& block) {
    const std::scoped_lock lock(mutex_);
    const auto found = spare_.find(block.bytes_);
    if (found == spare_.end() || found->second.empty()) return false;
    block.pages_ = std::move(found->second.back().pages);
    block.data_ = found->second.back().data;
    found->second.pop_back();
    (block.bytes_ <= most_in_a_slab ? free_in_slabs_ : spare_bytes_) -= block.bytes_;
    return true;
  }

  /// The newest, as it is likeliest to be in a cache.
  bool take_pageable(host_block& block) {
    if (block.bytes_ <= most_in_a_slab) return false;
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(pageable_, block.bytes_, &part::bytes);
    if (found == pageable_.end()) return false;
    block.pages_ = std::move(found->pages);
    block.data_ = found->data;
    pageable_.erase(found);
    pageable_bytes_ -= block.bytes_;
    return true;
  }

  busy_part take_oldest() {
    busy_part oldest = std::move(busy_.front());
    busy_.pop_front();
    busy_bytes_ -= oldest.memory.bytes;
    return oldest;
  }

  void finish_oldest(std::unique_lock<fork_safe_mutex>& lock) {
    busy_part oldest = take_oldest();
    lock.unlock();
    finish(std::move(oldest));
    lock.lock();
  }

  /// One that is still busy goes to the back, so a stalled stream does not hold up the others.
  void reclaim_finished() {
    std::unique_lock lock(mutex_);
    while (!busy_.empty()) {
      busy_part oldest = take_oldest();
      lock.unlock();
      const bool done = std::ranges::all_of(oldest.uses, &fence::poll);
      if (done) keep(std::move(oldest.memory));
      lock.lock();
      if (done) continue;
      busy_bytes_ += oldest.memory.bytes;
      finish_despite_bad_alloc([&] { busy_.push_back(std::move(oldest)); });
      return;
    }
  }

  void finish(busy_part given) noexcept {
    try {
      for (const fence& use : given.uses) use.outlast();
    } catch (const std::exception& cause) {
      warn("host memory that a device may still use was not freed", cause.what());
      const std::scoped_lock lock(mutex_);
      finish_despite_bad_alloc([&] { never_freed_.push_back(std::move(given.memory)); });
      return;
    }
    keep(std::move(given.memory));
  }

  void keep(part memory) noexcept {
    const bool in_slab = memory.bytes <= most_in_a_slab;
    const bool is_pageable = !in_slab && !memory.pages->pins().holds_for_any();
    if (memory.bytes > (is_pageable ? most_pageable_kept : most_kept) / 2) return;
    if (is_pageable && memory.pages->pins().has_failed()) return;  // It would soon stop trying.
    std::vector<part> dropped;  // Unmapped after the lock is released.
    const std::scoped_lock lock(mutex_);
    try {
      const index bytes = memory.bytes;
      if (is_pageable) {
        drop_pageable_blocks(most_pageable_kept - bytes, dropped);
        pageable_.push_front(std::move(memory));
        pageable_bytes_ += bytes;
        return;
      }
      if (!in_slab) drop_spare_blocks(most_kept - bytes, dropped);
      memory.kept_at = ++parts_kept_;
      spare_[bytes].push_back(std::move(memory));
      (in_slab ? free_in_slabs_ : spare_bytes_) += bytes;
      if (free_in_slabs_ > sweep_at_) drop_empty_slabs(dropped);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is just not reused
    }
  }

  /// Oldest first, so that the blocks of arrays long gone cannot crowd out the staging buffers.
  void drop_spare_blocks(index most_left, std::vector<part>& dropped) {
    const auto kept_at = [](const auto& size) {
      return size.second.empty() ? ~std::uint64_t{0} : size.second.front().kept_at;
    };
    while (spare_bytes_ > most_left) {
      auto& [bytes, parts] =
          *std::ranges::min_element(spare_.upper_bound(most_in_a_slab), spare_.end(), {}, kept_at);
      dropped.push_back(std::move(parts.front()));
      spare_bytes_ -= bytes;
      parts.erase(parts.begin());
    }
  }

  void drop_pageable_blocks(index most_left, std::vector<part>& dropped) {
    while (pageable_bytes_ > most_left) {
      dropped.push_back(std::move(pageable_.back()));
      pageable_bytes_ -= dropped.back().bytes;
      pageable_.pop_back();
    }
  }

  void drop_empty_slabs(std::vector<part>& dropped) {
    for (auto& [bytes, parts] : spare_) {
      if (bytes > most_in_a_slab) break;
      std::unordered_map<const host_pages*, index> free_bytes;
      for (const part& each : parts) free_bytes[each.pages.get()] += bytes;
      const auto unused = std::ranges::partition(
          parts, [&](const part& each) { return free_bytes[each.pages.get()] < slab_bytes; });
      dropped.reserve(dropped.size() + unused.size());
      free_in_slabs_ -= bytes * std::ssize(unused);
      std::ranges::move(unused, std::back_inserter(dropped));
      parts.erase(unused.begin(), unused.end());
    }
    sweep_at_ = std::max(most_kept, 2 * free_in_slabs_);
  }

  fork_safe_mutex mutex_;
  std::map<index, std::vector<part>> spare_;  ///< By size, the oldest first.
  std::deque<part> pageable_;                 ///< The newest first.
  std::deque<busy_part> busy_;
  std::vector<part> never_freed_;
  std::uint64_t parts_kept_ = 0;
  index spare_bytes_ = 0;
  index pageable_bytes_ = 0;
  index free_in_slabs_ = 0;
  index busy_bytes_ = 0;
  index sweep_at_ = most_kept;
};

host_block::host_block(index bytes) : bytes_(block_size_for(bytes)) {
  immortal<host_pool>().take(*this);
}

host_block& host_block::operator=(host_block&& other) noexcept {
  std::swap(pages_, other.pages_);
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(zeroed_, other.zeroed_);
  std::swap(uses_, other.uses_);
  return *this;
}

host_block::~host_block() {
  if (pages_) immortal<host_pool>().give_back(*this);
}

bool host_block::pin(device_state& device, pin_limit limit) const {
  if (is_pinned_for(device)) return true;
  if (limit == pin_limit::ignored || pinned_memory_in_use() + bytes_ <= pinned_memory_limit()) {
    expect_dense_use();
  }
  return pages_->pins().ensure(device, limit);
}

void host_block::keep_until(fence use) noexcept {
  if (!use.known_done()) finish_despite_bad_alloc([&] { uses_.push_back(std::move(use)); });
}

void host_block::wait_for_uses() {
  for (const fence& use : uses_) use.wait();
  uses_.clear();
}

void trim_host_blocks() { immortal<host_pool>().trim(); }

}  // namespace twin::detail
