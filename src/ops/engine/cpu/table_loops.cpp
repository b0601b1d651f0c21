#include "ops/engine/cpu/table_loops.hpp"

#include "ops/engine/cpu/strided_view.hpp"

namespace twin::detail {

namespace {

/// Calls `visit(i, element)` for each value. One that is not enabled gets an element of no table,
/// which starts as zero: a branch on a random mask would cost more than the rest of the work.
template <class T, class Visit>
void for_each_element(std::byte* table, const std::array<const std::byte*, 3>& arguments,
                      index count, const Visit& visit) {
  const auto* const offsets = reinterpret_cast<const index*>(arguments[0]);
  const auto* const enabled = reinterpret_cast<const bool*>(arguments[1]);
  auto* const elements = reinterpret_cast<T*>(table);
  if (enabled == nullptr) {
    for (index i = 0; i < count; ++i) visit(i, elements[offsets[i]]);
    return;
  }
  T ignored{};
  const std::array<T*, 2> starts{&ignored, elements};
  for (index i = 0; i < count; ++i) {
    const index is_on = enabled[i] ? 1 : 0;
    visit(i, starts[is_on][is_on * offsets[i]]);
  }
}

template <class T>
void search_each(const T* sorted, const std::array<const std::byte*, 3>& arguments, bool or_equal,
                 index count, index* out) {
  const auto* const values = reinterpret_cast<const T*>(arguments[0]);
  const index length = *reinterpret_cast<const index*>(arguments[1]);
  const index stride = *reinterpret_cast<const index*>(arguments[2]);
  for (index i = 0; i < count; ++i) {
    out[i] = maths::count_before(sorted, length, stride, values[i], or_equal);
  }
}

}  // namespace

void run_on_table(const instruction& step, number_type element, std::byte* table,
                  const std::array<const std::byte*, 3>& arguments, index count, std::byte* out) {
  if (step.op == opcode::gather) {
    with_size(size_of(element), [&]<class T>(T) {
      auto* const results = reinterpret_cast<T*>(out);
      for_each_element<T>(table, arguments, count, [&](index i, T& found) { results[i] = found; });
    });
  } else if (step.op == opcode::scatter) {
    with_size(size_of(element), [&]<class T>(T) {
      const auto* const values = reinterpret_cast<const T*>(arguments[2]);
      for_each_element<T>(table, arguments, count, [&](index i, T& target) { target = values[i]; });
    });
  } else if (step.op == opcode::tally) {
    for_each_element<index>(table, arguments, count, [](index, index& target) { ++target; });
  } else if (step.op == opcode::combine) {
    with_type(element, [&]<class T>(T) {
      const auto* const values = reinterpret_cast<const T*>(arguments[2]);
      for_each_element<T>(table, arguments, count,
                          [values, by = step.function](index i, T& target) {
                            target = combined_by(by, target, values[i]);
                          });
    });
  } else {
    with_type(element, [&]<class T>(T) {
      if constexpr (maths::complex_number<T> || maths::short_floating<T>) {
        throw error("twin: a search was given a type that has no order");
      } else {
        search_each(reinterpret_cast<const T*>(table), arguments,
                    step.function == map_function::less_equal, count,
                    reinterpret_cast<index*>(out));
      }
    });
  }
}

}  // namespace twin::detail
