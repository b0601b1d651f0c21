#pragma once
#include <stdexcept>
#include <twin/attributes.hpp>
namespace twin {
class TWIN_API error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};
class TWIN_API shape_error : public error {
 public:
  using error::error;
};
class TWIN_API access_error : public error {
 public:
  using error::error;
};
class TWIN_API out_of_memory : public error {
 public:
  using error::error;
};
class TWIN_API device_error : public error {
 public:
  using error::error;
};
class TWIN_API format_error : public error {
 public:
  using error::error;
};
class TWIN_API singular_matrix : public error {
 public:
  using error::error;
};
}  // namespace twin
