#pragma once

#include <string>

namespace twin::detail {

/// A library that is loaded when it is first needed, and never unloaded.
class shared_library {
 public:
  /// Opens `file` by the dynamic loader's usual search, or else in `folder`, where the build found
  /// it, or else in those of `add_library_folder`. Throws device_error with the loader's reason and
  /// `advice`.
  shared_library(const std::string& file, const std::string& folder, const char* advice);

  /// Throws device_error if the library has no such function.
  template <class Function>
  void find(Function*& function, const std::string& name) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

  [[nodiscard]] bool has(const std::string& name) const noexcept;

 private:
  [[nodiscard]] void* address_of(const std::string& name) const;

  std::string file_;
  void* handle_;
};

}  // namespace twin::detail
