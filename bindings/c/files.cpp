#include <twin/io.hpp>

#include "arguments.hpp"
#include "handles.hpp"

using namespace twin::c;

namespace {

twin_result give_mapped(const char* function, const char* path, twin_type type, int rank,
                        bool writable, twin_array** array) {
  return guarded_at_line(function, [&](const call& from) {
    const auto element = type_from(from, type);
    require_valid_rank(from, rank);
    give(from, array, [&] {
      return twin::detail::held_array{
          twin::detail::io::map_npy(from.required(path, "path"), element, rank, writable,
                                    from.where),
          !writable};
    });
  });
}

}  // namespace

twin_result twin_inspect(const char* path, twin_array_properties* info) {
  return guarded(__func__, [&](const call& from) {
    from.required(info, "info");
    const twin::file_info file = twin::inspect(from.required(path, "path"));
    *info = properties_of(type_named(file.type), file.shape, file.layout, false);
  });
}

twin_result twin_load(const char* path, twin_type type, int32_t rank, twin_layout layout,
                      twin_array** array) {
  return guarded_at_line(__func__, [&](const call& from) {
    const auto element = type_from(from, type);
    require_valid_rank(from, rank);
    const twin::load_options options{.layout = layout_from(from, layout)};
    give(from, array, [&] {
      return twin::array_reader(from.required(path, "path"))
          .read_untyped(element, rank, options, from.where);
    });
  });
}

twin_result twin_save(const char* path, const twin_array* array) {
  return guarded_at_line(__func__, [&](const call& from) {
    twin::detail::io::save(from.required(path, "path"), input(from, array), {}, from.where);
  });
}

twin_result twin_map_npy(const char* path, twin_type type, int32_t rank, twin_array** array) {
  return give_mapped(__func__, path, type, rank, true, array);
}

twin_result twin_map_npy_const(const char* path, twin_type type, int32_t rank, twin_array** array) {
  return give_mapped(__func__, path, type, rank, false, array);
}

twin_result twin_create_npy(const char* path, twin_type type, int32_t rank, const int64_t* extents,
                            twin_layout layout, twin_array** array) {
  return guarded_at_line(__func__, [&](const call& from) {
    give(from, array, [&] {
      return twin::detail::io::create_npy(from.required(path, "path"), type_from(from, type),
                                          list_from(from, rank, extents, "extents"),
                                          layout_from(from, layout), from.where);
    });
  });
}

twin_result twin_flush(const twin_array* array) {
  return guarded_at_line(
      __func__, [&](const call& from) { twin::detail::io::flush(input(from, array), from.where); });
}
