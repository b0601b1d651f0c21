#pragma once

// Arrays that are computed at their place, so that nothing crosses the link, with the values of
// NumPy's functions of these names. None waits for the device. Each throws shape_error for a bad
// count or step, device_error if NVRTC is absent, and out_of_memory.

#include <twin/array.hpp>
#include <twin/detail/creation_core.hpp>

namespace twin {

namespace detail {
/// What the bounds of a range of `T`s are given as, so that they lose nothing on the way.
template <class T>
using bound_of = std::conditional_t<
    level_of(number_type_of<T>) == 3, std::complex<double>,
    std::conditional_t<level_of(number_type_of<T>) == 2, double,
                       std::conditional_t<std::is_same_v<T, std::uint64_t>, T, std::int64_t>>>;
}  // namespace detail

/// `start, start + step, ...`, for as long as they come before `stop`.
template <detail::ordered_numeric T = index>
[[nodiscard]] vector<T> arange(detail::bound_of<T> start, detail::bound_of<T> stop,
                               detail::bound_of<T> step = 1, const place& at = current_place(),
                               source_line where = source_line()) {
  using detail::argument;
  return vector<T>(detail::arange(detail::number_type_of<T>, argument::of_value(start),
                                  argument::of_value(stop), argument::of_value(step),
                                  {"twin::arange", at, where}));
}

/// `0, 1, ...`, before `stop`.
template <detail::ordered_numeric T = index>
[[nodiscard]] vector<T> arange(detail::bound_of<T> stop, const place& at = current_place(),
                               source_line where = source_line()) {
  return twin::arange<T>(0, stop, 1, at, where);
}

/// `count` evenly spaced values, of which the first is `start` and the last `stop`.
template <detail::numeric T = double>
[[nodiscard]] vector<T> linspace(detail::bound_of<T> start, detail::bound_of<T> stop, index count,
                                 const place& at = current_place(),
                                 source_line where = source_line()) {
  return vector<T>(detail::linspace(detail::number_type_of<T>, detail::argument::of_value(start),
                                    detail::argument::of_value(stop), count, true,
                                    {"twin::linspace", at, where}));
}

/// Ones at (i, i + offset), and zeros elsewhere.
template <detail::numeric T = double>
[[nodiscard]] matrix<T> eye(index rows, index columns, index offset = 0,
                            const place& at = current_place(), source_line where = source_line()) {
  return matrix<T>(detail::eye(detail::number_type_of<T>, rows, columns, offset, layout::row_major,
                               {"twin::eye", at, where}));
}

/// The identity matrix.
template <detail::numeric T = double>
[[nodiscard]] matrix<T> eye(index order, const place& at = current_place(),
                            source_line where = source_line()) {
  return twin::eye<T>(order, order, 0, at, where);
}

}  // namespace twin
