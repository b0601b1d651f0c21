#include "coherence/coherence_state.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>

#include "unit/random_boxes.hpp"

namespace twin::detail {
namespace {

int int_at(const std::byte* bytes) {
  int value = 0;
  std::memcpy(&value, bytes, sizeof(int));
  return value;
}

read_cache::window window_of(const grid& shape, index offset, int value) {
  const auto bytes = std::bit_cast<std::array<std::byte, sizeof(int)>>(value);
  return {{offset}, {bytes.begin(), bytes.end()}, shape.box_at(offset)};
}

/// Three replicas as plain vectors, which are changed as the mover would change them, beside the
/// values that a program should see.
class plain_storage {
 public:
  explicit plain_storage(unsigned seed) : dice_(seed), state_(dice_.shape(60), sizeof(int)) {
    fit();
  }

  void step() {
    const box region = dice_.box_in(shape());
    const replica_mask replica = replica_mask{1} << static_cast<unsigned>(dice_.below(3));
    const index offset = dice_.below(shape().size());
    switch (dice_.below(8)) {
      case 0:
        overwrite(region, replica);
        break;
      case 1:
        set(offset);
        break;
      case 2:
        bring(region, replica);
        break;
      case 3:
        deliver(region, replica);
        break;
      case 4:
        fetch(offset);
        break;
      case 5:
        state_.dropped_duplicates(region, ~replica, replica);
        break;
      case 6:
        abandon(region, replica);
        break;
      default:
        if (dice_.below(4) == 0) resize();
    }
  }

  /// The invariants in the class's comment.
  void check() const {
    std::vector<replica_mask> owed(truth_.size());
    for (const logged_write& write :
         state_.owed_writes(shape().whole(), ~replica_mask{0}).entries) {
      owed[unsigned_size(write.offset)] = write.owed;
    }
    for (index offset = 0; offset < shape().size(); ++offset) {
      const std::size_t i = unsigned_size(offset);
      const replica_mask holders = state_.holders_of(offset);
      ASSERT_NE(holders, 0U);
      ASSERT_EQ(owed[i] & ~holders, 0U);
      const std::byte* const known = state_.known_value(offset);
      ASSERT_EQ(known != nullptr ? int_at(known) : truth_[i], truth_[i]);
      for (const replica_mask replica :
           {replica_mask{1}, replica_mask{2}, replica_mask{4}, zero_replica}) {
        const bool is_up_to_date = (holders & ~owed[i] & replica) != 0;
        ASSERT_EQ(is_up_to_date ? stored(replica, offset) : truth_[i], truth_[i]);
      }
    }
  }

 private:
  [[nodiscard]] const grid& shape() const { return state_.shape(); }
  [[nodiscard]] int stored(replica_mask replica, index offset) const {
    return replica == zero_replica
               ? 0
               : replicas_.at(unsigned_size(std::countr_zero(replica)))[unsigned_size(offset)];
  }
  void store(replica_mask replica, index offset, int value) {
    replicas_.at(unsigned_size(std::countr_zero(replica)))[unsigned_size(offset)] = value;
  }
  void fit() {
    truth_.resize(unsigned_size(shape().size()));
    for (std::vector<int>& each : replicas_) each.resize(truth_.size(), -1);
  }

  void overwrite(const box& region, replica_mask replica) {
    state_.wrote(region, replica);
    shape().for_each_offset(region, [&](index offset) {
      store(replica, offset, truth_[unsigned_size(offset)] = ++counter_);
    });
  }

  void abandon(const box& region, replica_mask replica) {
    const undo_record undo = state_.snapshot(region);
    state_.wrote(region, replica);
    state_.restored(undo, replica);
  }

  void set(index offset) {
    truth_[unsigned_size(offset)] = ++counter_;
    state_.wrote_element(offset, &counter_, state_.holders_of(offset));
  }

  void bring(const box& region, replica_mask target) {
    for (const auto& [part, holders] : state_.validity().pieces(region)) {
      if ((holders & target) != 0) continue;
      const replica_mask source = std::bit_floor(holders);
      shape().for_each_offset(part,
                              [&](index offset) { store(target, offset, stored(source, offset)); });
      state_.copied(part, source, target);
    }
  }

  void deliver(const box& region, replica_mask replica) {
    const write_log::batch writes = state_.owed_writes(region, replica);
    for (std::size_t i = 0; i < writes.entries.size(); ++i) {
      store(replica, writes.entries[i].offset, int_at(&writes.values[i * sizeof(int)]));
    }
    state_.delivered(region, replica);
  }

  /// Sometimes a write overtakes the fetch.
  void fetch(index offset) {
    const replica_mask source = std::bit_floor(state_.holders_of(offset));
    const int value = stored(source, offset);
    const write_log::batch owed = state_.owed_writes(shape().box_at(offset), source);
    const std::uint64_t began = state_.stamp();
    if (dice_.below(3) == 0) overwrite(shape().box_at(offset), 2);
    state_.fetched(window_of(shape(), offset, value), owed, began);
  }

  void resize() {
    std::vector<index> extents(shape().whole().hi.begin(),
                               shape().whole().hi.begin() + shape().rank());
    extents[0] = 1 + dice_.below(extents[0] + 4);
    state_.resized(grid(extents, layout::row_major));
    fit();
  }

  box_dice dice_;
  coherence_state state_;
  std::vector<int> truth_;
  std::array<std::vector<int>, 3> replicas_;
  int counter_ = 0;
};

TEST(coherence_states, keep_their_invariants_under_any_order_of_verbs) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    plain_storage storage(seed);
    for (int step = 0; step < 200; ++step) {
      storage.step();
      ASSERT_NO_FATAL_FAILURE(storage.check()) << "seed " << seed << ", step " << step;
    }
  }
}

TEST(coherence_states, change_their_stamp_with_writes_alone) {
  coherence_state state(grid(std::array<index, 1>{8}, layout::row_major), sizeof(int));
  const box all = state.shape().whole();
  std::uint64_t last = state.stamp();
  const auto changed = [&] { return std::exchange(last, state.stamp()) != state.stamp(); };
  const int value = 5;
  state.wrote(all, 2);
  EXPECT_TRUE(changed());
  state.wrote_element(3, &value, 2);
  EXPECT_TRUE(changed());
  state.copied(all, 2, 4);
  state.delivered(all, 2);
  state.dropped(all, 4);
  state.fetched(window_of(state.shape(), 3, value), {}, last);
  EXPECT_FALSE(changed());
  EXPECT_TRUE(state.log().empty());
  EXPECT_EQ(int_at(state.known_value(3)), value);
}

TEST(coherence_states, return_to_one_piece_when_resized_back) {
  const auto rows = [](index count) {
    return grid(std::array<index, 2>{count, 4}, layout::row_major);
  };
  coherence_state state(rows(3), sizeof(int));
  state.wrote(state.shape().whole(), 2);
  state.resized(rows(5));
  state.resized(rows(9));
  EXPECT_EQ(state.validity().size(), 2);
  state.wrote(state.shape().box_at(25), 1);
  state.resized(rows(2));
  EXPECT_EQ(state.validity().size(), 1);
  state.resized(rows(0));
  state.resized(rows(4));
  EXPECT_EQ(state.validity().size(), 1);
  EXPECT_TRUE(state.is_current(state.shape().whole(), zero_replica));
}

}  // namespace
}  // namespace twin::detail
