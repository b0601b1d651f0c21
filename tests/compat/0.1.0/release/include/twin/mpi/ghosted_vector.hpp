#pragma once
#include <span>
#include <twin/detail/numbers.hpp>
#include <twin/mpi/distributed.hpp>
namespace twin::mpi {
template <class T>
class ghosted_vector : public distributed<T, 1> {
 public:
  ghosted_vector(MPI_Comm ranks, index owned, std::span<const index> ghosts,
                 source_line where = source_line())
      : distributed<T, 1>(
            detail::mpi::make_listed(ranks, detail::type_of<T>, owned, ghosts, where)) {}
  [[nodiscard]] vector<T> ghosts() const { return vector<T>(this->ref()->ghosts); }
  void accumulate(const place& at = current_place(), source_line where = source_line()) const
    requires detail::number<T>
  {
    this->begin(detail::mpi::flow::add, false, {"twin::mpi::accumulate", at, where}).end(where);
  }
  pending_exchange begin_accumulate(const place& at = current_place(),
                                    source_line where = source_line()) const
    requires detail::number<T>
  {
    return this->begin(detail::mpi::flow::add, true, {"twin::mpi::accumulate", at, where});
  }
};
}  // namespace twin::mpi
