#pragma once

// Random views whose rank is chosen as a test runs, and plain loops to check them by.

#include <cstdint>
#include <functional>
#include <random>
#include <twin/twin.hpp>
#include <vector>

namespace twin_test {

using extent_list = std::vector<twin::index>;

/// An array's values in logical row-major order.
struct plain_array {
  extent_list shape;
  std::vector<double> values;

  explicit plain_array(extent_list extents, double value = 0);
  explicit plain_array(const twin::detail::array_ref& array);

  /// The last indices of `at` count, and any index does for a dimension of extent 1.
  [[nodiscard]] double& operator[](const extent_list& at);

  /// Calls `visit(at)` for each element in order.
  void for_each(const std::function<void(const extent_list&)>& visit) const;

  friend bool operator==(const plain_array&, const plain_array&) = default;
  friend std::ostream& operator<<(std::ostream& out, const plain_array& array);
};

class view_maker {
 public:
  explicit view_maker(std::uint64_t seed) : engine_(seed) {}

  twin::index below(twin::index limit) { return static_cast<twin::index>(engine_() % limit); }

  /// Of rank 1 to 4, with up to about `size` elements. Extents are tiny, odd, or powers of two.
  extent_list shape(twin::index size);

  /// Whole numbers from `low` up to `high`, times `unit`. Half of the views are dense in either
  /// layout; the others have their axes permuted, and steps of either sign.
  twin::detail::array_ref view(twin::detail::element_type type, const extent_list& shape,
                               twin::index low, twin::index high, double unit = 1);

 private:
  std::mt19937_64 engine_;
};

/// A call at the current place, or at `at`.
struct test_call {
  twin::place at = twin::current_place();

  operator twin::detail::op_call() const { return {"twin::test", at, twin::source_line()}; }
};

}  // namespace twin_test
