#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <string>

#include "support/checks.hpp"

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

namespace twin_test {

class with_cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (twin::device::cuda_count() == 0) GTEST_SKIP() << "no CUDA device";
  }

  static twin::device gpu() { return twin::device::cuda(); }
};

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, flags), cudaSuccess);
  return stream;
}

/// A function of a library that is loaded only by the test that needs it.
template <class Function>
Function* load(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY);
  return handle != nullptr ? reinterpret_cast<Function*>(dlsym(handle, name)) : nullptr;
}

}  // namespace twin_test
