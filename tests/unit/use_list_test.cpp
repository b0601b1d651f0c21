#include "coherence/use_list.hpp"

#include <gtest/gtest.h>

#include <twin/stream.hpp>

#include "base/sizes.hpp"
#include "device/queue.hpp"
#include "unit/random_boxes.hpp"

namespace twin::detail {
namespace {

/// Timelines that nothing ever waits for, so no tick of theirs is known to be done.
std::vector<twin::stream> idle_streams(std::size_t count) {
  std::vector<twin::stream> streams;
  streams.reserve(count);
  while (streams.size() < count) streams.emplace_back(device::sim());
  return streams;
}

fence next_on(const twin::stream& stream) {
  const queue& on = *place(stream).queue();
  return {on.timeline(), on.timeline()->tick()};
}

box span_box(index begin, index end) { return {1, {begin}, {end}}; }

std::size_t conflicts_in(const use_list& uses, const box& region, use_kind kind,
                         const fence& own = {}) {
  fence_set found;
  uses.conflicts(region, kind, own.timeline.get(), found);
  return found.all().size();
}

TEST(use_lists, order_a_reader_after_writers_and_a_writer_after_all) {
  const auto streams = idle_streams(2);
  const fence writer = next_on(streams[0]);
  const fence reader = next_on(streams[1]);
  use_list uses;
  uses.add(span_box(0, 10), use_kind::writes, writer.timeline, writer.tick);
  uses.add(span_box(5, 20), use_kind::reads, reader.timeline, reader.tick);
  EXPECT_EQ(conflicts_in(uses, span_box(8, 12), use_kind::reads), 1U);
  EXPECT_EQ(conflicts_in(uses, span_box(8, 12), use_kind::writes), 2U);
  EXPECT_EQ(conflicts_in(uses, span_box(8, 12), use_kind::writes, writer), 1U);
  EXPECT_EQ(conflicts_in(uses, span_box(10, 12), use_kind::reads), 0U);
  EXPECT_EQ(conflicts_in(uses, span_box(20, 30), use_kind::writes), 0U);

  EXPECT_TRUE(uses.may_be_written());
  writer.timeline->note_reached(writer.tick);
  EXPECT_FALSE(uses.may_be_written());
  EXPECT_EQ(conflicts_in(uses, span_box(8, 12), use_kind::writes), 1U);
  uses.supersede(span_box(0, 19));
  EXPECT_FALSE(uses.empty());
  uses.supersede(span_box(0, 20));
  EXPECT_TRUE(uses.empty());
}

TEST(use_lists, never_lose_a_conflict_when_they_merge) {
  struct use {
    fence done;
    use_kind kind;
    box region;
  };
  for (unsigned seed = 0; seed < 10; ++seed) {
    box_dice dice(seed);
    const grid shape = dice.shape(500);
    const auto streams = idle_streams(1 + seed);
    use_list uses;
    std::vector<use> all;
    for (int step = 0; step < 200; ++step) {
      const use next{next_on(streams[unsigned_size(dice.below(std::ssize(streams)))]),
                     dice.below(2) == 0 ? use_kind::reads : use_kind::writes, dice.box_in(shape)};
      fence_set found;
      uses.conflicts(next.region, next.kind, nullptr, found);
      for (const use& each : all) {
        const bool clashes = each.region.overlaps(next.region) &&
                             (each.kind == use_kind::writes || next.kind == use_kind::writes);
        ASSERT_TRUE(!clashes || found.covers(each.done)) << "seed " << seed << ", step " << step;
      }
      uses.add(next.region, next.kind, next.done.timeline, next.done.tick);
      all.push_back(next);
    }
    EXPECT_FALSE(uses.has_excess());
  }
}

TEST(use_lists, hand_the_uses_of_very_many_streams_to_one_that_follows_them) {
  const auto streams = idle_streams(170);
  use_list uses;
  for (const twin::stream& each : streams) {
    const fence done = next_on(each);
    uses.add(span_box(0, 1), use_kind::reads, done.timeline, done.tick);
  }
  ASSERT_TRUE(uses.has_excess());
  const fence_set oldest = uses.excess();
  const fence successor = next_on(idle_streams(1)[0]);
  uses.hand_over(oldest, successor);
  EXPECT_FALSE(uses.has_excess());
  EXPECT_TRUE(uses.all().covers(successor));
  EXPECT_EQ(uses.all().all().size(), streams.size() - oldest.all().size() + 1);
}

}  // namespace
}  // namespace twin::detail
