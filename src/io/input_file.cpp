#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <new>

#include "base/sizes.hpp"

namespace twin::detail::io {

namespace {

constexpr index start_bytes = 512;
constexpr std::string_view gzip_magic = "\x1f\x8b";

}  // namespace

input_file::input_file(const std::filesystem::path& path, const char* operation, bool writable)
    : path_(path),
      operation_(operation),
      file_(open(path.c_str(), (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC)) {
  struct stat status{};
  if (!file_.is_open() || fstat(file_.get(), &status) != 0) refuse("{}", system_reason());
  if (S_ISDIR(status.st_mode)) refuse("this is a folder, not a file");

  start_.resize(start_bytes);
  if (S_ISREG(status.st_mode)) {
    size_on_disk_ = status.st_size;
    start_.resize(unsigned_size(read_at(0, start_.data(), start_bytes)));
    if (!start_.starts_with(gzip_magic)) return;
  }
  open_stream();
  start_.resize(start_bytes);
  start_.resize(unsigned_size(read_stream(start_.data(), start_bytes)));
  compressed_ = gzdirect(stream_.get()) == 0;
}

input_file::~input_file() = default;

void input_file::gzip_closer::operator()(gzFile_s* stream) const noexcept { gzclose(stream); }

// zlib passes bytes that are not gzipped through, so it serves plain pipes too.
void input_file::open_stream() {
  stream_.reset(gzdopen(file_.get(), "rb"));
  if (!stream_) throw std::bad_alloc();
  file_.release();
  gzbuffer(stream_.get(), 128 * KiB);
}

index input_file::read_stream(char* to, index bytes) {
  index done = 0;
  while (done < bytes) {
    const auto wanted = static_cast<unsigned>(std::min(bytes - done, 64 * MiB));
    const int got = gzread(stream_.get(), to + done, wanted);
    int status = Z_OK;
    gzerror(stream_.get(), &status);
    if (status == Z_ERRNO) refuse("{}", system_reason());
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR) {
      refuse("the file is truncated: its gzip stream stops after {} bytes of content",
             gztell(stream_.get()));
    }
    if (status != Z_OK) refuse("its gzip stream is damaged");
    if (got <= 0) break;
    done += got;
  }
  return done;
}

index input_file::read_at(index offset, void* to, index bytes) const {
  index done = 0;
  while (done < bytes) {
    const index got = pread(file_.get(), static_cast<char*>(to) + done, unsigned_size(bytes - done),
                            offset + done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) refuse("{}", system_reason());
    done += std::max<index>(got, 0);
  }
  return done;
}

index input_file::read(void* to, index bytes) {
  auto* const text = static_cast<char*>(to);
  index done = 0;
  if (position_ < std::ssize(start_)) {
    done = static_cast<index>(start_.copy(text, unsigned_size(bytes), unsigned_size(position_)));
  }
  done += stream_ ? read_stream(text + done, bytes - done)
                  : read_at(position_ + done, text + done, bytes - done);
  position_ += done;
  return done;
}

std::optional<index> input_file::size() const noexcept {
  return stream_ ? std::nullopt : size_on_disk_;
}

index input_file::size_bound() const noexcept {
  constexpr index best_deflate_ratio = 1032;
  index bound = 0;
  if (!size_on_disk_ ||
      __builtin_mul_overflow(*size_on_disk_, compressed_ ? best_deflate_ratio : 1, &bound)) {
    return std::numeric_limits<index>::max();
  }
  return bound;
}

void input_file::throw_refusal(index line, const std::string& cause) const {
  if (line == 0) fail<format_error>("{}: {}: {}", operation_, path_.string(), cause);
  fail<format_error>("{}: {}:{}: {}", operation_, path_.string(), line, cause);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::string shown = "\"";
  for (const char c : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(c);
    shown += code >= ' ' && code <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", code);
  }
  return shown + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace twin::detail::io
