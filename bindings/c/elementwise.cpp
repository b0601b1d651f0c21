// The elementwise functions of the table, and conversions.

#include <array>
#include <string_view>
#include <twin/detail/elementwise_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::function_row;
using twin::detail::op_call;

namespace {

const function_row& function_from(const call& from, twin_function function) {
  for (const function_row& row : twin::detail::function_table) {
    if (static_cast<twin_function>(row.function) == function) return row;
  }
  from.fail("{} is not a twin_function", function);
}

/// A function with its operands. Errors and the report name it, and not twin_apply.
class application {
 public:
  application(const call& from, twin_function function, int count, const twin_operand* operands)
      : row_(&function_from(from, function)) {
    if (count != row_->operands) {
      from.fail("{} takes {} operand{}, not {}", name_in_table(row_->operation), row_->operands,
                row_->operands == 1 ? "" : "s", count);
    }
    from.required(operands, "operands");
    constexpr std::array names{"operands[0]", "operands[1]", "operands[2]"};
    static_assert(names.size() == twin::detail::most_function_operands);
    for (int i = 0; i < count; ++i) operands_.at(i) = operand_from(from, &operands[i], names.at(i));
  }

  [[nodiscard]] twin::detail::array_ref result(const op_call& how) const {
    return twin::detail::apply(row_->function, operands(), {row_->operation, how.at, how.where});
  }

  void write(const twin::detail::array_ref& out, const op_call& how) const {
    twin::detail::apply_into(row_->function, out, operands(), {row_->operation, how.at, how.where});
  }

 private:
  [[nodiscard]] std::span<const twin::detail::argument> operands() const {
    return std::span(operands_).first(row_->operands);
  }

  const function_row* row_;
  std::array<twin::detail::argument, twin::detail::most_function_operands> operands_;
};

}  // namespace

twin_result twin_function_named(const char* name, twin_function* function) {
  return guarded(__func__, [&](const call& from) {
    const std::string_view wanted = from.required(name, "name");
    from.required(function, "function");
    for (const function_row& row : twin::detail::function_table) {
      if (name_in_table(row.operation) != wanted) continue;
      *function = static_cast<twin_function>(row.function);
      return;
    }
    from.fail("no function is called \"{}\"", wanted);
  });
}

twin_result twin_function_info(twin_function function, twin_function_properties* info) {
  return guarded(__func__, [&](const call& from) {
    const function_row& row = function_from(from, function);
    *from.required(info, "info") = {name_in_table(row.operation), row.description, row.operands};
  });
}

twin_result twin_apply(twin_function function, int32_t count, const twin_operand* operands,
                       const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return application(from, function, count, operands).result(how);
  });
}

twin_result twin_apply_into(twin_array* out, twin_function function, int32_t count,
                            const twin_operand* operands, const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    application(from, function, count, operands).write(output(from, out, "out"), how);
  });
}

twin_result twin_cast(const twin_array* a, twin_type type, const twin_place* place,
                      twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::cast(input(from, a, "a"), type_from(from, type), how.at, how.where);
  });
}

twin_result twin_assign(twin_array* out, const twin_operand* values, const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::assign(output(from, out, "out"), operand_from(from, values, "values"), how);
  });
}
