#include "base/shared_library.hpp"

#include <dlfcn.h>

#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr int load_flags = RTLD_NOW | RTLD_LOCAL;

}  // namespace

shared_library::shared_library(const std::string& file, const std::string& folder,
                               const char* advice)
    : file_(file), handle_(dlopen(file.c_str(), load_flags)) {
  if (handle_ != nullptr) return;
  const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread
  if (!folder.empty()) handle_ = dlopen((folder + "/" + file).c_str(), load_flags);
  if (handle_ == nullptr) {
    fail<device_error>("twin: cannot load {} ({}); {}", file, reason, advice);
  }
}

void* shared_library::address_of(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  if (address == nullptr) fail<device_error>("twin: {} has no function {}", file_, name);
  return address;
}

}  // namespace twin::detail
