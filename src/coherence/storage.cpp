// A storage's life, its claims, and the questions that can be asked of it.

#include "coherence/storage.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/residents.hpp"

namespace twin::detail {

namespace {

storage_view whole_view(element_type type, std::span<const index> extents, layout order) {
  return {{dense_geometry(extents, order, 1, type.size, "twin::array"), type, order}};
}

}  // namespace

storage::storage(element_type type, std::span<const index> extents, layout order,
                 source_line made_at)
    : whole_(whole_view(type, extents, order)),
      shape_(extents, order),
      account_(made_at),
      made_at_(made_at),
      replicas_(1),
      validity_(shape_.whole(), zero_memory),
      pending_(type.size),
      cache_(type.size) {
  whole_.owner = this;
  whole_.cover = shape_.whole();
}

storage::~storage() {
  if (replicas_.size() > 1) residents::of_this_process().remove(*this);
  lock_type lock(mutex_);
  await_quiet(lock);  // Another thread may be evicting it.
  for (replica& copy : replicas_) {
    if (!copy.memory || !copy.memory->is_foreign()) continue;
    try {
      write_back(lock, copy, made_at_);
    } catch (const std::exception& cause) {
      const bool inherited = std::ranges::any_of(replicas_, [](const replica& each) {
        return each.device != nullptr && each.device->driver().is_inherited();
      });
      if (!inherited) warn("wrapped memory was not brought up to date", cause.what());
    }
  }
}

storage_view storage::add_view(const storage_view& parent,
                               const std::function<geometry(const geometry&)>& derive) {
  lock_type lock(mutex_);
  changed_.wait(lock, [&] { return !all_claimed_; });  // It may be changing its shape.
  storage_view view{{derive(parent.elements), parent.type, parent.layout}, this};
  view.cover = shape_.cover(view.elements);
  view.fills_cover = view.elements.size() == view.cover.volume();
  ++views_;
  return view;
}

bool storage::has_strided_memory() {
  const lock_type lock(mutex_);
  return std::ranges::any_of(
      replicas_, [](const replica& copy) { return copy.memory && !copy.memory->is_dense(); });
}

bool storage::has_open_scopes() {
  const lock_type lock(mutex_);
  return !scopes_.empty();
}

storage::claim::claim(storage& owner, const box& where) : owner_(&owner), where_(where) {
  owner.claims_.push_back(&where_);
}

storage::claim::claim(storage& owner) : claim(owner, owner.shape_.whole()) {
  whole_ = owner.all_claimed_ = true;
}

storage::claim::~claim() {
  std::erase(owner_->claims_, &where_);
  if (whole_) owner_->all_claimed_ = false;
  owner_->changed_.notify_all();
}

[[gnu::noinline]] void storage::await_claims_slowly(lock_type& lock, const box& where) {
  changed_.wait(lock, [&] {
    return !all_claimed_ &&
           std::ranges::none_of(claims_, [&](const box* each) { return each->overlaps(where); });
  });
}

bool storage::is_quiet() const noexcept { return claims_.empty() && visitors_ == 0; }

void storage::await_quiet(lock_type& lock) {
  changed_.wait(lock, [&] { return is_quiet(); });
}

void storage::note_write() noexcept {
  stamp_.store(stamp_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  last_writer_ = pthread_self();
}

storage::replica* storage::find_replica(const device_state* device) noexcept {
  const auto found = std::ranges::find(replicas_, device, &replica::device);
  return found == replicas_.end() ? nullptr : &*found;
}

storage::replica& storage::replica_with(memory_set bit) noexcept {
  return *std::ranges::find(replicas_, bit, &replica::bit);
}

[[gnu::noinline]] storage::replica& storage::add_replica(device_state* device) {
  const memory_set bit = replicas_.back().bit << 1U;
  if (bit == zero_memory) {
    fail<device_error>("twin: {} has been on {} devices, which is the most for one array",
                       account_.name(), replicas_.size() - 1);
  }
  return replicas_.emplace_back(replica{device, bit});
}

std::string storage::text_of(const scope_entry& scope) const {
  return fmt::format(
      "{} of {}{}", scope_text(scope), account_.name(),
      whole_.elements.rank == 0 ? "" : box_text(scope.where, shape_.whole(), whole_.layout));
}

status storage::status_of(const storage_view& view, const replica* copy) {
  const index total = view.cover.volume();
  if (total == 0) return status::synchronized;
  if (copy == nullptr || !copy->memory) return status::uninitialized;
  index current = current_volume(validity_, view.cover, copy->bit);
  // What the host is owed takes no transfer, so it counts as being there.
  if (copy->device != nullptr) {
    current -= std::ssize(pending_.select(shape_, view.cover, copy->bit).entries);
  }
  if (current == total) return status::synchronized;
  return current == 0 ? status::unsynchronized : status::partial;
}

status storage::status_at(const storage_view& view, const place& at) {
  const lock_type lock(mutex_);
  return status_of(view, find_replica(memory_owner(at)));
}

array_info storage::info(const storage_view& view) {
  const lock_type lock(mutex_);
  const std::span<const index> extents = view.elements.dimensions();
  array_info result{.type = name_of(view.type),
                    .shape = {extents.begin(), extents.end()},
                    .layout = view.layout,
                    .bytes = view.elements.size() * view.type.size,
                    .label = account_.label(),
                    .pieces = validity_.size()};
  for (const replica& copy : replicas_) {
    result.places.push_back({copy.device ? copy.device->name() : "host", status_of(view, &copy)});
  }
  return result;
}

storage::replica* storage::fullest_replica(const box& where, const device_state* preferred) {
  replica* best = nullptr;
  std::tuple<index, bool> best_score{0, true};
  for (replica& copy : replicas_) {
    if (copy.device != nullptr && copy.device->driver().is_lost()) continue;
    const std::tuple score{current_volume(validity_, where, copy.bit), copy.device == preferred};
    if (score > best_score) {
      best = &copy;
      best_score = score;
    }
  }
  return best;
}

storage::whereabouts storage::find(const storage_view& view, const device_state* preferred) {
  const place current = current_place();
  if (preferred == nullptr) preferred = memory_owner(current);

  const lock_type lock(mutex_);
  const region_map::summary all = validity_.summarize(view.cover);
  const replica* best = fullest_replica(view.cover, preferred);
  whereabouts result{.some_on_host = (all.somewhere & host_memory) != 0,
                     .all_on_host = (all.everywhere & host_memory) != 0};
  if (best == nullptr) {
    // Only zeros with element writes, or a lost device, hold values without being found.
    if (all.somewhere != zero_memory || !pending_.empty()) result.home = twin::host;
    return result;
  }
  result.all_at_home = (all.everywhere & best->bit) != 0;

  // Of the places that share a memory, take the one that the caller is most likely working at.
  const bool in_host_scope = scopes_.find([&](const scope_entry& open) {
    return open.at == place_key::of(twin::host) && open.where.overlaps(view.cover);
  }) != nullptr;
  if (memory_owner(current) == best->device && !(in_host_scope && best->device == nullptr)) {
    result.home = current;
  } else {
    result.home = best->device != nullptr ? place(device(*best->device)) : place(twin::host);
  }
  return result;
}

}  // namespace twin::detail
