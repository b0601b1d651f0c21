#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "memory/budget.hpp"

namespace twin::detail {

class replica_set;

/// What evicting a replica takes: nothing, as it is stale; a later reload; or a write-back too.
enum class eviction_cost : std::uint8_t { stale, shared, dirty };

/// How soon something is likely to be used again, beside the data that needs its room.
enum class eviction_rank : std::uint8_t {
  cold,   ///< It is stale, or has not been used since that data was.
  swept,  ///< A page that a sweep has just passed. The next pass will reach it last.
  warm,
};

/// A storage's answer to which of its memory on a device can best go.
struct eviction_offer {
  const char* obstacle = nullptr;   ///< Why it must stay, or null.
  bool obstacle_will_pass = false;  ///< Whether that is only another thread's step.
  eviction_cost cost = eviction_cost::dirty;
  std::uint64_t last_used = 0;
  index bytes = 0;  ///< All that the storage holds there.
  eviction_rank rank = eviction_rank::cold;

  /// The least goes first.
  [[nodiscard]] auto order() const noexcept {
    return rank == eviction_rank::swept ? std::tuple(rank, eviction_cost::stale, ~last_used)
                                        : std::tuple(rank, cost, last_used);
  }
};

struct eviction {
  fence freed;
  bool wrote_back = false;
};

/// The storages that have had device memory, and the choice of which replica to evict when there is
/// no room: the cheapest, and among those the least recently used. That alone would have a repeated
/// sweep over too much data lose each page just before its next use, hence `eviction_rank`. Its
/// lock is taken before a storage's, never after.
class residents final : public evictor {
 public:
  /// A forked child starts a list of its own, as a thread that it lacks may hold its parent's
  /// locked.
  static residents& of_this_process();

  /// A stamp that grows with each use. Threads may take the same one, which costs less than a lock.
  static std::uint64_t now() noexcept {
    const std::uint64_t stamp = clock_.load(std::memory_order_relaxed) + 1;
    clock_.store(stamp, std::memory_order_relaxed);
    return stamp;
  }

  /// A storage's place in a list, whose lock guards it.
  struct membership {
    const residents* list = nullptr;
    std::list<replica_set*>::iterator entry;
  };

  void add(replica_set& resident, membership& member);
  static void leave(replica_set& resident, const membership& member) noexcept;

  std::optional<fence> evict_one(device_state& device, const demand& need) override;
  std::string largest_holders(const device_state& device) override;

 private:
  struct candidate {
    eviction_offer offer;
    replica_set* owner = nullptr;
  };

  /// The replica that should go next. If there is none, sets `busy` if one can go once another
  /// thread's step is over.
  std::optional<candidate> best_candidate(const device_state& device, const demand& need,
                                          bool& busy);
  void make_shortlist(const device_state& device, const demand& need, bool& busy);
  void write_back_ahead(device_state& device);

  static inline std::atomic<std::uint64_t> clock_{0};

  int generation_ = process_generation();
  residents* inherited_ = nullptr;  ///< Kept only so that it is not taken for a leak.
  std::mutex mutex_;
  std::list<replica_set*> storages_;
  std::atomic<int> write_backs_in_a_row_{0};

  /// The best victims of the last scan, the best last, and those of their storages that still live.
  std::vector<candidate> shortlist_;
  std::unordered_set<const replica_set*> shortlisted_;
  const device_state* shortlist_device_ = nullptr;
};

}  // namespace twin::detail
