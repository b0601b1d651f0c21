#include "coherence/storage_context.hpp"

#include <twin/check.hpp>
#include <utility>

#include "base/text.hpp"

namespace twin::detail {

storage_context::storage_context(const storage_view& all, source_line location)
    : whole(all),
      state(grid(all.elements.dimensions(), all.layout), all.type.size),
      checked(is_checking()),
      made_at(location),
      stats(location) {}

[[gnu::noinline]] bool storage_context::start_deferred(lock& held, const box* region,
                                                       bool writes) const {
  deferrals::obstacle found = deferred.before(region, writes);
  if (!found) return false;
  const access_gate::unlocked meanwhile(held);
  std::exchange(found, {}).clear(std::nullopt);
  return true;
}

void storage_context::await_idle(lock& held) {
  do {
    gate.await_idle(held);
  } while (start_deferred(held, nullptr, true));
}

std::string storage_context::text_of(const scope_entry& scope) const {
  return fmt::format(
      "{} of {}{}", scope_text(scope), stats.name(),
      whole.elements.rank == 0 ? "" : box_text(scope.region, everything(), whole.layout));
}

[[gnu::noinline]] void storage_context::fail_conflict(const scope_entry& request,
                                                      const scope_entry& open) const {
  const char* note = "";
  if (open.at == request.at) note = "; nothing may read inside an overwrite";
  if (open.at != request.at && open.at.stream == request.at.stream) note = " on another thread";
  fail<access_error>("twin: {} at {} overlaps {}, open since {}{}", text_of(request),
                     line_text(request.location), text_of(open), line_text(open.location), note);
}

[[gnu::noinline]] void storage_context::report_findings(lock& held) noexcept {
  const std::vector<waste_watch::finding> found = watch.take_findings();
  const access_gate::unlocked meanwhile(held);
  watch.report(found);
}

}  // namespace twin::detail
