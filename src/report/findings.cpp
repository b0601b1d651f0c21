// Which wastes are worth a reader's attention, and what to do about each.

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <twin/detail/embedding.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

struct rule {
  advice words;
  const char* cases;  ///< A format of the count, its plural "s", the bytes and the other line.
  index least_count = 1;
  index least_bytes = 0;
};

/// In the order of `waste`.
constexpr std::array<rule, 8> rules{{
    {{"bouncing", "Data bounces between two lines",
      "Do both steps in one place. If one of them only reads, open it with read; if it replaces "
      "every element, with overwrite; and if it needs only a part, open that slice."},
     "{0} round trip{1} from {3} and back moved {2}",
     3},
    {{"unread_download", "A download was never read",
      "Remove the call, as read(twin::host) downloads when the values are needed. To free device "
      "memory whose values are finished with, drop the array rather than release it."},
     "{0} download{1} of {2} in all went unread until overwritten or freed"},
    {{"unused_prefetch", "A prefetch was never used",
      "Remove the prefetch, or move it after the last write elsewhere. An overwrite scope needs "
      "none, and one that was evicted before its use came too early."},
     "{0} upload{1} of {2} in all went unused until overwritten or freed"},
    {{"random_reads", "Elements are read one by one in random order",
      "Open read(twin::host) on the array or a slice and index its view, or gather the elements "
      "with a kernel. Reads with a constant step are fetched ahead."},
     "{0} element{1} each took a transfer and a wait"},
    {{"eviction_thrash", "Arrays are evicted and brought back again and again",
      "Finish the work on one array before going on to the next, drop the arrays that are done "
      "with, or raise the budget (TWIN_DEVICE_MEMORY, twin::set_memory_budget)."},
     "{0} upload{1} of at least {2} in all brought back what had been evicted"},
    {{"widened_view", "A view is widened to its box",
      "A view with a step, or one that cuts across the rows of its storage, moves the smallest box "
      "that covers it, and its overwrite acts as read_write. Shape the array so that the elements "
      "are a slice of step 1, or copy them into an array of their own."},
     "{0} use{1} moved at least {2} that the view did not need",
     1,
     4 * KiB},
    {{"piece_cap", "The piece cap was reached",
      "The array is current in too many separate boxes, so they were gathered in one memory. Use "
      "fewer and larger slices, or set() for single elements, which makes no pieces."},
     "{0} gathering{1} moved {2} that nothing had asked for"},
    {{"fallback", "A function fell back to NumPy on the host",
      "It has no device version for these arguments, so its operands come to the host. Write it "
      "with functions that have one, or move it out of the loop. TWIN_FALLBACK=error finds each "
      "case."},
     "{0} call{1} on {2} of arrays in all"},
}};

const rule& rule_for(std::string_view key) {
  const auto has_key = [&](const rule& each) { return each.words.key == key; };
  return rules.at(std::ranges::find_if(rules, has_key) - rules.begin());
}

}  // namespace

const advice& advice_for(std::string_view key) { return rule_for(key).words; }

std::vector<finding> findings_in(const std::vector<ledger_row>& rows) {
  std::vector<finding> found;
  for (const ledger_row& each : rows) {
    std::map<std::pair<waste, kept_line>, std::pair<index, index>> sums;
    for (const ledger_row::waste_tally& tally : each.wastes) {
      auto& [count, bytes] = sums[{tally.what, tally.partner}];
      count += tally.count;
      bytes += tally.bytes;
    }
    for (const auto& [key, sum] : sums) {
      const rule& kind = rules.at(static_cast<std::size_t>(key.first));
      const auto [count, bytes] = sum;
      if (count < kind.least_count || bytes < kind.least_bytes) continue;
      found.push_back({&kind.words, each.where, key.second, each.array, count, bytes});
    }
  }
  return worded_and_sorted(std::move(found));
}

std::vector<finding> worded_and_sorted(std::vector<finding> found) {
  for (finding& each : found) {
    each.text =
        fmt::format(fmt::runtime(rule_for(each.kind->key).cases), each.count,
                    each.count == 1 ? "" : "s", bytes_text(each.bytes), place_text(each.partner));
  }
  std::ranges::stable_sort(found, {},
                           [](const finding& each) { return std::pair(each.kind, -each.bytes); });
  return found;
}

}  // namespace twin::detail::report

namespace twin::detail {

void record_fallback(const std::string& function, index bytes, source_line where) {
  account named(where);
  named.set_label(function);
  record_waste({where, &named}, waste::fallback, 1, bytes);
}

}  // namespace twin::detail
