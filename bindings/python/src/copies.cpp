// Copies and fills, and memory that belongs to other libraries.

#include <algorithm>

#include "binding.hpp"

namespace twin::python {

namespace {

/// Memory of the shape of `like`, with strides in bytes.
detail::memory_view memory_like(const array_ref& like, std::uintptr_t address,
                                const index_list& strides) {
  if (std::ssize(strides) != like->elements.rank) {
    throw nb::value_error("memory takes one stride for each dimension");
  }
  detail::memory_view memory{
      .base = reinterpret_cast<std::byte*>(address),
      .bytes = {.rank = like->elements.rank, .extents = like->elements.extents}};
  std::ranges::copy(strides, memory.bytes.strides.begin());
  return memory;
}

/// Returns once the source may be changed. With a place, `target` is new, and is written there.
void copy_in(const array_handle& target, std::uintptr_t address, const index_list& strides,
             const held_place* given) {
  const array_ref& to = target.output();
  const detail::memory_view from = memory_like(to, address, strides);
  run_unlocked([&](source_line where) {
    // To name the place in the call would be to promise that the source outlives the stream's work.
    std::optional<use> there;
    if (given != nullptr) there.emplace(given->at);
    detail::copy({.memory = &from}, {.array = &to}, to->type.size, nullptr, where);
  });
}

void copy_out(const array_handle& source, std::uintptr_t address, const index_list& strides) {
  const detail::memory_view to = memory_like(source.ref, address, strides);
  run_unlocked([&](source_line where) {
    detail::copy({.array = &source.ref}, {.memory = &to}, source.ref->type.size, nullptr, where);
  });
}

/// `strides` count elements, and `owner` is kept until the library is done with the memory.
nb::object wrap_memory(std::uintptr_t address, const index_list& extents, const index_list& strides,
                       nb::handle dtype, bool read_only, nb::handle owner, const held_place& at) {
  if (strides.size() != extents.size()) {
    throw nb::value_error("memory takes one stride for each dimension");
  }
  const element_type type = type_of(dtype);
  const detail::foreign_memory memory{reinterpret_cast<void*>(address), read_only, strides.data(),
                                      keep_alive(owner)};
  return to_python(run_unlocked([&](source_line where) {
                     return detail::wrap(type, extents, layout::row_major, memory, at.at, where);
                   }),
                   !read_only);
}

void fill_with(const array_handle& target, const nb::bytes& value, const held_place* given) {
  const array_ref& to = target.output();
  if (std::cmp_not_equal(value.size(), to->type.size)) throw nb::value_error("not one element");
  const void* const bytes = value.data();
  run_unlocked([&](source_line where) {
    detail::fill(to, bytes, given != nullptr ? &given->at : nullptr, where);
  });
}

}  // namespace

void add_copies(nb::module_& core) {
  core.def("copy_in", copy_in, nb::arg(), nb::arg(), nb::arg(), place_argument());
  core.def("copy_out", copy_out);
  core.def("fill", fill_with, nb::arg(), nb::arg(), place_argument());
  core.def("wrap", wrap_memory);
  core.def("copy", [](const array_handle& source, const array_handle& target) {
    const array_ref& to = target.output();
    if (source.ref->type != to->type) throw nb::type_error("the dtypes differ");
    run_unlocked([&](source_line where) {
      detail::copy({.array = &source.ref}, {.array = &to}, to->type.size, nullptr, where);
    });
  });
}

}  // namespace twin::python
