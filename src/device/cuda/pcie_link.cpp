#include "device/cuda/pcie_link.hpp"

#include <dlfcn.h>

#include "base/text.hpp"

namespace twin::detail::cuda {

namespace {

/// Calls a function of NVML, and says whether it exists and succeeded.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

std::optional<pcie_link> query_pcie_link(const cuda_backend& gpu) {
  const cudaDeviceProp& card = gpu.properties();
  // A GPU that shares the host's memory or its atomics is joined to it by something else.
  if (gpu.is_inherited() || card.integrated != 0 || card.hostNativeAtomicSupported != 0 ||
      !call_nvml("nvmlInit_v2")) {
    return std::nullopt;
  }
  const std::string address =
      fmt::format("{:08x}:{:02x}:{:02x}.0", card.pciDomainID, card.pciBusID, card.pciDeviceID);
  void* handle = nullptr;
  unsigned generation = 0;
  unsigned lanes = 0;
  const bool known = call_nvml("nvmlDeviceGetHandleByPciBusId_v2", address.c_str(), &handle) &&
                     call_nvml("nvmlDeviceGetMaxPcieLinkGeneration", handle, &generation) &&
                     call_nvml("nvmlDeviceGetMaxPcieLinkWidth", handle, &lanes);
  call_nvml("nvmlShutdown");
  if (!known || generation == 0 || lanes == 0) return std::nullopt;
  return pcie_link{static_cast<int>(generation), static_cast<int>(lanes)};
}

}  // namespace twin::detail::cuda
