// Saving to and loading from one .npy file. Rank 0 deals with the header.

#include <strings.h>

#include <algorithm>
#include <twin/detail/draft_file.hpp>
#include <twin/detail/file_errors.hpp>
#include <twin/detail/npy_core.hpp>

#include "mpi/share.hpp"
#include "mpi/shared_file.hpp"

namespace twin::detail::mpi {

namespace {

/// What rank 0 has found in a file, in a form that can be sent as bytes.
struct file_contents {
  part whole;
  index start = 0;
  layout order = layout::row_major;
  bool foreign_byte_order = false;
};

void require_same_path(const communicator& ranks, const file_call& call) {
  ranks.require_same<format_error>(call.operation, "the path", '"' + call.path.string() + '"');
}

file_contents read_header(const communicator& ranks, const file_call& call, element_type type,
                          int rank) {
  require_same_path(ranks, call);
  file_contents found;
  ranks.agree(call.operation, [&] {
    if (ranks.rank() != 0) return;
    const io::npy_header header = io::locate_npy(call.path, call.operation);
    if (header.type != type) {
      call.refuse(
          fmt::format("it holds {}, but the array is of {}", name_of(header.type), name_of(type)));
    }
    if (std::ssize(header.shape) != rank) {
      call.refuse(
          fmt::format("it is {}, but the array has {} dimensions", shape_text(header.shape), rank));
    }
    found = {{rank}, header.start, header.order, header.foreign_byte_order};
    std::ranges::copy(header.shape, found.whole.extents.begin());
  });
  check(MPI_Bcast(&found, sizeof found, MPI_BYTE, 0, ranks.native()), call.operation);
  return found;
}

/// A column-major array is a row-major one with its dimensions in reverse order.
part as_stored(part box, layout order) noexcept {
  if (order == layout::column_major) {
    std::reverse(box.origin.begin(), box.origin.begin() + box.rank);
    std::reverse(box.extents.begin(), box.extents.begin() + box.rank);
  }
  return box;
}

void read_values(const share& self, const file_call& file, const file_contents& found,
                 const call& how) {
  const communicator& ranks = self.ranks;
  const element_type type = self.local->type;
  parcel packed;
  std::string name;
  ranks.agree(how.operation, [&] {
    require_writable(self.interior, how);
    packed = parcel(self.interior, found.order, how.where);
    name = std::filesystem::absolute(file.path);
  });
  read_parts(ranks, file, ranks.broadcast(how.operation, name, 0),
             {found.start, type.size, as_stored(found.whole, found.order),
              as_stored(self.block(), found.order)},
             packed);
  ranks.agree(how.operation, [&] {
    io::make_native({.type = type, .foreign_byte_order = found.foreign_byte_order}, packed.data(),
                    packed.bytes() / type.size);
    packed.empty_into(self.interior, how);
  });
}

void write_values(const share& self, const file_call& file, source_line where) {
  const std::filesystem::path& path = file.path;
  const communicator& ranks = self.ranks;
  const element_type type = self.local->type;
  require_same_path(ranks, file);
  if (strcasecmp(path.extension().c_str(), ".npy") != 0) file.refuse("the name must end in .npy");

  const std::string header = io::npy_header_text(type, self.whole.dimensions(), layout::row_major);
  std::optional<io::draft_file> draft;
  std::string name;
  parcel packed;
  ranks.agree(file.operation, [&] {
    if (ranks.rank() == 0) {
      draft.emplace(path, fmt::format("{}: {}", file.operation, path.string()));
      draft->write(header);
      name = draft->share(std::ssize(header) + self.whole.size() * type.size);
    }
    packed = parcel(self.interior, layout::row_major, where);
    packed.fill_from(self.interior, where);
  });
  write_parts(
      ranks, file, ranks.broadcast(file.operation, name, 0),
      {std::ssize(header), type.size, {self.whole.rank, {}, self.whole.extents}, self.block()},
      packed);
  ranks.agree(file.operation, [&] {
    if (draft) draft->commit();
  });
}

}  // namespace

void save(const std::filesystem::path& path, const share_ref& ref, source_line where) {
  const file_call file{"twin::mpi::save", path};
  io::naming_file(file.operation, path, [&] { write_values(share_of(ref), file, where); });
}

void load_into(const share_ref& ref, const std::filesystem::path& path, const call& how) {
  io::naming_file(how.operation, path, [&] {
    const file_call file{how.operation, path};
    const share& self = share_of(ref);
    const file_contents found = read_header(self.ranks, file, self.local->type, self.whole.rank);
    if (!std::ranges::equal(found.whole.dimensions(), self.whole.dimensions())) {
      file.refuse(fmt::format("it is {}, but the array is {}", shape_text(found.whole.dimensions()),
                              shape_text(self.whole.dimensions())));
    }
    read_values(self, file, found, how);
  });
}

share_ref load(MPI_Comm callers, const std::filesystem::path& path, element_type type,
               const block_request& request, const call& how) {
  return io::naming_file(how.operation, path, [&] {
    const file_call file{how.operation, path};
    communicator ranks(callers, how.operation);
    const int rank = static_cast<int>(request.axes.size());
    ranks.require_same<shape_error>(how.operation, "the array",
                                    fmt::format("{} dimensions of {}", rank, name_of(type)));
    const file_contents found = read_header(ranks, file, type, rank);
    share_ref made = make_blocks(std::move(ranks), type, found.whole.dimensions(), request, how);
    read_values(share_of(made), file, found, how);
    return made;
  });
}

}  // namespace twin::detail::mpi
