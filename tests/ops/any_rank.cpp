#include "ops/any_rank.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ostream>

namespace twin_test {

namespace core = twin::detail;

plain_array::plain_array(extent_list extents, double value)
    : shape(std::move(extents)),
      values(std::accumulate(shape.begin(), shape.end(), twin::index{1}, std::multiplies()),
             value) {}

plain_array::plain_array(const core::array_ref& array)
    : plain_array(
          extent_list(array->elements.dimensions().begin(), array->elements.dimensions().end())) {
  core::read_values(core::cast(array, core::type_of<double>, twin::host, twin::source_line()),
                    values.data(), twin::source_line());
}

double& plain_array::operator[](const extent_list& at) {
  twin::index flat = 0;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    flat = flat * shape[d] + (shape[d] == 1 ? 0 : at[at.size() - shape.size() + d]);
  }
  return values.at(flat);
}

void plain_array::for_each(const std::function<void(const extent_list&)>& visit) const {
  extent_list at(shape.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    visit(at);
    for (std::size_t d = shape.size(); d-- > 0;) {
      if (++at[d] < shape[d]) break;
      at[d] = 0;
    }
  }
}

std::ostream& operator<<(std::ostream& out, const plain_array& array) {
  for (const twin::index extent : array.shape) out << extent << " x ";
  for (std::size_t i = 0; i < std::min<std::size_t>(array.values.size(), 12); ++i) {
    out << ' ' << array.values[i];
  }
  return out;
}

extent_list view_maker::shape(twin::index size) {
  constexpr auto usual = std::to_array<twin::index>({1, 2, 3, 4, 7, 16, 33, 64, 100, 257});
  extent_list extents;
  for (twin::index others = below(4); others > 0; --others) {
    extents.push_back(std::min(usual.at(below(usual.size())), std::max<twin::index>(size, 1)));
    size /= extents.back();
  }
  extents.push_back(std::max<twin::index>(size - below(2) * below(size / 2 + 1), 1));
  std::ranges::shuffle(extents, engine_);
  return extents;
}

core::array_ref view_maker::view(core::element_type type, const extent_list& shape, twin::index low,
                                 twin::index high, double unit) {
  const bool is_dense = below(2) == 0;
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!is_dense) std::ranges::shuffle(axes, engine_);
  extent_list outer = shape;
  std::vector<core::selector> parts(shape.size(), twin::all);
  for (std::size_t d = 0; d < shape.size() && !is_dense; ++d) {
    const twin::index kind = shape[d] == 0 ? 0 : below(5);
    outer[axes[d]] = kind == 1 ? 2 * shape[d] : shape[d] + (kind == 2 ? 1 : 0);
    if (kind == 1) parts[d] = twin::range{0, 2 * shape[d], 2};
    if (kind == 2) parts[d] = twin::range{1, shape[d] + 1};
    if (kind == 3) parts[d] = twin::range{shape[d] - 1, -1, -1};
  }

  plain_array all(outer);
  for (double& value : all.values) value = static_cast<double>(low + below(high - low)) * unit;
  const twin::source_line here;
  const core::array_ref whole = core::make_array(
      type, outer, below(2) == 0 ? twin::layout::row_major : twin::layout::column_major, here);
  core::assign(whole,
               core::argument::of_array(
                   core::make_array_from(core::type_of<double>, outer, all.values.data(),
                                         std::ssize(all.values), twin::host, here)),
               test_call{twin::host});
  return core::slice(core::permute(whole, axes), parts);
}

}  // namespace twin_test
