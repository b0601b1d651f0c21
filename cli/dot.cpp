#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <twin/detail/draft_file.hpp>
#include <twin/detail/file_errors.hpp>
#include <twin/linalg.hpp>
#include <twin/sparse.hpp>

#include "large_product.hpp"
#include "operands.hpp"

namespace twin::cli {

namespace {

/// Whether an element of an integer product may be too large for `T`. The bound is the largest sum
/// over k of |a(i, k)| max |b(k, :)|.
template <class T, class A, class B>
bool may_wrap(const A& a, const B& b) {
  if (a.shape()[0] == 0 || b.shape()[1] == 0) return false;
  const auto size_of = [](T value) { return std::abs(static_cast<long double>(value)); };
  std::vector<long double> largest(static_cast<std::size_t>(b.shape()[0]));
  for_each_element(
      b, [&](index k, index /*j*/, T value) { largest[k] = std::max(largest[k], size_of(value)); });
  index row = 0;
  long double bound = 0;
  bool wraps = false;
  for_each_element(a, [&](index i, index k, T value) {
    if (std::exchange(row, i) != i) bound = 0;
    bound += size_of(value) * largest[k];
    wraps = wraps || bound > std::numeric_limits<T>::max();
  });
  return wraps;
}

template <class T>
void save_product(const matrix<T>& values, const extents& shape, const request& asked,
                  progress_line& progress) {
  save_output(*asked.output, values, shape, progress, asked.coordinate.value_or(false));
}

template <class T>
void save_product(const sparse_matrix<T>& values, const extents& shape, const request& asked,
                  progress_line& progress) {
  if (asked.coordinate.value_or(false) && format_for(*asked.output) != file_format::npy) {
    save(*asked.output, values, {.progress = progress.begin("writing " + *asked.output)});
  } else {
    save_product(values.to_dense(host), shape, asked, progress);
  }
}

template <class T>
vector<T> stored_values(const sparse_matrix<T>& a) {
  return a.values();
}
template <class T>
matrix<T> stored_values(const matrix<T>& a) {
  return a;
}

template <class T, class A, class B>
result summary(const A& a, const B& b, const extents& shape, const request& asked, double seconds) {
  const std::string type = detail::name_of(detail::type_of<T>);
  result said{.fields = {{"device", asked.device().name()},
                         {"type", type},
                         {"shape", shape},
                         {"seconds", rough{seconds}},
                         {"output", *asked.output}}};
  if constexpr (std::is_integral_v<T>) {
    if (may_wrap<T>(a, b)) {
      said.warnings.push_back(fmt::format(
          "{}: the product may have overflowed {} and wrapped around", *asked.output, type));
    }
  }
  return said;
}

template <class T, class A, class B>
result multiply_whole(const A& a, const B& b, const extents& shape, const request& asked,
                      progress_line& progress) {
  const device where = asked.device();
  progress.begin("multiplying on " + where.name());
  const stopwatch clock;
  const auto product = dot(a, b, where);
  stored_values(product).read(host).close();
  result said = summary<T>(a, b, shape, asked, clock.seconds());
  save_product(product, shape, asked, progress);
  return said;
}

/// A large product goes straight into a draft of its file, if that is a plain .npy.
template <class T>
result multiply_dense(const matrix<const T>& a, const matrix<const T>& b, const extents& shape,
                      const request& asked, progress_line& progress) {
  using detail::io::draft_file;
  const twin::shape<2> both{a.extent(0), b.extent(1)};
  index elements = 0;
  const auto are_many = [&](index count) {
    return count > INT64_MAX / index{sizeof(T)} || is_large(count * index{sizeof(T)}, asked);
  };
  const bool large_product =
      __builtin_mul_overflow(both[0], both[1], &elements) || are_many(elements);
  if (!large_product && !are_many(a.size()) && !are_many(b.size())) {
    return multiply_whole<T>(a, b, shape, asked, progress);
  }

  const std::filesystem::path path = *asked.output;
  std::optional<draft_file> draft;
  if (large_product && path.extension() == ".npy" && draft_file::can_replace(path)) {
    draft.emplace(path, "twin::save: " + *asked.output);
  }
  const matrix<T> product =
      draft ? matrix<T>(detail::reshape(detail::io::map_draft(*draft, detail::type_of<T>, shape,
                                                              layout::row_major, source_line()),
                                        detail::extents_of(both)))
            : matrix<T>(both);
  const stopwatch clock;
  multiply_in_bands(product, a, b, asked,
                    progress.begin("multiplying on " + asked.device().name()));
  result said = summary<T>(a, b, shape, asked, clock.seconds());
  if (draft) {
    progress.begin("writing " + *asked.output);
    draft->commit();
  } else {
    save_product(product, shape, asked, progress);
  }
  return said;
}

template <class T>
result multiply(operand& left, operand& right, request asked, progress_line& progress) {
  extents shape;
  if (!left.is_vector()) shape.push_back(left.shape()[0]);
  if (!right.is_vector()) shape.push_back(right.shape()[1]);
  if (left.is_sparse() && right.is_sparse()) {
    // Programs expect an array file wherever all three matrices could be arrays.
    const auto fits = [&](const extents& each) {
      return detail::io::has_room(each, detail::type_of<T>, asked.limit);
    };
    if (format_for(*asked.output) == file_format::npy) {
      detail::io::require_room(*asked.output, shape, detail::type_of<T>, asked.limit);
    } else if (!fits(left.shape()) || !fits(right.shape()) || !fits(shape)) {
      asked.coordinate = true;
    }
  }
  const auto times_right = [&](const auto& a) {
    if (right.is_sparse()) {
      return multiply_whole<T>(a, right.read_sparse<T>(asked, progress), shape, asked, progress);
    }
    const matrix<const T> b = right.map_or_read<T>(asked, progress);
    if constexpr (std::is_same_v<decltype(a), const matrix<const T>&>) {
      return multiply_dense<T>(a, b, shape, asked, progress);
    } else {
      return multiply_whole<T>(a, b, shape, asked, progress);
    }
  };
  if (left.is_sparse()) return times_right(left.read_sparse<T>(asked, progress));
  const matrix<const T> a = left.map_or_read<T>(asked, progress);
  return times_right(left.is_vector() ? a.reshape(1, a.size()) : a);
}

}  // namespace

result run_dot(const request& asked, progress_line& progress) {
  format_for(*asked.output);
  operand left(asked.first);
  operand right(*asked.second);
  if (left.shape().back() != right.shape().front()) {
    throw std::runtime_error(fmt::format("cannot multiply {} by {}: the inner extents differ",
                                         left.text(), right.text()));
  }
  const std::string type = common_type(left, right);
  const auto work = [&](auto zero) {
    return multiply<decltype(zero)>(left, right, asked, progress);
  };
  return blaming(left.path() + " times " + right.path(), [&] {
    if (type == "int32") return work(std::int32_t());
    if (type == "int64") return work(std::int64_t());
    return with_floating_type(type, work);
  });
}

}  // namespace twin::cli
