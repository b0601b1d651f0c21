// Arrays whose host memory is a .npy file.

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <twin/detail/file_errors.hpp>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "io/npy.hpp"
#include "io/numbers.hpp"
#include "memory/file_mapping.hpp"

namespace twin::detail::io {

namespace fs = std::filesystem;

namespace {

constexpr const char* map_operation = "twin::map_npy";
constexpr const char* rewrite_advice = "load it, or save it again with `twin convert`";

/// Opens a plain .npy file, and refuses any other.
std::unique_ptr<input_file> open_to_map(const fs::path& path, bool writable) {
  const auto refuse = [&](std::string_view cause) {
    fail<format_error>("{}: {}: {}", map_operation, path.string(), cause);
  };
  // Opening a pipe would wait for its writer.
  if (std::error_code absent; fs::is_other(path, absent)) {
    refuse("a pipe or a device cannot be mapped; load it, or copy it to a file");
  }
  if (writable && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 &&
      (errno == EACCES || errno == EROFS)) {
    refuse(system_reason() + "; map it read-only");
  }
  auto input = std::make_unique<input_file>(path, map_operation, writable);
  if (input->is_compressed()) refuse("a gzipped file cannot be mapped; load it, or decompress it");
  if (!input->start().starts_with(npy_magic)) {
    refuse_lookalikes(*input);
    refuse("this is not a .npy file; load it, or make one of it with `twin convert`");
  }
  return input;
}

/// Why the elements cannot be used where they lie, if they cannot.
std::optional<std::string> obstacle_in(const npy_header& header, std::optional<element_type> type,
                                       std::optional<int> rank) {
  if (rank && *rank != std::ssize(header.shape)) {
    return fmt::format("expected rank {}, but it holds {}, of rank {}", *rank,
                       shape_text(header.shape), header.shape.size());
  }
  if (type && *type != header.type) {
    return fmt::format("it holds {0}, not {1}; map it as {0}, or load it, which converts",
                       name_of(header.type), name_of(*type));
  }
  if (header.foreign_byte_order && header.type.size > 1) {
    return fmt::format("its byte order is not this machine's; {}", rewrite_advice);
  }
  if (header.start % header.type.size != 0) {
    return fmt::format("its data starts at byte {}, which is not aligned for {}; {}", header.start,
                       name_of(header.type), rewrite_advice);
  }
  return std::nullopt;
}

/// Any byte but 0 and 1 would be an invalid bool.
bool are_booleans(std::span<const std::byte> bytes) {
  constexpr index share = 2 * MiB;
  std::atomic<bool> valid{true};
  parallel_for(divide_up(std::ssize(bytes), share), [&](index i) {
    const auto rest = bytes.subspan(unsigned_size(i * share));
    std::byte bits{};
    for (const std::byte each : rest.first(std::min<std::size_t>(rest.size(), share))) bits |= each;
    if (bits > std::byte{1}) valid = false;
  });
  return valid;
}

struct mapped_elements {
  array_ref array;
  std::span<const std::byte> bytes;
};

/// The file has room for all that `header` describes.
mapped_elements map_elements(int file, const npy_header& header, bool writable,
                             const std::string& subject, source_line where) {
  const index bytes = dense_bytes(header.shape, header.type.size).value_or(0);
  if (bytes == 0) return {make_array(header.type, header.shape, header.order, where), {}};
  const std::shared_ptr<file_mapping> mapping = file_mapping::map(
      file, header.start + bytes, writable ? page_access::read_write : page_access::read_only);
  if (!mapping && errno == EBUSY) {
    fail<access_error>(
        "{}: another array maps this file, and one of the two would write to it; share that array, "
        "or drop it first",
        subject);
  }
  if (!mapping) fail<format_error>("{}: it cannot be mapped: {}", subject, system_reason());
  std::byte* const data = mapping->data() + header.start;
  return {wrap(header.type, header.shape, header.order,
               {.data = data, .read_only = !writable, .owner = mapping}, host, where),
          {data, unsigned_size(bytes)}};
}

}  // namespace

array_ref map_npy(const fs::path& path, std::optional<element_type> type, std::optional<int> rank,
                  bool writable, source_line where) {
  return naming_file(map_operation, path, [&] {
    const std::string subject = fmt::format("{}: {}", map_operation, path.string());
    std::unique_ptr<input_file> input = open_to_map(path, writable);
    const descriptor file(fcntl(input->number(), F_DUPFD_CLOEXEC, 0));
    require_success(file.is_open(), subject);
    const npy_header header = checked_npy_header(std::move(input));
    if (const auto obstacle = obstacle_in(header, type, rank)) {
      fail<format_error>("{}: {}", subject, *obstacle);
    }
    const auto [array, bytes] = map_elements(file.get(), header, writable, subject, where);
    if (header.type == type_of<bool> && !are_booleans(bytes)) {
      fail<format_error>("{}: it has a bool that is neither 0 nor 1; {}", subject, rewrite_advice);
    }
    set_label(array, path.filename().string());
    return array;
  });
}

array_ref map_draft(draft_file& draft, element_type type, std::span<const index> shape,
                    layout order, source_line where) {
  const std::string& subject = draft.subject();
  if (!is_file_element(type) && type != half_type) {
    fail<format_error>("{}: a file cannot hold a {}", subject, name_of(type));
  }
  const index bytes =
      dense_geometry(shape, order, 1, type.size, subject.c_str()).size() * type.size;
  const std::string text = npy_header_text(type, shape, order);
  draft.write(text);
  const npy_header header{.type = type,
                          .order = order,
                          .shape = {shape.begin(), shape.end()},
                          .start = std::ssize(text)};
  return map_elements(draft.extend(header.start + bytes), header, true, subject, where).array;
}

array_ref create_npy(const fs::path& path, element_type type, std::span<const index> shape,
                     layout order, source_line where) {
  return naming_file("twin::create_npy", path, [&] {
    const std::string subject = "twin::create_npy: " + path.string();
    if (path.extension() == ".gz" || path.extension() == ".mtx" || path.extension() == ".mm") {
      fail<format_error>("{}: only a plain .npy file can be mapped; end the name in .npy", subject);
    }
    draft_file draft(path, subject);
    array_ref array = map_draft(draft, type, shape, order, where);
    set_label(array, path.filename().string());
    draft.commit();
    return array;
  });
}

void flush(const array_ref& array, source_line where) {
  const access values(array, access_mode::read, host, where, "twin::flush");
  const geometry& elements = values.elements();
  if (elements.size() == 0) return;
  if (!file_mapping::holds(values.data())) {
    fail<access_error>("twin::flush at {}: the array is not mapped from a file; use save",
                       line_text(where));
  }
  const index size = array->type.size;
  std::byte* begin = values.data();
  std::byte* end = begin + size;
  for (int d = 0; d < elements.rank; ++d) {
    (elements.strides[d] < 0 ? begin : end) +=
        (elements.extents[d] - 1) * elements.strides[d] * size;
  }
  begin -= reinterpret_cast<std::uintptr_t>(begin) % unsigned_size(sysconf(_SC_PAGESIZE));
  if (msync(begin, unsigned_size(end - begin), MS_SYNC) != 0) {
    const std::string reason = system_reason();
    fail<format_error>("twin::flush: {}: {}", label_of(array), reason);
  }
}

}  // namespace twin::detail::io
