#include "ops/filters/cpu/row_loops.hpp"

#include <cstring>
#include <utility>

#include "ops/engine/cpu/loops.hpp"
#include "ops/filters/cpu/lanes.hpp"

namespace twin::detail::filters {

namespace {

/// The function, compiled for this processor.
template <auto Loop>
struct fastest;
template <class... Arguments, void (*Loop)(Arguments...)>
struct fastest<Loop> {
  TWIN_WIDE_VECTORS static void wide(Arguments... arguments) { Loop(arguments...); }
  static auto version() noexcept { return has_wide_vectors() ? wide : Loop; }
};

template <class From, class Real>
void load_row(Real* row, const std::byte* data, index offset, index stride, index count) {
  const From* const from = reinterpret_cast<const From*>(data) + offset;
  for (index i = 0; i < count; ++i) row[i] = maths::converted<Real>(from[i * stride]);
}

template <class To, class Real>
void store_row(const Real* row, std::byte* data, index offset, index stride, index count,
               bool truncates) {
  To* const to = reinterpret_cast<To*>(data) + offset;
  for (index i = 0; i < count; ++i) to[i * stride] = stored<To>(row[i], truncates);
}

template <combination How, class Real>
void window_row(Real* out, const Real* in, index count, std::span<const tap<Real>> taps) {
  using values = lanes<Real>;
  for (index i = 0; i < count; i += values::count) {
    if constexpr (is_line(How)) {
      line_sum<How, values>(
          static_cast<int>(taps.size()), [&](int k) { return values(in + i + taps[k].offset); },
          [&](int k) { return taps[k].weight; })
          .store(out + i);
    } else {
      values total(identity<How, Real>());
      for (const tap<Real>& each : taps) {
        total = combined<How>(total, values(in + i + each.offset), each.weight);
      }
      total.store(out + i);
    }
  }
}

template <class Real>
void subtotals_row(Real* out, const Real* in, index count, std::span<const tap<Real>> taps) {
  using values = lanes<Real>;
  const values zero(Real{0});
  for (index i = 0; i < count; i += values::count) {
    values total = zero;
    values set_aside = zero;
    for (const tap<Real>& each : taps) {
      if (each.starts_subtotal) set_aside = set_aside + std::exchange(total, zero);
      total = combined<combination::weighted>(total, values(in + i + each.offset), each.weight);
    }
    (set_aside + total).store(out + i);
  }
}

template <combination How, class Real>
void box_row(Real* out, Real* in, index count, int size, index step, Real divisor) {
  using values = lanes<Real>;
  const auto join = [](Real* to, const Real* others, index length) {
    for (index i = 0; i < length; i += values::count) {
      combined<How>(values(to + i), values(others + i)).store(to + i);
    }
  };
  fold_box<How>(
      size, [&](int width) { join(in, in + width * step, count + (size - 2 * width) * step); },
      [&](int offset) {
        if (offset == 0) {
          std::memcpy(out, in, static_cast<std::size_t>(count) * sizeof(Real));
        } else {
          join(out, in + offset * step, count);
        }
      });
  if (How != combination::sum || divisor == 1) return;
  for (index i = 0; i < count; i += values::count) {
    (values(out + i) / values(divisor)).store(out + i);
  }
}

/// Bytes and floats get a version for wide vectors. Each further type costs compile time.
template <class T>
constexpr bool is_usual = maths::one_of<T, maths::u8, f32>;

}  // namespace

template <class Real>
auto row_loops<Real>::load_of(number_type type) -> load {
  return with_type(type, []<class T>(T) -> load {
    if constexpr (is_usual<T>) {
      return fastest<load_row<T, Real>>::version();
    } else {
      return load_row<maths::part_of<T>, Real>;  // No job has complex numbers.
    }
  });
}

template <class Real>
auto row_loops<Real>::store_of(number_type type) -> store {
  return with_type(type, []<class T>(T) -> store {
    if constexpr (is_usual<T>) {
      return fastest<store_row<T, Real>>::version();
    } else {
      return store_row<maths::part_of<T>, Real>;
    }
  });
}

template <class Real>
auto row_loops<Real>::window_of(combination how) -> window {
  using enum combination;
  switch (how) {
    case least:
      return fastest<window_row<least, Real>>::version();
    case greatest:
      return fastest<window_row<greatest, Real>>::version();
    case lowered:
      return fastest<window_row<lowered, Real>>::version();
    case raised:
      return fastest<window_row<raised, Real>>::version();
    case line:
      return fastest<window_row<line, Real>>::version();
    case even_line:
      return fastest<window_row<even_line, Real>>::version();
    case odd_line:
      return fastest<window_row<odd_line, Real>>::version();
    default:
      return fastest<window_row<weighted, Real>>::version();
  }
}

template <class Real>
auto row_loops<Real>::sum_of_subtotals() -> window {
  return fastest<subtotals_row<Real>>::version();
}

template <class Real>
auto row_loops<Real>::box_of(combination how) -> box {
  using enum combination;
  if (how == least) return fastest<box_row<least, Real>>::version();
  if (how == greatest) return fastest<box_row<greatest, Real>>::version();
  return fastest<box_row<sum, Real>>::version();
}

template struct row_loops<float>;
template struct row_loops<double>;

}  // namespace twin::detail::filters
