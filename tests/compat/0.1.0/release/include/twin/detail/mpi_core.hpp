#pragma once
#include <mpi.h>
#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <twin/detail/array_core.hpp>
#include <twin/detail/reduction_core.hpp>
#include <vector>
namespace twin::detail::mpi {
struct axis_request {
  index halo = 0;
  bool periodic = false;
  index ranks = 0;
  std::vector<index> blocks;
};
struct block_request {
  std::vector<axis_request> axes;
  bool corners = false;
};
struct share_state {
  geometry whole;  ///< Only the rank and the extents are set.
  indices origin{};
  indices halo{};
  indices grid{};
  indices coordinates{};
  array_ref local;
  array_ref interior;
  array_ref ghosts;  ///< Of a vector whose ghosts are listed.
};
using share_ref = std::shared_ptr<share_state>;
struct call {
  const char* operation;
  place at;
  source_line where;
};
TWIN_API share_ref make_blocks(MPI_Comm ranks, element_type type, std::span<const index> extents,
                               const block_request& request, source_line where);
TWIN_API share_ref make_listed(MPI_Comm ranks, element_type type, index owned,
                               std::span<const index> ghosts, source_line where);
enum class flow : std::uint8_t { insert, add };
TWIN_API void begin_exchange(const share_ref& share, flow way, bool overlapped, const call& how);
TWIN_API void end_exchange(const share_ref& share, source_line where);
TWIN_API void abandon_exchange(const share_ref& share) noexcept;
TWIN_API array_ref reduce(reduction which, const share_ref& share, const call& how);
TWIN_API array_ref dot(const share_ref& a, const share_ref& b, const call& how);
TWIN_API array_ref gather(const share_ref& share, std::span<const index> origin,
                          std::span<const index> extents, int root, source_line where);
TWIN_API void scatter(const share_ref& share, const array_ref& whole, int root, const call& how);
TWIN_API void save(const std::filesystem::path& path, const share_ref& share, source_line where);
TWIN_API void load_into(const share_ref& share, const std::filesystem::path& path, const call& how);
TWIN_API share_ref load(MPI_Comm ranks, const std::filesystem::path& path, element_type type,
                        const block_request& request, const call& how);
}  // namespace twin::detail::mpi
