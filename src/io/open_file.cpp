#include "io/open_file.hpp"

#include <algorithm>
#include <array>

#include "io/mtx.hpp"
#include "io/npy.hpp"

namespace twin::detail::io {

void refuse_lookalikes(const input_file& file) {
  struct lookalike {
    std::size_t offset;
    std::string_view magic;
    const char* advice;
  };
  constexpr std::array<lookalike, 10> lookalikes{{
      {0, "PK\x03\x04", "a zip archive, such as .npz; unzip it first"},
      {257, std::string_view("ustar\0", 6), "a tar archive; unpack it first"},
      {257, std::string_view("ustar  \0", 8), "a tar archive; unpack it first"},
      {0, "BZh", "compressed with bzip2; decompress it first"},
      {1, "7zXZ", "compressed with xz; decompress it first"},
      {0, "\x28\xb5\x2f\xfd", "compressed with zstd; decompress it first"},
      {0, "\x1f\x8b", "gzipped twice; decompress it first"},
      {0, "\xff\xfe", "UTF-16 text; save it as UTF-8"},
      {0, "\xfe\xff", "UTF-16 text; save it as UTF-8"},
      {0, "version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"},
  }};
  const std::string_view start = file.start();
  if (start.empty()) file.refuse("the file is empty");
  for (const auto& [offset, magic, advice] : lookalikes) {
    if (start.substr(std::min(offset, start.size())).starts_with(magic)) {
      file.refuse("this is {}", advice);
    }
  }
  if (start.substr(0, start.find_first_of("\r\n")).find('\0') != std::string_view::npos) {
    file.refuse("this is neither a Matrix Market nor a .npy file: it begins {}",
                excerpt(start.substr(0, 8)));
  }
}

std::unique_ptr<open_file> open_by_content(const std::filesystem::path& path) {
  auto input = std::make_unique<input_file>(path, "twin::load");
  if (input->start().starts_with(npy_magic)) return open_npy(std::move(input));
  refuse_lookalikes(*input);
  return open_mtx(std::move(input));
}

index open_file::bytes_in(element_type type) const {
  const std::optional<index> bytes = dense_bytes(info_.shape, type.size);
  if (bytes) return *bytes;
  input_->refuse("{} of {} takes more than 8 EiB", shape_text(info_.shape), name_of(type));
}

sparse::csr open_file::read_entries(element_type /*type*/, const load_options& /*options*/,
                                    source_line /*where*/) {
  input_->refuse("it does not list its entries with their indices");
}

void open_file::set_type(element_type type) {
  if (info_.shape.size() > max_rank) {
    input_->refuse("it has rank {}, and the most is {}", info_.shape.size(), max_rank);
  }
  type_ = type;
  info_.type = name_of(type);
  info_.bytes =
      info_.coordinate ? dense_bytes(info_.shape, type.size).value_or(INT64_MAX) : bytes_in(type);
  info_.compressed = input_->is_compressed();
}

}  // namespace twin::detail::io
