#include "ops/engine/expression.hpp"

#include <algorithm>
#include <cassert>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/engine/cpu/loops.hpp"

namespace twin::detail {

constant_bytes converted_value(element_type from, const void* value, element_type to) {
  constant_bytes given{};
  constant_bytes result{};
  std::memcpy(given.bytes, value, unsigned_size(from.size));
  const std::byte* const input = given.bytes;
  conversion_loop(number_of(from), number_of(to))(result.bytes, &input, 1);
  return result;
}

__int128_t whole_value(const argument& given) {
  if (given.value_type.type == type_of<std::uint64_t>) return value_as<std::uint64_t>(given);
  return value_as<std::int64_t>(given);
}

bool fits(__int128_t value, element_type type) noexcept {
  if (!holds_integers(type)) return true;
  const __int128_t values = __int128_t{1} << (8 * type.size);
  const __int128_t least = type.kind == element_kind::signed_integer ? -values / 2 : 0;
  return value >= least && value < least + values;
}

expression::expression(std::span<const index> extents) {
  shape_.rank = static_cast<int>(extents.size());
  std::ranges::copy(extents, shape_.extents.begin());
}

term expression::add(opcode op, element_type type, int slot, argument_ids arguments,
                     map_function function) {
  const int id = program.emplace_back(op, number_of(type), function,
                                      static_cast<std::uint8_t>(slot), arguments);
  return {this, static_cast<std::uint8_t>(id), type};
}

int expression::add_operand(const array_ref& array, access_mode mode, const axis_map& map) {
  return operands.emplace_back(uses.emplace_back(array, mode, false, map), map);
}

int expression::add_late_constant(table in, int dimension) {
  for (const late_constant& each : late_constants) {
    if (each.use == in.id && each.dimension == dimension) return each.slot;
  }
  const int slot = constants.push_back({});
  late_constants.push_back({slot, in.id, dimension});
  return slot;
}

term expression::load(const array_ref& array, const axis_map& map) {
  return add(opcode::load, array->type, add_operand(array, access_mode::read, map));
}

term expression::load(const argument& given, element_type type) {
  if (given.array != nullptr) return convert(load(*given.array), type);
  const auto [own_type, weak] = given.value_type;
  if (weak && holds_integers(own_type) && !fits(whole_value(given), type)) {
    throw_value_too_large(fmt::format("{}", whole_value(given)), type);
  }
  return constant(type, converted_value(own_type, given.value.data(), type).bytes);
}

term expression::constant(element_type type, const void* value) {
  constant_bytes bytes{};
  std::memcpy(bytes.bytes, value, unsigned_size(size_of(number_of(type))));
  return add(opcode::constant, type, constants.push_back(bytes));
}

term expression::position(const indices& strides) {
  return add(opcode::position, type_of<index>, operands.push_back({-1, {}, strides}));
}

term expression::coordinate(int dimension) {
  indices strides{};
  strides[dimension] = 1;
  return position(strides);
}

term expression::flat_position() {
  return position(dense_geometry(shape(), layout::row_major, 1, 1, "twin").strides);
}

term expression::convert(term value, element_type type) {
  return value.type == type ? value : call(map_function::cast, type, {value});
}

term expression::call(map_function function, element_type result, std::span<const term> given) {
  argument_ids arguments{none, none, none};
  std::ranges::transform(given, arguments.begin(), &term::id);
  return add(opcode::apply, result, 0, arguments, function);
}

term expression::apply(const function_row& row, std::span<const term> given) {
  const map_function function = row.function;
  const element_type last = given.back().type;
  if (is_in(row.domain, last) && !is_short_float(last) && row.domain != function_domain::choice &&
      std::ranges::all_of(given, [&](const term& each) { return each.type == last; })) {
    return call(function, result_type(row.result, last), given);
  }

  std::array<operand_type, most_function_operands> types;
  for (std::size_t i = 0; i < given.size(); ++i) types[i] = {given[i].type};
  const element_type common = computed_type(row.domain, {types.data(), given.size()});
  assert(is_numeric(common));
  if (row.result == result_rule::comparison && holds_reals(common) &&
      holds_integers(given[0].type) && holds_integers(given[1].type)) {
    return compare_mixed(function, given[0], given[1]);
  }

  const element_type working =
      is_short_float(common) && !takes_short_floats(function) ? type_of<float> : common;
  std::array<term, most_function_operands> converted{};
  for (std::size_t i = 0; i < given.size(); ++i) {
    const bool is_condition = i == 0 && row.domain == function_domain::choice;
    converted[i] = convert(given[i], is_condition ? type_of<bool> : working);
  }
  const term result =
      call(function, result_type(row.result, working), std::span(converted).first(given.size()));
  return convert(result, result_type(row.result, common));
}

/// A signed integer and a uint64, which no type holds both of. A negative one is the lesser.
term expression::compare_mixed(map_function function, term left, term right) {
  const bool left_is_signed = left.type.kind == element_kind::signed_integer;
  const term negative =
      apply(map_function::less, {left_is_signed ? left : right, constant(std::int8_t{0})});
  const term if_negative = apply(function, {constant(!left_is_signed), constant(left_is_signed)});
  constexpr element_type word = type_of<std::uint64_t>;
  const term otherwise = apply(function, {convert(left, word), convert(right, word)});
  return apply(map_function::where, {negative, if_negative, otherwise});
}

expression::table expression::open(const array_ref& array, access_mode mode) {
  return {uses.push_back({array, mode, true, {}})};
}

term expression::stride(table in, int dimension) {
  return add(opcode::constant, type_of<index>, add_late_constant(in, dimension));
}

term expression::offset(table in, const axis_map& map) {
  assert(uses[in.id].map == axis_map());
  uses[in.id].map = map;
  return add(opcode::position, type_of<index>, operands.push_back({in.id, map, {}}));
}

term expression::gather(table from, term offset, std::optional<term> enabled) {
  return add(opcode::gather, uses[from.id].array->type,
             add_late_constant(from, late_constant::address),
             {convert(offset, type_of<index>).id, enabled ? enabled->id : none, none});
}

term expression::search(table sorted, term value, map_function comparison) {
  const argument_ids arguments{value.id, constant(uses[sorted.id].array->elements.extents[0]).id,
                               stride(sorted, 0).id};
  return add(opcode::search, type_of<index>, add_late_constant(sorted, late_constant::address),
             arguments, comparison);
}

void expression::store_as_it_is(const array_ref& out, term value, const axis_map& map) {
  add(opcode::store, out->type, add_operand(out, access_mode::overwrite, map),
      {value.id, none, none});
}

void expression::add_scatter(opcode op, table to, term offset, std::optional<term> value,
                             std::optional<term> enabled, map_function function) {
  const element_type type = uses[to.id].array->type;
  if (value) value = convert(*value, type);
  add(op, type, add_late_constant(to, late_constant::address),
      {convert(offset, type_of<index>).id, enabled ? enabled->id : none, value ? value->id : none},
      function);
}

void expression::scatter(table to, term offset, term value, std::optional<term> enabled) {
  add_scatter(opcode::scatter, to, offset, value, enabled);
}

void expression::combine(map_function by, table to, term offset, term value,
                         std::optional<term> enabled) {
  add_scatter(opcode::combine, to, offset, value, enabled, by);
}

void expression::tally(table to, term offset, std::optional<term> enabled) {
  add_scatter(opcode::tally, to, offset, std::nullopt, enabled);
}

void throw_value_too_large(const std::string& value, element_type type) {
  fail<value_too_large>("twin: the operand {} does not fit the array's type, {}", value,
                        name_of(type));
}

}  // namespace twin::detail
