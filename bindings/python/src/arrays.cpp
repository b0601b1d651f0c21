// Handles, their views and their state.

#include <array>
#include <twin/detail/read_out.hpp>
#include <twin/error.hpp>

#include "binding.hpp"

namespace twin::python {

namespace {

/// `twinarray.Array`, which derives from the handle's class.
PyObject* array_class = nullptr;

/// Each of `picks` is an index, or a range with a step.
nb::object slice_of(const array_handle& array, const nb::list& picks) {
  if (std::cmp_not_equal(picks.size(), array.ref->elements.rank)) {
    throw nb::value_error("a slice takes one selector for each dimension");
  }
  std::vector<detail::selector> selectors;
  for (const nb::handle pick : picks) {
    if (nb::isinstance<nb::int_>(pick)) {
      selectors.emplace_back(nb::cast<index>(pick));
    } else {
      const auto part = [&](const char* name) { return nb::cast<index>(pick.attr(name)); };
      selectors.emplace_back(range(part("start"), part("stop"), part("step")));
    }
  }
  return view_of(array, [&] { return detail::slice(array.ref, selectors); });
}

/// None if strides cannot express the new shape.
nb::object reshape_if_possible(const array_handle& array, const index_list& extents) {
  try {
    detail::reshaped(array.ref->elements, extents);
  } catch (const shape_error&) {
    return nb::none();
  }
  return view_of(array, [&] { return detail::reshape(array.ref, extents); });
}

nb::tuple counts_of(const transfer_stats& counts) {
  const std::array values{counts.bytes_to_device, counts.bytes_to_host,
                          counts.bytes_between_devices, counts.transfers, counts.host_waits};
  return tuple_of(values);
}

void add_state(nb::module_& core) {
  core.def("label", [](const array_handle& a) { return text_of(detail::label_of(a.ref)); });
  core.def("set_label",
           [](const array_handle& a, const std::string& text) { detail::set_label(a.ref, text); });
  core.def("stats", [] { return counts_of(stats()); });
  core.def("stats_of", [](const array_handle& a) { return counts_of(detail::stats_of(a.ref)); });
  core.def("statuses", [](const array_handle& a) {
    nb::dict result;
    for (const auto& copy : detail::info_of(a.ref).places) {
      result[copy.place.c_str()] = to_string(copy.status);
    }
    return result;
  });
  core.def(
      "status",
      [](const array_handle& a, const held_place* given) {
        return run_at(given, [&](const place& at, source_line /*where*/) {
          return to_string(detail::status_of(a.ref, at));
        });
      },
      nb::arg(), place_argument());

  core.def("has_stale_gaps", [](const array_handle& a) { return detail::has_stale_gaps(a.ref); });
  core.def(
      "pin",
      [](const array_handle& a, const held_place* given) {
        return run_at(
            given, [&](const place& at, source_line /*where*/) { return detail::pin(a.ref, at); });
      },
      nb::arg(), place_argument());

  using movement = void (*)(const array_ref&, const place&, source_line);
  const auto add_movement = [&](const char* name, movement move) {
    core.def(
        name,
        [move](const array_handle& a, const held_place* given) {
          run_at(given, [&](const place& at, source_line where) { move(a.ref, at, where); });
        },
        nb::arg(), place_argument());
  };
  add_movement("prefetch", detail::prefetch);
  add_movement("force_copy_to", detail::force_copy_to);
  add_movement("release", detail::release);
  add_movement("detach", detail::detach);
}

}  // namespace

array_handle::~array_handle() {
  if (ref.use_count() > 1) return;
  const gil_released unlocked;  // The last handle writes back, and may wait.
  ref.reset();
}

const array_ref& array_handle::output() const {
  if (!writable) throw access_error("twin: this array is read-only; write to a copy of it");
  return ref;
}

nb::object to_python(array_ref array, bool writable) {
  const element_class& elements = class_of(array->type);
  nb::object made = nb::inst_alloc(array_class);
  new (nb::inst_ptr<array_handle>(made)) array_handle(std::move(array), writable, elements);
  nb::inst_mark_ready(made);
  return made;
}

nb::tuple tuple_of(std::span<const index> values, index scale) {
  nb::list result;
  for (const index value : values) result.append(value * scale);
  return nb::tuple(result);
}

void add_arrays(nb::module_& core) {
  static const std::array<PyType_Slot, 3> slots{{
      {Py_mp_subscript, reinterpret_cast<void*>(get_item)},
      {Py_mp_ass_subscript, reinterpret_cast<void*>(set_item)},
      {0, nullptr},
  }};
  array_class = nb::class_<array_handle>(core, "ArrayBase", nb::type_slots(slots.data())).ptr();
  core.def("set_array_class", [](nb::handle derived) { array_class = derived.inc_ref().ptr(); });

  core.def("zeros", [](const index_list& extents, nb::handle dtype, bool column_major) {
    return to_python(
        detail::make_array(type_of(dtype), extents, layout_of(column_major), caller_line()));
  });
  core.def("shape", [](const array_handle& a) { return tuple_of(a.ref->elements.dimensions()); });
  core.def("dtype", [](const array_handle& a) { return dtype_of(*a.elements); });
  core.def("is_writable", [](const array_handle& a) { return a.writable; });
  core.def("is_dense", [](const array_handle& a, bool column_major) {
    return detail::is_dense(a.ref->elements, layout_of(column_major));
  });
  core.def("is_column_major", [](const array_handle& a) {
    return detail::natural_order(a.ref->elements) == layout::column_major;
  });

  core.def("as_read_only", [](const array_handle& a) { return to_python(a.ref, false); });
  core.def("exchange", exchange_item, nb::arg(), nb::arg().none(), nb::arg().none());
  core.def("slice", slice_of);
  core.def("reshape", reshape_if_possible);
  core.def("transposed", [](const array_handle& a) {
    return view_of(a, [&] { return detail::transposed(a.ref); });
  });
  add_state(core);
}

}  // namespace twin::python
