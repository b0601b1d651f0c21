#pragma once

// Distributed arrays, on two ranks.

#include <twin/mpi.hpp>

#include "expect.hpp"

inline void use_ranks(int rank) {
  namespace mpi = twin::mpi;
  expect(mpi::local_rank(MPI_COMM_WORLD) == rank);
  expect(mpi::local_device(MPI_COMM_WORLD).kind() == twin::device_kind::sim);
  (void)mpi::is_cuda_aware();                                  // This depends on how MPI was built.
  expect(mpi::current_transport() == mpi::transport::staged);  // From TWIN_MPI_TRANSPORT.
  for (const auto way : {mpi::transport::direct, mpi::transport::automatic}) {
    mpi::set_transport(way);
    expect(mpi::current_transport() == way);
  }
  reals::from({1}).prefetch(twin::device::sim());
  expect(mpi::stats(MPI_COMM_WORLD).bytes_to_device == 16);
  std::ostringstream out;
  mpi::print_report(MPI_COMM_WORLD, out, twin::report_format::json);
  mpi::print_report(MPI_COMM_WORLD);
  mpi::save_report(MPI_COMM_WORLD, "ranks.json");
  expect(rank != 0 || (out.str().starts_with("{") && std::filesystem::remove("ranks.json")));
}

inline void use_blocks(int rank) {
  namespace mpi = twin::mpi;
  mpi::block_options<2> options;
  options.halo = mpi::per_dimension<twin::index, 2>(1, 0);
  options.periodic = true;
  options.corners = true;
  options.grid[0] = 2;
  options.blocks[0] = {1, 2};
  expect(std::as_const(options.halo)[0] == 1);

  const mpi::distributed_array<double, 2> a(MPI_COMM_WORLD, {3, 1}, options);
  const mpi::distributed<double, 2>& base = a;
  static_assert(std::is_same_v<mpi::distributed<double, 2>::value_type, double>);
  expect(base.shape() == twin::shape(3, 1) && a.extent(0) == 3 && a.size() == 3);
  expect(a.halo() == twin::shape(1, 0) && a.grid() == twin::shape(2, 1));
  expect(a.coordinates() == twin::shape(rank, 0) && a.origin() == twin::shape(rank, 0));
  a.set_label("blocks");
  a.scatter(grid::from({{2}, {-6}, {3}}));
  a.exchange();
  expect(rank == 0 ? holds(a.local(), {3, 2, -6}) : holds(a.local(), {2, -6, 3, 2}));
  expect(holds(mpi::sum(a), {-1}) && holds(mpi::norm(a), {7}) && holds(mpi::dot(a, a), {49}));
  expect(holds(mpi::min(a), {-6}) && holds(mpi::max(a), {3}));

  mpi::save("blocks.npy", a);
  a.interior().fill(rank);
  mpi::pending_exchange pending = a.begin_exchange();
  pending.end();
  expect(a.local().get(0, 0) == 1 - rank);
  pending = a.begin_exchange();
  pending.end();
  mpi::load_into(a, "blocks.npy");
  const auto whole = mpi::load<double, 2>(MPI_COMM_WORLD, "blocks.npy").gather();
  const auto part = a.gather_box({1, 0}, {2, 1});
  expect(rank != 0 || (holds(whole, {2, -6, 3}) && holds(part, {-6, 3})));
}

inline void use_ghosts(int rank) {
  const twin::index other[] = {1 - rank};
  const twin::mpi::ghosted_vector<double> v(MPI_COMM_WORLD, 1, other);
  v.interior().fill(1);
  v.ghosts().fill(10 + rank);
  v.accumulate();
  v.begin_accumulate().end();
  expect(holds(v.interior(), {23.0 - 2 * rank}));
}

inline void use_mpi() {
  expect(throws<twin::mpi::communication_error>([] { twin::mpi::local_rank(MPI_COMM_WORLD); }));
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  use_ranks(rank);
  use_blocks(rank);
  use_ghosts(rank);
  MPI_Finalize();
}
