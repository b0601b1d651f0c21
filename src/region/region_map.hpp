#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "region/box.hpp"

namespace twin::detail {

/// Gives each point of a box a 64-bit value, stored as disjoint boxes of equal value.
///
/// The slowest dimension is cut into slabs, each slab is cut along the next dimension, and so on.
/// Equal neighbours always merge, so a set of values has one form whatever its history. A call
/// costs a logarithm plus the slabs that it touches, and a map with one value allocates nothing.
/// A change that throws std::bad_alloc is partly made, and repeating it completes it.
class region_map {
 public:
  using value_type = std::uint64_t;
  using transform = std::function<value_type(value_type)>;

  struct piece {
    box region;
    value_type value;

    friend bool operator==(const piece&, const piece&) = default;
  };

  region_map(const box& domain, value_type value) : domain_(domain), root_{value, {}} {}

  /// The number of boxes in the stored form.
  [[nodiscard]] index size() const noexcept { return size_; }

  [[nodiscard]] value_type at(const indices& point) const noexcept;

  /// The bits set in every value of `region`, and those set in any.
  struct summary {
    value_type everywhere;
    value_type somewhere;
  };
  [[nodiscard]] summary summarize(const box& region) const noexcept {
    if (root_.is_leaf()) return {root_.value, root_.value};
    summary result{~value_type{0}, 0};
    summarize(root_, 0, region, result);
    return result;
  }

  /// Which of `bits` are set in every value of `region`. It stops as soon as none is.
  [[nodiscard]] value_type everywhere(const box& region, value_type bits) const noexcept {
    return root_.is_leaf() ? root_.value & bits : everywhere(root_, 0, region, bits);
  }

  /// The parts of `region` with the same `key` of their value, in order, as few as slabs allow.
  [[nodiscard]] std::vector<piece> pieces(const box& region, const transform& key = {}) const;

  void assign(const box& region, value_type value) {
    if (root_.is_leaf() && root_.value == value) return;
    replace(region, value);
  }

  /// Replaces each value `v` in `region` by `change(v)`.
  void update(const box& region, const transform& change);

  /// Moves the end of the slowest dimension. New points get `value`.
  void resize(index extent, value_type value);

 private:
  /// A leaf has one value for all its dimensions. Otherwise each child begins at its key and ends
  /// at the next. A lone child is never a leaf.
  struct node {
    value_type value = 0;
    std::map<index, node> children;

    [[nodiscard]] bool is_leaf() const noexcept { return children.empty(); }
    [[nodiscard]] index leaves() const noexcept;
    [[nodiscard]] bool same_as(const node& other) const noexcept;
  };

  struct edit {
    const box* region;
    const transform* change;
    std::optional<value_type> constant;
  };

  void replace(const box& region, value_type value);
  void apply(node& at, int d, const edit& what);
  void merge_neighbours(node& at, index lo, index hi);
  [[nodiscard]] bool covers_from(int d, const box& region) const noexcept;

  static void summarize(const node& at, int d, const box& region, summary& result) noexcept;
  static value_type everywhere(const node& at, int d, const box& region, value_type bits) noexcept;
  static void collect(const node& at, int d, const box& region, const transform& key,
                      std::vector<piece>& out);

  box domain_;
  node root_;
  index size_ = 1;
};

}  // namespace twin::detail
