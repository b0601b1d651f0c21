#include "io/output_file.hpp"

#include <fcntl.h>
#include <zlib.h>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "memory/file_mapping.hpp"

namespace twin::detail::io {

output_file::output_file(const std::filesystem::path& path, bool compressed, std::string subject)
    : subject_(std::move(subject)) {
  if (compressed) {
    constexpr int gzip_window = MAX_WBITS + 16;
    // Higher levels take several times as long on digits, for a few percent.
    constexpr int level = 2;
    deflater_.reset(new z_stream());
    if (deflateInit2(deflater_.get(), level, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != 0) {
      fail<format_error>("{}: there is no memory to compress it", subject_);
    }
    deflated_.resize(256 * KiB);
  }

  if (draft_file::can_replace(path)) {
    draft_.emplace(path, subject_);
  } else {
    if (struct stat old{}; stat(path.c_str(), &old) == 0 && file_mapping::access_to(old)) {
      fail<format_error>("{}: an array maps the file that this would truncate; save it by name",
                         subject_);
    }
    direct_ = descriptor(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
    require_success(direct_.is_open(), subject_);
  }
}

void output_file::deflate_closer::operator()(z_stream_s* stream) const noexcept {
  deflateEnd(stream);
  delete stream;
}

void output_file::write_plain(std::string_view bytes) {
  if (draft_) {
    draft_->write(bytes);
  } else {
    require_success(write_all(direct_.get(), bytes), subject_);
  }
}

void output_file::compress(std::string_view bytes, int flush) {
  deflater_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  deflater_->avail_in = static_cast<uInt>(bytes.size());
  do {
    deflater_->next_out = reinterpret_cast<Bytef*>(deflated_.data());
    deflater_->avail_out = static_cast<uInt>(deflated_.size());
    deflate(deflater_.get(), flush);
    write_plain({deflated_.data(), deflated_.size() - deflater_->avail_out});
  } while (deflater_->avail_out == 0);
}

void output_file::write(std::string_view bytes) {
  if (!deflater_) {
    write_plain(bytes);
    return;
  }
  constexpr std::size_t step = 64 * MiB;
  for (std::size_t done = 0; done < bytes.size(); done += step) {
    compress(bytes.substr(done, step), Z_NO_FLUSH);
  }
}

void output_file::commit() {
  if (deflater_) compress({}, Z_FINISH);
  if (draft_) draft_->commit();
}

}  // namespace twin::detail::io
