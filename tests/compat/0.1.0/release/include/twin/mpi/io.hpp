#pragma once
#include <filesystem>
#include <twin/io.hpp>
#include <twin/mpi/distributed_array.hpp>
namespace twin::mpi {
template <detail::io::file_element T, int Rank>
void save(const std::filesystem::path& path, const distributed<T, Rank>& values,
          source_line where = source_line()) {
  detail::mpi::save(path, values.ref(), where);
}
template <detail::io::file_element T, int Rank>
[[nodiscard]] distributed_array<T, Rank> load(MPI_Comm ranks, const std::filesystem::path& path,
                                              const block_options<Rank>& options = {},
                                              const place& at = current_place(),
                                              source_line where = source_line()) {
  return distributed_array<T, Rank>(detail::mpi::load(ranks, path, detail::type_of<T>,
                                                      detail::mpi::request_of(options),
                                                      {"twin::mpi::load", at, where}));
}
template <detail::io::file_element T, int Rank>
void load_into(const distributed<T, Rank>& out, const std::filesystem::path& path,
               const place& at = current_place(), source_line where = source_line()) {
  detail::mpi::load_into(out.ref(), path, {"twin::mpi::load_into", at, where});
}
}  // namespace twin::mpi
