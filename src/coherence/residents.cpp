#include "coherence/residents.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <thread>

#include "base/text.hpp"
#include "coherence/replica_set.hpp"

namespace twin::detail {

namespace {

/// After this many evictions in a row that wrote back, more are likely.
constexpr int sweep_length = 2;

/// Another thread's step on an array ends without the program's help, unless it waits for a kernel
/// that waits for this thread. So eviction keeps looking for a while, but not for ever.
constexpr std::chrono::seconds patience{2};
constexpr std::chrono::microseconds between_looks{50};

/// One scan of the storages chooses a victim for each this many of them. So an eviction costs the
/// same however many there are, and among fewer than twice as many its order is exact.
constexpr std::size_t scanned_per_victim = 64;

constexpr std::size_t holders_named = 5;

}  // namespace

residents& residents::of_this_process() {
  static std::atomic<residents*> current{nullptr};
  residents* known = current;
  while (known == nullptr || known->generation_ != process_generation()) {
    auto fresh = std::make_unique<residents>();
    fresh->inherited_ = known;
    if (current.compare_exchange_strong(known, fresh.get())) known = fresh.release();
  }
  return *known;
}

void residents::add(replica_set& resident, membership& member) {
  const std::scoped_lock lock(mutex_);
  if (member.list == this) return;
  if (storages_.empty()) set_evictor(*this);
  member.entry = storages_.insert(storages_.end(), &resident);
  member.list = this;
}

void residents::leave(replica_set& resident, const membership& member) noexcept {
  // A list that a forked child inherited is never used again.
  if (member.list->generation_ != process_generation()) return;
  residents& self = of_this_process();
  const std::scoped_lock lock(self.mutex_);
  self.storages_.erase(member.entry);
  self.shortlisted_.erase(&resident);
}

void residents::make_shortlist(const device_state& device, const demand& need, bool& busy) {
  std::vector<candidate> found;
  for (replica_set* owner : storages_) {
    const std::optional<eviction_offer> offer = owner->offer(device, need);
    if (!offer) continue;
    busy = busy || offer->obstacle_will_pass;
    if (offer->obstacle == nullptr) found.push_back({*offer, owner});
  }
  const auto rank = [](const candidate& each) { return each.offer.rank; };
  if (!found.empty()) {
    const eviction_rank best = rank(std::ranges::min(found, {}, rank));
    std::erase_if(found, [&](const candidate& each) { return rank(each) != best; });
  }
  const std::size_t wanted = std::max<std::size_t>(storages_.size() / scanned_per_victim, 1);
  shortlist_.resize(std::min(wanted, found.size()));
  const auto order = [](const candidate& each) { return each.offer.order(); };
  std::ranges::partial_sort_copy(found, std::views::reverse(shortlist_), {}, order, order);
  shortlist_device_ = &device;
  shortlisted_.clear();
  for (const candidate& each : shortlist_) shortlisted_.insert(each.owner);
}

std::optional<residents::candidate> residents::best_candidate(const device_state& device,
                                                              const demand& need, bool& busy) {
  if (shortlist_device_ == &device && storages_.size() >= 2 * scanned_per_victim) {
    for (; !shortlist_.empty(); shortlist_.pop_back()) {
      const candidate& next = shortlist_.back();
      if (!shortlisted_.contains(next.owner)) continue;
      const std::optional<eviction_offer> offer = next.owner->offer(device, need);
      if (offer && offer->obstacle == nullptr && offer->last_used == next.offer.last_used) {
        return candidate{*offer, next.owner};
      }
    }
  }
  make_shortlist(device, need, busy);
  return shortlist_.empty() ? std::nullopt : std::optional(shortlist_.back());
}

std::optional<fence> residents::evict_one(device_state& device, const demand& need) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (;;) {
    std::unique_lock list_lock(mutex_);
    bool busy = false;
    if (const std::optional<candidate> victim = best_candidate(device, need, busy)) {
      const std::optional<eviction> done = victim->owner->try_evict(device, need, list_lock);
      if (!done) continue;  // It has just come into use.
      write_backs_in_a_row_ = done->wrote_back ? write_backs_in_a_row_ + 1 : 0;
      if (write_backs_in_a_row_ >= sweep_length) write_back_ahead(device);
      return done->freed;
    }
    if (!busy || std::chrono::steady_clock::now() > deadline) return std::nullopt;
    list_lock.unlock();
    std::this_thread::sleep_for(between_looks);
  }
}

void residents::write_back_ahead(device_state& device) {
  // An upload must wait for its victim to leave. If the next victim's write-back starts now, it
  // runs beside that upload, on the other direction of the link.
  try {
    std::unique_lock list_lock(mutex_);
    bool busy = false;
    const std::optional<candidate> next = best_candidate(device, {}, busy);
    if (next && next->offer.cost == eviction_cost::dirty) {
      next->owner->try_write_back(device, list_lock);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its eviction will report it
  }
}

std::string residents::largest_holders(const device_state& device) {
  std::vector<std::pair<index, std::string>> holders;
  const std::scoped_lock list_lock(mutex_);
  for (replica_set* owner : storages_) {
    const std::optional<eviction_offer> offer = owner->offer(device, {});
    if (!offer || offer->bytes == 0) continue;
    const char* const why = offer->obstacle;
    holders.emplace_back(offer->bytes,
                         fmt::format("{} ({}{}{})", owner->name(), bytes_text(offer->bytes),
                                     why ? ", " : "", why ? why : ""));
  }
  std::ranges::sort(holders, std::greater());
  std::string text;
  for (std::size_t i = 0; i < std::min(holders.size(), holders_named); ++i) {
    text += (i == 0 ? "; the largest holders are " : ", ") + holders[i].second;
  }
  return text;
}

}  // namespace twin::detail
