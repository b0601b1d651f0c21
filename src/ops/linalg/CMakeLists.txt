target_sources(twin_core PRIVATE
  blocking.cpp
  checks.cpp
  diagnostics.cpp
  factors.cpp
  matmul.cpp
  products.cpp
  solves.cpp
  stacks.cpp
  tiled_product.cpp
  workspace.cpp
  cpu/cpu_kernels.cpp
  cpu/integer_product.cpp
  cpu/loops.cpp
  cpu/openblas.cpp
  cpu/scaling.cpp)

# OpenBLAS is loaded on first use. The folder where this build finds it is tried after the dynamic
# loader's own search.
find_library(TWIN_OPENBLAS openblas)
set(openblas_folder "")
if(TWIN_OPENBLAS)
  cmake_path(GET TWIN_OPENBLAS PARENT_PATH openblas_folder)
endif()
set_source_files_properties(cpu/openblas.cpp TARGET_DIRECTORY twin_core PROPERTIES
  COMPILE_DEFINITIONS TWIN_OPENBLAS_FOLDER="${openblas_folder}")

if(twin_with_cuda)
  target_sources(twin_core PRIVATE
    cuda/cublas.cpp
    cuda/cuda_kernels.cpp
    cuda/cusolver.cpp
    cuda/digit_product.cu
    cuda/direct_product.cu
    cuda/loops.cu
    cuda/non_finite.cu
    cuda/scaling.cu)
endif()
