#pragma once

// What concerns the ranks rather than one array: their devices, how their messages travel, and
// their counters.

#include <mpi.h>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <twin/device.hpp>
#include <twin/mpi/error.hpp>
#include <twin/report.hpp>
#include <twin/state.hpp>

namespace twin::mpi {

/// This rank's number among those of `ranks` that are on its node. Collective.
TWIN_API int local_rank(MPI_Comm ranks);

/// The device for this rank, to pass to `twin::use`. The ranks of a node take its GPUs in turn by
/// local rank, and no other GPU is started; with none, it is the CPU. TWIN_DEVICE chooses the kind,
/// and if it has a number too, the device. Collective. Throws device_error.
TWIN_API device local_device(MPI_Comm ranks);

/// How an exchange on a device hands its messages to MPI. Ranks need not agree.
enum class transport : std::uint8_t {
  automatic = 0,  ///< `direct` on a CUDA device if `is_cuda_aware()`, and else `staged`.
  staged = 1,     ///< Through pinned host memory.
  direct = 2,     ///< As device pointers, which an MPI that is not CUDA-aware crashes on.
};

/// Whether MPI says, through MPIX_Query_cuda_support, that it takes CUDA pointers. Does not wait.
/// Throws communication_error if MPI is not running.
TWIN_API bool is_cuda_aware();

/// At first TWIN_MPI_TRANSPORT, else `automatic`. Throws error if that names no transport.
TWIN_API transport current_transport();

/// Sets the transport of this process for the exchanges that begin later.
TWIN_API void set_transport(transport how) noexcept;

/// The sum of `twin::stats()` over the ranks. Collective, and waits for no device.
TWIN_API transfer_stats stats(MPI_Comm ranks);

/// Rank 0 prints one report for all ranks, to standard output or to its `out`. Rows and findings
/// are summed, and each rank keeps its own timelines. Collective, and waits for no device.
TWIN_API void print_report(MPI_Comm ranks);
TWIN_API void print_report(MPI_Comm ranks, std::ostream& out,
                           report_format format = report_format::text);

/// Rank 0 saves that report, as `twin::save_report` does. Collective. Throws format_error.
TWIN_API void save_report(MPI_Comm ranks, const std::string& path);

}  // namespace twin::mpi
