#pragma once
#include <mpi.h>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <twin/device.hpp>
#include <twin/mpi/error.hpp>
#include <twin/report.hpp>
#include <twin/state.hpp>
namespace twin::mpi {
TWIN_API int local_rank(MPI_Comm ranks);
TWIN_API device local_device(MPI_Comm ranks);
enum class transport : std::uint8_t {
  automatic,  ///< `direct` on a CUDA device if `is_cuda_aware()`, and else `staged`.
  staged,     ///< Through pinned host memory.
  direct,     ///< As device pointers, which an MPI that is not CUDA-aware crashes on.
};
TWIN_API bool is_cuda_aware();
TWIN_API transport current_transport();
TWIN_API void set_transport(transport how) noexcept;
TWIN_API transfer_stats stats(MPI_Comm ranks);
TWIN_API void print_report(MPI_Comm ranks);
TWIN_API void print_report(MPI_Comm ranks, std::ostream& out,
                           report_format format = report_format::text);
TWIN_API void save_report(MPI_Comm ranks, const std::string& path);
}  // namespace twin::mpi
