#include <nanobind/stl/pair.h>

#include <twin/tiles.hpp>

#include "binding.hpp"

namespace twin::python {

void add_tiles(nb::module_& core) {
  // `body` gets the tile's rows, the number of its place, and the slices.
  core.def(
      "for_each_tile",
      [](const nb::callable& body, const std::vector<std::pair<const array_handle*, int>>& given,
         index halo, const std::vector<const held_place*>& places, std::optional<int> axis,
         index most_rows) {
        tile_options options{
            .halo = halo, .axis = axis, .most_rows = most_rows, .where = caller_line()};
        for (const held_place* each : places) options.at.push_back(each->at);
        std::vector<detail::tiled_array> arrays;
        for (const auto& [array, number] : given) {
          const auto mode = static_cast<detail::access_mode>(number);
          arrays.push_back(
              {mode == detail::access_mode::read ? array->ref : array->output(), mode});
        }

        gil_released unlocked;
        detail::for_each_tile(
            options, arrays, [&](const tile_info& rows, std::span<const array_ref> parts) {
              unlocked.interrupt([&] {
                nb::list slices;
                for (std::size_t i = 0; i < parts.size(); ++i) {
                  slices.append(to_python(parts[i], arrays[i].mode != detail::access_mode::read));
                }
                body(rows.begin(), rows.end(), rows.before(), rows.after(),
                     std::ranges::find(options.at, rows.place()) - options.at.begin(), slices);
              });
            });
      },
      nb::arg("body"), nb::arg("arrays"), nb::arg("halo"), nb::arg("places"),
      nb::arg("axis").none(), nb::arg("most_rows"));
}

}  // namespace twin::python
