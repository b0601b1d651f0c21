#pragma once

#include <string>

#include "mpi/decomposition.hpp"
#include "mpi/file_call.hpp"
#include "mpi/parcel.hpp"

namespace twin::detail::mpi {

/// Where one rank's elements are in a file that holds a dense row-major array.
struct file_part {
  index start;  ///< The position of the whole array's first element.
  index element_size;
  part whole;
  part own;
};

/// The ranks write or read their parts of the file `name` together. A write returns once they are
/// on the disk. Collective. Throws format_error on every rank.
void write_parts(const communicator& ranks, const file_call& call, const std::string& name,
                 const file_part& piece, const parcel& values);
void read_parts(const communicator& ranks, const file_call& call, const std::string& name,
                const file_part& piece, const parcel& values);

}  // namespace twin::detail::mpi
