#include "base/shared_library.hpp"

#include <dlfcn.h>

#include <twin/detail/embedding.hpp>
#include <vector>

#include "base/process.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr int load_flags = RTLD_NOW | RTLD_LOCAL;

struct added_folders {
  fork_safe_mutex mutex;
  std::vector<std::string> names;
};

std::vector<std::string> folders_after(const std::string& first) {
  auto& added = immortal<added_folders>();
  const std::scoped_lock lock(added.mutex);
  std::vector<std::string> all = added.names;
  if (!first.empty()) all.insert(all.begin(), first);
  return all;
}

}  // namespace

void add_library_folder(std::string folder) {
  auto& added = immortal<added_folders>();
  const std::scoped_lock lock(added.mutex);
  added.names.push_back(std::move(folder));
}

shared_library::shared_library(const std::string& file, const std::string& folder,
                               const char* advice)
    : file_(file), handle_(dlopen(file.c_str(), load_flags)) {
  if (handle_ != nullptr) return;
  const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread
  for (const std::string& each : folders_after(folder)) {
    handle_ = dlopen(fmt::format("{}/{}", each, file).c_str(), load_flags);
    if (handle_ != nullptr) return;
  }
  fail<device_error>("twin: cannot load {} ({}); {}", file, reason, advice);
}

bool shared_library::has(const std::string& name) const noexcept {
  return dlsym(handle_, name.c_str()) != nullptr;
}

void* shared_library::address_of(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  if (address == nullptr) fail<device_error>("twin: {} has no function {}", file_, name);
  return address;
}

}  // namespace twin::detail
