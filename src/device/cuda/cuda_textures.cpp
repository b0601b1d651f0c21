#include "device/cuda/cuda_textures.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "device/cuda/context.hpp"

namespace twin::detail::cuda {

namespace {

cudaChannelFormatDesc channels_of(texel_format format) noexcept {
  const auto bits = [&](int channel) {
    return channel < format.channels ? static_cast<int>(8 * format.channel.size) : 0;
  };
  cudaChannelFormatKind kind = cudaChannelFormatKindUnsigned;
  if (format.channel.kind == element_kind::signed_integer) kind = cudaChannelFormatKindSigned;
  if (format.channel.kind == element_kind::real) kind = cudaChannelFormatKindFloat;
  return {bits(0), bits(1), bits(2), bits(3), kind};
}

}  // namespace

std::array<index, 3> cuda_textures::texture_limits(int rank) const {
  const cudaDeviceProp& gpu = gpu_->properties();
  if (rank == 1) return {1, 1, gpu.maxTexture1D};
  if (rank == 2) return {1, gpu.maxTexture2D[1], gpu.maxTexture2D[0]};
  return {gpu.maxTexture3D[2], gpu.maxTexture3D[1], gpu.maxTexture3D[0]};
}

cudaArray* cuda_textures::create_texture(const texture_shape& shape, texel_format format) {
  const current_device guard(*gpu_);
  const auto [depth, height, width] = shape.extents;
  const cudaExtent extent{unsigned_size(width), unsigned_size(shape.rank >= 2 ? height : 0),
                          unsigned_size(shape.rank == 3 ? depth : 0)};
  const cudaChannelFormatDesc channels = channels_of(format);
  // Surfaces are allowed unless the array is too large for one, as a long 1D texture can be.
  const bool fits_a_surface = shape.rank > 1 || width <= gpu_->properties().maxSurface1D;
  cudaArray* texture = nullptr;
  const cudaError_t status = cudaMalloc3DArray(
      &texture, &channels, extent, fits_a_surface ? cudaArraySurfaceLoadStore : cudaArrayDefault);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(*gpu_, status, "making a texture");
  return texture;
}

void cuda_textures::destroy_texture(cudaArray* texture) noexcept {
  try {
    const current_device guard(*gpu_);
    check(*gpu_, cudaFreeArray(texture), "freeing a texture");
  } catch (const std::exception& cause) {
    if (!gpu_->is_lost()) warn("a texture was not freed", cause.what());
  }
}

texture_shape cuda_textures::describe_texture(cudaArray* texture) {
  const current_device guard(*gpu_);
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};
  if (const cudaError_t status = cudaArrayGetInfo(&channels, &extent, nullptr, texture);
      status != cudaSuccess) {
    cudaGetLastError();
    fail<access_error>("twin::texture::borrow: the handle is not a CUDA array: {}",
                       cudaGetErrorString(status));
  }
  const auto at_least_one = [](std::size_t n) { return std::max<index>(static_cast<index>(n), 1); };
  return {extent.depth > 0 ? 3 : 1 + static_cast<int>(extent.height > 0),
          {at_least_one(extent.depth), at_least_one(extent.height), at_least_one(extent.width)},
          (channels.x + channels.y + channels.z + channels.w) / 8};
}

}  // namespace twin::detail::cuda
