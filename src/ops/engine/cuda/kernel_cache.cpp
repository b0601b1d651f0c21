#include "ops/engine/cuda/kernel_cache.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/process.hpp"
#include "ops/engine/cuda/compiler.hpp"
#include "ops/engine/cuda/kernel_source.hpp"

namespace twin::detail::cuda {

namespace {

template <class Kernels>
struct loaded_kernels {
  fork_safe_mutex mutex;
  std::unordered_map<std::string, Kernels> by_key;
};

template <class T>
void append_bytes(std::string& key, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would split equal keys");
  key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

/// The start of a key, with room for `rest` more bytes.
std::string key_on(const gpu_call& gpu, std::size_t rest) {
  const auto device = reinterpret_cast<std::uintptr_t>(&gpu.driver());
  std::string key;
  key.reserve(sizeof device + rest);
  append_bytes<std::uintptr_t>(key, {&device, 1});
  return key;
}

template <class Kernels, class Load>
Kernels cached(std::string key, const Load& load) {
  auto& loaded = immortal<loaded_kernels<Kernels>>();
  {
    const std::scoped_lock lock(loaded.mutex);
    if (const auto found = loaded.by_key.find(key); found != loaded.by_key.end())
      return found->second;
  }
  // Other threads go on meanwhile. If one compiles the same, the first to finish is kept.
  const Kernels made = load();
  const std::scoped_lock lock(loaded.mutex);
  return loaded.by_key.try_emplace(std::move(key), made).first->second;
}

auto* load_source(const gpu_call& gpu, const std::string& source) {
  return gpu.load(compiled_image(source, capability_of(gpu.properties())));
}

}  // namespace

kernel_list kernels_for(const gpu_call& gpu, const program& steps, const kernel_form& form) {
  std::string key =
      key_on(gpu, sizeof form + sizeof(instruction) * static_cast<std::size_t>(steps.size()));
  append_bytes<kernel_form>(key, {&form, 1});
  append_bytes<instruction>(key, steps);
  return cached<kernel_list>(std::move(key), [&] {
    auto* const library = load_source(gpu, kernel_source(steps, form));
    kernel_list kernels{};
    const auto names = kernel_names(form.family);
    for (std::size_t i = 0; i < names.size(); ++i) kernels.at(i) = gpu.find(library, names[i]);
    return kernels;
  });
}

CUfunction kernel_named(const gpu_call& gpu, const std::string& name,
                        std::string (*source_of)(const std::string& name), const char* symbol) {
  return cached<CUfunction>(key_on(gpu, name.size()) + name,
                            [&] { return gpu.find(load_source(gpu, source_of(name)), symbol); });
}

}  // namespace twin::detail::cuda
