#include "mpi/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "mpi/datatype.hpp"

namespace twin::detail::mpi {

namespace {

/// A name for a file that MPI can take. Open MPI overruns a buffer of 256 bytes when it adds to a
/// long one, and ROMIO reads a colon as the end of a file system's name. A folder that has either
/// fault is reached through a descriptor.
class plain_name {
 public:
  plain_name(const file_call& call, const std::filesystem::path& path) : text_(path) {
#ifdef OPEN_MPI
    constexpr std::size_t longest = 200;
#else
    constexpr std::size_t longest = std::string::npos;
#endif
    if (text_.size() <= longest && text_.find(':') == std::string::npos) return;
    if (path.filename().native().size() > longest) call.refuse("its name is too long for Open MPI");
    folder_ = open(path.parent_path().c_str(), O_PATH | O_CLOEXEC);
    call.require(folder_ >= 0);
    text_ = fmt::format("/proc/self/fd/{}/{}", folder_, path.filename().native());
  }

  ~plain_name() {
    if (folder_ >= 0) close(folder_);
  }

  plain_name(const plain_name&) = delete;
  plain_name& operator=(const plain_name&) = delete;

  [[nodiscard]] const char* c_str() const noexcept { return text_.c_str(); }

 private:
  std::string text_;
  int folder_ = -1;
};

/// Makes the collective calls on a file. Each is followed by an agreement, as the next would hang
/// if only some ranks made it.
class collective_file {
 public:
  collective_file(const communicator& ranks, const file_call& call, const std::string& name,
                  bool writing)
      : ranks_(&ranks), call_(&call), writing_(writing) {
    // MPI_File_open need not return if it fails on some ranks alone, and it hides the cause.
    ranks.agree(call.operation, [&] {
      call.require(faccessat(AT_FDCWD, name.c_str(), writing ? W_OK : R_OK, AT_EACCESS) == 0);
      name_.emplace(call, name);
    });
    agree_on(MPI_File_open(ranks.native(), name_->c_str(),
                           writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file_));
    MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  }

  ~collective_file() {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  collective_file(const collective_file&) = delete;
  collective_file& operator=(const collective_file&) = delete;

  void move(const file_part& piece, const parcel& values) {
    // A rank with no elements takes part with a view of one that it never touches.
    const geometry box =
        values.bytes() > 0 ? sliced(piece.whole.packed(), piece.own.selectors()) : geometry();
    const datatype view(box, piece.element_size);
    agree_on(MPI_File_set_view(file_, piece.start + box.offset * piece.element_size, MPI_BYTE,
                               view.native(), "native", MPI_INFO_NULL));

    index longest = values.bytes();
    check(MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT64_T, MPI_MAX, ranks_->native()),
          call_->operation);
    for (index done = 0; done < longest; done += largest_count()) {
      const index first = std::min(done, values.bytes());
      move_some(first, values.data() + first,
                static_cast<int>(std::min(values.bytes() - first, largest_count())));
    }
    if (writing_) agree_on(MPI_File_sync(file_));
    agree_on(MPI_File_close(&file_));
  }

 private:
  void move_some(index offset, std::byte* data, int bytes) {
    MPI_Status status{};
    const int outcome = writing_
                            ? MPI_File_write_at_all(file_, offset, data, bytes, MPI_BYTE, &status)
                            : MPI_File_read_at_all(file_, offset, data, bytes, MPI_BYTE, &status);
    int moved = 0;
    if (outcome == MPI_SUCCESS && bytes > 0) MPI_Get_count(&status, MPI_BYTE, &moved);
    ranks_->agree(call_->operation, [&] {
      if (outcome != MPI_SUCCESS) call_->refuse(status_text(outcome));
      if (moved != bytes) call_->refuse(fmt::format("MPI moved {} bytes of {}", moved, bytes));
    });
  }

  void agree_on(int outcome) const {
    ranks_->agree(call_->operation, [&] {
      if (outcome != MPI_SUCCESS) call_->refuse(status_text(outcome));
    });
  }

  const communicator* ranks_;
  const file_call* call_;
  bool writing_;
  std::optional<plain_name> name_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace

void write_parts(const communicator& ranks, const file_call& call, const std::string& name,
                 const file_part& piece, const parcel& values) {
  if (piece.whole.size() > 0) collective_file(ranks, call, name, true).move(piece, values);
}

void read_parts(const communicator& ranks, const file_call& call, const std::string& name,
                const file_part& piece, const parcel& values) {
  if (piece.whole.size() > 0) collective_file(ranks, call, name, false).move(piece, values);
}

}  // namespace twin::detail::mpi
