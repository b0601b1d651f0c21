#include "coherence/open_scopes.hpp"

#include <array>

#include "base/text.hpp"

namespace twin::detail {

const scope_entry* open_scopes::conflict_with(const scope_entry& request) const noexcept {
  if (empty() || (!request.writes() && writers_ == 0)) return nullptr;
  const bool reads = request.mode != access_mode::overwrite;
  if (elsewhere_ == 0 && request.at == first_place_ && !(reads && overwriters_ > 0)) return nullptr;
  return find([&](const scope_entry& open) {
    const bool forbidden = open.at == request.at ? reads && open.mode == access_mode::overwrite
                                                 : open.writes() || request.writes();
    return forbidden && open.region.overlaps(request.region);
  });
}

[[gnu::noinline]] void open_scopes::add_slot() {
  slots_.emplace_back();
  first_free_ = static_cast<int>(slots_.size()) - 1;
}

[[gnu::noinline]] void open_scopes::drop_slots() noexcept { *this = open_scopes(); }

int open_scopes::add(const scope_entry& entry) {
  if (first_free_ < 0) add_slot();
  const int ticket = first_free_;
  slot& taken = slots_[ticket];
  first_free_ = taken.next_free;
  taken.entry = entry;
  taken.open = true;

  if (count_++ == 0) first_place_ = entry.at;
  writers_ += static_cast<int>(entry.writes());
  overwriters_ += static_cast<int>(entry.mode == access_mode::overwrite);
  elsewhere_ += static_cast<int>(entry.at != first_place_);
  return ticket;
}

void open_scopes::remove(int ticket) noexcept {
  slot& freed = slots_[ticket];
  writers_ -= static_cast<int>(freed.entry.writes());
  overwriters_ -= static_cast<int>(freed.entry.mode == access_mode::overwrite);
  elsewhere_ -= static_cast<int>(freed.entry.at != first_place_);

  freed.undo.reset();
  freed.check.reset();
  freed.loan.reset();
  freed.open = false;
  freed.next_free = std::exchange(first_free_, ticket);

  // After a crowd has gone, scans should not have to pass its empty slots.
  constexpr std::size_t few = 16;
  if (--count_ == 0 && slots_.size() > few) drop_slots();
}

std::string scope_text(const scope_entry& entry) {
  constexpr std::array modes{"read", "read_write", "overwrite"};
  std::string_view name =
      entry.operation ? entry.operation : modes.at(static_cast<std::size_t>(entry.mode));
  if (constexpr std::string_view prefix = "twin::"; name.starts_with(prefix))
    name.remove_prefix(prefix.size());
  return fmt::format("{}({})", name, entry.at.stream ? entry.at.stream->name() : "host");
}

std::string box_text(const box& part, const box& whole, layout order) {
  std::string text = "[";
  for (int i = 0; i < part.rank; ++i) {
    const int d = order == layout::row_major ? i : part.rank - 1 - i;
    if (i > 0) text += ", ";
    text += part.extent(d) == whole.extent(d) ? ":" : fmt::format("{}:{}", part.lo[d], part.hi[d]);
  }
  return text + "]";
}

}  // namespace twin::detail
