// Reductions along the axes of 1 GiB of floats, in many shapes and both layouts, each beside a copy
// within the device that reads and writes as many bytes.

#include <string>
#include <twin/twin.hpp>

#include "elementwise/copy_sweep.hpp"
#include "elementwise/data.hpp"
#include "harness/bench.hpp"
#include "maths/axes_reference.hpp"

namespace bench {

namespace {

using twin::index;

constexpr index edge = 16384;
constexpr index elements = edge * edge;
static_assert(elements * sizeof(float) == gibibyte);

template <int Rank>
twin::array<float, Rank> random_floats(const twin::shape<Rank>& extents, twin::layout order) {
  twin::array<float, Rank> a(extents, order);
  const auto scope = a.overwrite();
  randomise(numbers::of(scope.view().data(), a.size()), 1, 1);
  return a;
}

std::string joined(const auto& values, const std::string& separator) {
  std::string text;
  for (const auto value : values) text += (text.empty() ? "" : separator) + std::to_string(value);
  return text;
}

/// `reduce()` gives a new array, in which the reduced axes have extent 1.
template <int Rank, int Count>
void add_case(copy_sweep& cases, const std::string& name, statistic what,
              const twin::array<float, Rank>& a, const twin::axis<Count>& axes, auto reduce) {
  twin::shape<Rank> kept = a.shape();
  for (const int d : axes.numbers()) kept[d] = 1;
  decltype(reduce()) found;
  const index written = kept.size() * index{sizeof(typename decltype(found)::value_type)};
  cases.add(name + (Count == 1 ? ", axis " : ", axes ") + joined(axes.numbers(), " and ") + " of " +
                joined(a.shape(), " x ") +
                (a.layout() == twin::layout::row_major ? ", row-major" : ", column-major"),
            a.size() * index{sizeof(float)} + written,
            {.run = [&] { found = reduce(); },
             .check =
                 [&] {
                   return found.shape() == kept &&
                          reduces_to(strided::of(a), what, strided::of(found));
                 }});
}

template <int Rank, int Count>
void add_sum(copy_sweep& cases, const twin::array<float, Rank>& a, const twin::axis<Count>& axes) {
  add_case(cases, "sum", statistic::sum, a, axes,
           [&] { return twin::sum(a, axes, twin::keep_dims); });
}

void add_matrix_sums(copy_sweep& cases, index rows, index columns, twin::layout order) {
  const auto a = random_floats<2>({rows, columns}, order);
  for (const int d : {0, 1}) add_sum(cases, a, twin::axis{d});
}

void add_volume_sums(copy_sweep& cases, const twin::shape<3>& extents, twin::layout order) {
  const auto a = random_floats(extents, order);
  for (const int d : {0, 1, 2}) add_sum(cases, a, twin::axis{d});
  for (const auto& pair : {twin::axis{0, 1}, twin::axis{0, 2}, twin::axis{1, 2}}) {
    add_sum(cases, a, pair);
  }
}

void add_other_statistics(copy_sweep& cases, index columns) {
  const auto a = random_floats<2>({elements / columns, columns}, twin::layout::row_major);
  for (const auto& along : {twin::axis{0}, twin::axis{1}}) {
    const auto add = [&](const std::string& name, statistic what, auto reduce) {
      add_case(cases, name, what, a, along, reduce);
    };
    add("max", statistic::max, [&] { return twin::max(a, along, twin::keep_dims); });
    add("argmax", statistic::argmax, [&] { return twin::argmax(a, along, twin::keep_dims); });
    add("mean", statistic::mean, [&] { return twin::mean(a, along, twin::keep_dims); });
    add("norm", statistic::norm, [&] { return twin::norm(a, along, twin::keep_dims); });
    add("variance", statistic::variance, [&] { return twin::variance(a, along, twin::keep_dims); });
  }
}

void along_axes(report& out) {
  const twin::use gpu(twin::device::cuda());
  copy_sweep cases("maths/axes", 0.7, 0.9);
  for (const twin::layout order : {twin::layout::row_major, twin::layout::column_major}) {
    add_matrix_sums(cases, edge, edge, order);
    for (const index few : {2, 3, 8, 32, 100, 1000}) {
      add_matrix_sums(cases, elements / few, few, order);
      add_matrix_sums(cases, few, elements / few, order);
    }
    add_volume_sums(cases, {512, 512, elements / 512 / 512}, order);
    add_volume_sums(cases, {4096, elements / 4096 / 3, 3}, order);
    add_volume_sums(cases, {elements / 16, 4, 4}, order);
    add_volume_sums(cases, {5, elements / 10, 2}, order);
  }
  for (const index columns : {index{3}, index{100}, edge}) add_other_statistics(cases, columns);
  cases.publish(out, "Reductions along axes of 1 GiB");
}

const registration axes_row("maths/axes", needs::gpu, along_axes);

}  // namespace

}  // namespace bench
