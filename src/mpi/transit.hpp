#pragma once

#include <memory>
#include <optional>
#include <twin/detail/access.hpp>
#include <vector>

#include "mpi/requests.hpp"

namespace twin::detail::mpi {

/// The messages of one exchange, and the scopes that keep their memory in place while MPI has it.
struct transit {
  explicit transit(requests none_yet) : messages(std::move(none_yet)) {}

  requests messages;
  std::optional<access> outgoing;
  std::optional<access> incoming;
  std::vector<std::byte> sink;  ///< Takes the neighbours' messages if `incoming` could not open.
};

/// Keeps an exchange that nobody will wait for, until it is complete or MPI is finalised.
void keep_abandoned(std::unique_ptr<transit> abandoned) noexcept;

/// Frees those that are complete. Does not wait.
void free_abandoned() noexcept;

}  // namespace twin::detail::mpi
