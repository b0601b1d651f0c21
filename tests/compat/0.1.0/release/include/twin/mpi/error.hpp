#pragma once
#include <twin/error.hpp>
namespace twin::mpi {
class TWIN_API communication_error : public error {
 public:
  using error::error;
};
}  // namespace twin::mpi
