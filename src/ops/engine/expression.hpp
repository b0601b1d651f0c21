#pragma once

#include <bit>
#include <initializer_list>
#include <optional>
#include <twin/detail/access.hpp>
#include <twin/detail/elementwise_core.hpp>

#include "ops/engine/program.hpp"

namespace twin::detail {

class expression;

/// One value of an expression, at each point of its shape.
struct term {
  expression* owner;
  std::uint8_t id;
  element_type type;
};

/// For each dimension of an expression's shape, the dimension of an array that runs along it.
struct axis_map {
  static constexpr std::int8_t none = -1;

  /// The last `count` dimensions before `end` stand for an array's first `count`, as in
  /// broadcasting.
  static axis_map ending_at(int end, int count) noexcept {
    // In one word, as a load that follows stores of its bytes would wait for them.
    static_assert(std::endian::native == std::endian::little && max_rank == 8);
    if (count == 0) return {};
    const std::uint64_t used = ~std::uint64_t{0} >> (64 - 8 * count) << 8 * (end - count);
    const std::uint64_t rising = std::uint64_t{0x0706050403020100} << 8 * (end - count);
    return {std::bit_cast<std::array<std::int8_t, max_rank>>(rising | ~used)};
  }

  /// The strides of a view, by the dimensions of the shape. They are 0 where it is broadcast.
  [[nodiscard]] indices strides_of(const geometry& view) const noexcept {
    indices strides{};
    for (std::size_t d = 0; d < strides.size(); ++d) {
      const std::int8_t own = dimensions[d];
      if (own != none && view.extents[own] != 1) strides[d] = view.strides[own];
    }
    return strides;
  }

  std::array<std::int8_t, max_rank> dimensions{none, none, none, none, none, none, none, none};

  friend bool operator==(const axis_map&, const axis_map&) = default;
};

/// Records a program and the arrays that it uses, for `evaluate` to run over a shape. It checks no
/// shapes, and touches no array.
class expression {
 public:
  /// An array that the program addresses by offsets of its own.
  struct table {
    int id;
  };

  /// An array and how the program uses it.
  struct array_use {
    array_ref array;
    access_mode mode;
    bool is_table;
    axis_map map;                 ///< How it is walked. For a table, by its `offset`.
    const source_line* named_at;  ///< As that of `operand`.
  };

  /// Where an operand's strides come from: an array's memory, or else `strides`.
  struct operand_source {
    int use;  ///< -1 for none.
    axis_map map;
    indices strides;
  };

  /// A constant that is known once the arrays are open: an address, or the stride of a dimension.
  struct late_constant {
    static constexpr int address = -1;

    int slot;
    int use;
    int dimension;
  };

  explicit expression(std::span<const index> extents);
  expression(const expression&) = delete;
  expression& operator=(const expression&) = delete;

  [[nodiscard]] std::span<const index> shape() const noexcept { return shape_.dimensions(); }
  [[nodiscard]] int rank() const noexcept { return shape_.rank; }
  [[nodiscard]] index size() const noexcept { return shape_.size(); }

  /// The elements of an array. A dimension of extent 1 is broadcast.
  term load(const array_ref& array, const axis_map& map);
  term load(const array_ref& array) {
    return load(array, axis_map::ending_at(rank(), array->elements.rank));
  }

  /// An array, or a host value, as `type`. Throws value_too_large for a weak integer that it cannot
  /// hold.
  term load(const argument& given, element_type type);

  term constant(element_type type, const void* value);
  template <class T>
  term constant(T value) {
    return constant(type_of<T>, &value);
  }

  /// The sum of each index times its stride, as an int64.
  term position(const indices& strides);
  term coordinate(int dimension);

  /// The number of the point in logical row-major order.
  term flat_position();

  term convert(term value, element_type type);

  /// A function of the public table, whose operands promote. It must take their types.
  term apply(const function_row& row, std::span<const term> given);
  term apply(map_function function, std::span<const term> given) {
    return apply(row_of(function), given);
  }
  term apply(map_function function, std::initializer_list<term> operands) {
    return apply(function, std::span(operands.begin(), operands.size()));
  }

  /// A functor, of operands that it takes as they are.
  term call(map_function function, element_type result, std::span<const term> given);
  term call(map_function function, element_type result, std::initializer_list<term> operands) {
    return call(function, result, std::span(operands.begin(), operands.size()));
  }

  table open(const array_ref& array, access_mode mode = access_mode::read);

  /// What a step along one dimension of a table adds to an offset.
  term stride(table in, int dimension);

  /// The offset in a table of the dimensions that `map` has the loops walk. A table has
  /// at most one, and every use of the table must then include it, as a tile may get only its own
  /// slice of those dimensions.
  term offset(table in, const axis_map& map);

  term gather(table from, term offset, std::optional<term> enabled = std::nullopt);

  /// The number of elements of a sorted vector that are `less`, or `less_equal`, than `value`,
  /// which has their type.
  term search(table sorted, term value, map_function comparison);

  // The effects. A value is converted to its target's type, unless `store` is told not to.

  void store(const array_ref& out, term value) {
    store_as_it_is(out, convert(value, out->type), axis_map::ending_at(rank(), out->elements.rank));
  }
  void store_as_it_is(const array_ref& out, term value, const axis_map& map);
  void scatter(table to, term offset, term value, std::optional<term> enabled = std::nullopt);
  void combine(map_function by, table to, term offset, term value,
               std::optional<term> enabled = std::nullopt);
  void tally(table to, term offset, std::optional<term> enabled = std::nullopt);

  // What has been recorded.

  detail::program program;
  fixed_list<array_use, most_operands> uses;
  fixed_list<operand_source, most_operands> operands;
  fixed_list<constant_bytes, most_constants> constants;
  fixed_list<late_constant, most_operands> late_constants;

 private:
  using argument_ids = std::array<std::uint8_t, 3>;
  static constexpr std::uint8_t none = instruction::none;

  term add(opcode op, element_type type, int slot, argument_ids arguments = {none, none, none},
           map_function function = {});
  int add_operand(const array_ref& array, access_mode mode, const axis_map& map);
  int add_late_constant(table in, int dimension);
  term compare_mixed(map_function function, term left, term right);
  void add_scatter(opcode op, table to, term offset, std::optional<term> value,
                   std::optional<term> enabled, map_function function = {});

  geometry shape_;
};

/// A host value as another numeric type, as a kernel would convert it.
constant_bytes converted_value(element_type from, const void* value, element_type to);

/// The same for a host value that is an argument.
template <class T>
T value_as(const argument& given) {
  T result;
  std::memcpy(static_cast<void*>(&result),
              converted_value(given.value_type.type, given.value.data(), type_of<T>).bytes,
              sizeof result);
  return result;
}

/// A host value that is a boolean or an integer.
__int128_t whole_value(const argument& given);

/// Whether `type` is not an integer type, or holds `value`.
bool fits(__int128_t value, element_type type) noexcept;

}  // namespace twin::detail
