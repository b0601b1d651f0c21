#include <algorithm>
#include <vector>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "io/npy.hpp"
#include "io/numbers.hpp"
#include "io/sequence.hpp"

namespace twin::detail::io {

namespace {

/// Elements that must be converted or reordered go through buffers that stay in a core's cache.
constexpr index block_bytes = 512 * KiB;

/// What one thread reads at a time: a huge page, so that two threads seldom wait on one fault.
constexpr index share_bytes = 2 * MiB;

/// The most threads that read at once, which bounds the buffers. More would not be faster.
constexpr index most_readers = 32;

class npy_file final : public open_file {
 public:
  explicit npy_file(std::unique_ptr<input_file> file)
      : open_file(std::move(file)), header_(read_npy_header(input())) {
    info_.format = file_format::npy;
    info_.version = header_.version;
    info_.shape = header_.shape;
    info_.layout = header_.order;
    set_type(header_.type);
    info_.entries = info_.bytes / type().size;
  }

  void check_length() const override {
    const index most = input().size_bound() - header_.start;
    if (most < info_.bytes) refuse_truncated(most, input().size() ? "" : "at most ");
  }

  void read(const load_target& target, const load_options& options) override {
    const element_sequence elements(target.type, target.data, target.elements, header_.order);
    const index share = share_bytes / std::max(type().size, target.type.size);
    const index round = input().size() ? share * most_readers : share;
    for (index first = 0; first < elements.size(); first += round) {
      const index end = std::min(first + round, elements.size());
      parallel_for(divide_up(end - first, share), [&](index i) {
        const index begin = first + i * share;
        read_elements(elements, begin, std::min(begin + share, end), options.allow_rounding);
      });
      tell_progress(options.progress, end, elements.size());
    }
    check_end();
  }

  /// The header, once the file is known to have the right length. Reads no element of a plain file.
  [[nodiscard]] const npy_header& checked_header() const {
    check_length();
    check_end();
    return header_;
  }

 private:
  [[noreturn]] void refuse_truncated(index present, const char* bound = "") const {
    input().refuse("the file is truncated: {} of {} takes {} bytes ({}), but it has {}{}",
                   shape_text(info_.shape), info_.type, info_.bytes, bytes_text(info_.bytes), bound,
                   present);
  }

  /// Pipes and gzipped files are read by one thread, in order.
  index read_some(index offset, void* to, index bytes) const {
    return input().size() ? input().read_at(header_.start + offset, to, bytes)
                          : input().read(to, bytes);
  }

  void read_native(index first, index count, std::byte* to) const {
    const index offset = first * type().size;
    const index got = read_some(offset, to, count * type().size);
    if (got < count * type().size) refuse_truncated(offset + got);
    if (header_.foreign_byte_order) swap_byte_order(type(), to, count);
  }

  void read_elements(const element_sequence& elements, index begin, index end,
                     bool allow_rounding) const {
    const element_type wanted = elements.type();
    // A bool is converted even to a bool, since any byte but 0 and 1 would be an invalid one.
    const bool converts = wanted != type() || wanted == type_of<bool>;
    std::byte* const packed = elements.packed();
    if (!converts && packed != nullptr) {
      read_native(begin, end - begin, packed + begin * wanted.size);
      return;
    }

    const index block = std::min(end - begin, block_bytes / std::max(type().size, wanted.size));
    std::vector<std::byte> raw(unsigned_size(converts ? block * type().size : 0));
    std::vector<std::byte> staged(unsigned_size(packed == nullptr ? block * wanted.size : 0));
    for (index first = begin; first < end; first += block) {
      const index count = std::min(block, end - first);
      std::byte* const to = packed == nullptr ? staged.data() : packed + first * wanted.size;
      read_native(first, count, converts ? raw.data() : to);
      const auto lost =
          converts ? convert_elements(type(), raw.data(), wanted, to, count, allow_rounding)
                   : std::nullopt;
      if (lost) {
        input().refuse("{} at {} {}", lost->value, elements.position_text(first + lost->position),
                       fault_text(lost->fault, wanted));
      }
      if (packed == nullptr) elements.scatter(first, count, to);
    }
  }

  /// NumPy can append arrays to one file. Any other surplus means that the header is wrong or the
  /// data was altered, as by a transfer in text mode. This also reaches a gzip stream's checksum.
  void check_end() const {
    std::string next(npy_magic.size(), '\0');
    if (read_some(info_.bytes, next.data(), std::ssize(next)) == 0) return;
    if (next != npy_magic) {
      input().refuse("it has more data than the {} bytes that {} of {} takes", info_.bytes,
                     shape_text(info_.shape), info_.type);
    }
    if (!input().is_compressed()) return;
    next.resize(block_bytes);
    while (input().read(next.data(), block_bytes) > 0) continue;
  }

  npy_header header_;
};

}  // namespace

std::unique_ptr<open_file> open_npy(std::unique_ptr<input_file> input) {
  return std::make_unique<npy_file>(std::move(input));
}

npy_header checked_npy_header(std::unique_ptr<input_file> input) {
  return npy_file(std::move(input)).checked_header();
}

npy_header locate_npy(const std::filesystem::path& path, const char* operation) {
  // Opening a pipe would wait for its writer.
  if (std::error_code absent; std::filesystem::is_other(path, absent)) {
    fail<format_error>("{}: {}: it must be a regular file, to be read in parts", operation,
                       path.string());
  }
  auto input = std::make_unique<input_file>(path, operation);
  if (input->is_compressed()) input->refuse("it cannot be read in parts; decompress it first");
  if (!input->start().starts_with(npy_magic)) input->refuse("this is not a .npy file");
  return checked_npy_header(std::move(input));
}

void make_native(const npy_header& header, std::byte* elements, index count) {
  if (header.foreign_byte_order) swap_byte_order(header.type, elements, count);
  if (header.type != type_of<bool>) return;
  for (std::byte& each : std::span(elements, unsigned_size(count))) {
    each = static_cast<std::byte>(each != std::byte{0});
  }
}

}  // namespace twin::detail::io
