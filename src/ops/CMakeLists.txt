add_subdirectory(common)
add_subdirectory(engine)
add_subdirectory(fft)
add_subdirectory(factorisations)
add_subdirectory(filters)
add_subdirectory(linalg)
add_subdirectory(sparse)

target_sources(twin_core PRIVATE
  released.cpp
  creation/random.cpp
  creation/ranges.cpp
  elementwise/elementwise.cpp
  fusion/deferred_result.cpp
  fusion/formula.cpp
  fusion/fused_inputs.cpp
  fusion/waiting_list.cpp
  indexing/cpu/index_kernels.cpp
  indexing/gather.cpp
  indexing/index_checks.cpp
  indexing/masks.cpp
  indexing/scatter.cpp
  indexing/selection.cpp
  rearranging/block_copies.cpp
  rearranging/joining.cpp
  rearranging/remapping.cpp
  reductions/reductions.cpp
  sorting/cpu/sort.cpp
  sorting/histograms.cpp
  sorting/searching.cpp
  sorting/sorting.cpp)
if(twin_with_cuda)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 twin_cuda_include)
  target_sources(twin_core PRIVATE
    indexing/cuda/index_kernels.cu sorting/cuda/argsort.cu sorting/cuda/pair_sorter.cu
    sorting/cuda/sort.cu user_kernels/cuda/image_file.cpp user_kernels/cuda/kernel.cpp
    user_kernels/cuda/source.cpp user_kernels/parameters.cpp)
  set_source_files_properties(user_kernels/cuda/source.cpp TARGET_DIRECTORY twin_core
    PROPERTIES COMPILE_DEFINITIONS "TWIN_CUDA_INCLUDE_FOLDER=\"${twin_cuda_include}\"")
else()
  target_sources(twin_core PRIVATE user_kernels/cuda/absent.cpp)
endif()
