#include "ops/engine/cuda/compiler.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <twin/detail/elementwise_core.hpp>
#include <vector>

#include "base/finally.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/cuda/toolkit.hpp"
#include "ops/engine/disk_cache.hpp"

namespace twin::detail::cuda {

namespace {

shared_library open_nvrtc() try {
  return toolkit_library("nvrtc", CUDART_VERSION / 1000);
} catch (const device_error& cause) {
  fail<compiler_missing>(
      "{}. This operation compiles its kernel with NVRTC {}, which is also the package "
      "cuda-nvrtc of NVIDIA's repositories and of conda-forge, and nvidia-cuda-nvrtc on PyPI",
      cause.what(), CUDART_VERSION / 1000);
}

/// NVRTC opens this library by its name alone, which the loader does not find in a wheel's folder.
void load_builtins(int major, int minor) try {
  toolkit_file(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
} catch (const device_error&) {  // NOLINT(bugprone-empty-catch): NVRTC finds it, or says so
}

class nvrtc {
 public:
  nvrtc() {
    const shared_library library = open_nvrtc();
    library.find(create_, "nvrtcCreateProgram");
    library.find(destroy_, "nvrtcDestroyProgram");
    library.find(compile_, "nvrtcCompileProgram");
    library.find(status_text_, "nvrtcGetErrorString");
    for (auto [output, name] :
         {std::pair(&log_, "ProgramLog"), {&cubin_, "CUBIN"}, {&ptx_, "PTX"}}) {
      library.find(output->size, fmt::format("nvrtcGet{}Size", name));
      library.find(output->copy, fmt::format("nvrtcGet{}", name));
    }

    nvrtcResult (*give_version)(int*, int*) = nullptr;
    nvrtcResult (*count_targets)(int*) = nullptr;
    nvrtcResult (*list_targets)(int*) = nullptr;
    library.find(give_version, "nvrtcVersion");
    library.find(count_targets, "nvrtcGetNumSupportedArchs");
    library.find(list_targets, "nvrtcGetSupportedArchs");
    int major = 0;
    int minor = 0;
    int count = 0;
    check(give_version(&major, &minor));
    load_builtins(major, minor);
    check(count_targets(&count));
    capabilities_.resize(static_cast<std::size_t>(count));
    check(list_targets(capabilities_.data()));

    std::string all;
    for (const auto& [name, text] : embedded_headers()) {
      header_names_.push_back(name);
      header_texts_.push_back(text);
      all += text;
    }
    identity_ =
        fmt::format("NVRTC {}.{}, headers {:x}", major, minor, std::hash<std::string>()(all));
  }

  /// All that an image depends on, but for its source and options.
  [[nodiscard]] const std::string& identity() const noexcept { return identity_; }

  /// The newest capability that it knows and that a GPU of `capability` runs.
  [[nodiscard]] int target_for(int capability) const {
    const auto newer = std::ranges::upper_bound(capabilities_, capability);
    if (newer == capabilities_.begin()) {
      fail<device_error>("twin: {} cannot compile for compute capability {}", identity_,
                         capability);
    }
    return *std::prev(newer);
  }

  [[nodiscard]] std::string compile(const std::string& source, std::span<const char* const> options,
                                    bool as_ptx) const {
    nvrtcProgram made = nullptr;
    check(create_(&made, source.c_str(), "twin_kernel.cu", static_cast<int>(header_names_.size()),
                  header_texts_.data(), header_names_.data()));
    const finally destroy([&] { destroy_(&made); });
    const nvrtcResult status = compile_(made, static_cast<int>(options.size()), options.data());
    if (status != NVRTC_SUCCESS) {
      fail<device_error>("twin: NVRTC could not compile a kernel ({}):\n{}", status_text_(status),
                         read(made, log_).c_str());
    }
    return read(made, as_ptx ? ptx_ : cubin_);
  }

 private:
  struct output_calls {
    nvrtcResult (*size)(nvrtcProgram, std::size_t*) = nullptr;
    nvrtcResult (*copy)(nvrtcProgram, char*) = nullptr;
  };

  void check(nvrtcResult status) const {
    if (status != NVRTC_SUCCESS) fail<device_error>("twin: NVRTC failed: {}", status_text_(status));
  }

  [[nodiscard]] std::string read(nvrtcProgram made, const output_calls& output) const {
    std::size_t size = 0;
    check(output.size(made, &size));
    std::string bytes(size, '\0');
    check(output.copy(made, bytes.data()));
    return bytes;
  }

  decltype(&nvrtcCreateProgram) create_ = nullptr;
  decltype(&nvrtcDestroyProgram) destroy_ = nullptr;
  decltype(&nvrtcCompileProgram) compile_ = nullptr;
  decltype(&nvrtcGetErrorString) status_text_ = nullptr;
  output_calls log_;
  output_calls cubin_;
  output_calls ptx_;
  std::vector<int> capabilities_;  ///< Ascending.
  std::vector<const char*> header_names_;
  std::vector<const char*> header_texts_;
  std::string identity_;
};

}  // namespace

bool has_compiler() {
  static const bool is_there = [] {
    try {
      immortal<nvrtc>();
      return true;
    } catch (const device_error&) {
      return false;
    }
  }();
  return is_there;
}

std::string compiled_image(const std::string& source, int capability) {
  const nvrtc& compiler = immortal<nvrtc>();
  const int target = compiler.target_for(capability);
  const bool as_ptx = target != capability;
  const std::string architecture =
      fmt::format("--gpu-architecture={}_{}", as_ptx ? "compute" : "sm", target);
  // A fused product and sum would round differently from the CPU's.
  const std::array options{architecture.c_str(), "--std=c++20", "--fmad=false"};

  std::string key = compiler.identity();
  for (const char* const option : options) key += fmt::format("\n{}", option);
  key += "\n" + source;
  disk_cache& cache = disk_cache::of_kernels();
  if (std::optional<std::string> stored = cache.find(key)) return std::move(*stored);
  std::string image = compiler.compile(source, options, as_ptx);
  cache.store(key, image);
  return image;
}

}  // namespace twin::detail::cuda
