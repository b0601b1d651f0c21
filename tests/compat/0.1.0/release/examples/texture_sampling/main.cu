// Copies an image into a twin::texture and enlarges it in a kernel, with the GPU's own bilinear
// filter. The image is a plane, so the right value is known everywhere.

#include <cmath>
#include <iostream>
#include <twin/twin.hpp>

constexpr int rows = 48;
constexpr int columns = 64;
constexpr int zoom = 4;

float brightness(float y, float x) { return 3 * y + 2 * x; }

__global__ void enlarge(cudaTextureObject_t image, twin::view<float, 2> out) {
  const int i = blockIdx.x;
  const int j = threadIdx.x;
  out(i, j) = tex2D<float>(image, float(j) / zoom + 0.5F, float(i) / zoom + 0.5F);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int main() try {
  if (twin::device::cuda_count() == 0) {
    std::cout << "skipped: sampling a texture needs a CUDA GPU\n";
    return 77;
  }
  const auto gpu = twin::device::cuda();

  twin::matrix<float> image({rows, columns});
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) image(i, j) = brightness(i, j);
  }
  const twin::texture<float, 2> texture(gpu, image.shape());
  twin::copy(image, texture, gpu);

  cudaResourceDesc resource{.resType = cudaResourceTypeArray};
  resource.res.array.array = texture.native();
  const cudaTextureDesc sampling{.filterMode = cudaFilterModeLinear};
  cudaTextureObject_t sampler = 0;
  check(cudaCreateTextureObject(&sampler, &resource, &sampling, nullptr));

  twin::matrix<float> large({(rows - 1) * zoom + 1, (columns - 1) * zoom + 1});
  {
    const auto out = large.overwrite(gpu);
    enlarge<<<out.extent(0), out.extent(1)>>>(sampler, out.view());
    check(cudaGetLastError());
  }

  const auto result = large.read(twin::host);  // Waits for the kernel.
  check(cudaDestroyTextureObject(sampler));
  int wrong = 0;
  for (int i = 0; i < result.extent(0); ++i) {
    for (int j = 0; j < result.extent(1); ++j) {
      wrong += !(std::abs(result(i, j) - brightness(float(i) / zoom, float(j) / zoom)) < 1e-3F);
    }
  }
  std::cout << result.size() << " samples on " << gpu << ", " << wrong << " wrong\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "texture_sampling: " << failure.what() << '\n';
  return 1;
}
