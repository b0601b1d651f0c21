target_sources(twin_core PRIVATE
  backend.cpp
  deferred_frees.cpp
  device_state.cpp
  launch.cpp
  memory_source.cpp
  meter.cpp
  places.cpp
  platforms.cpp
  queue.cpp
  recording.cpp
  registry.cpp
  result_ring.cpp
  timeline.cpp
  cpu/cpu_platform.cpp
  cpu/host_copy.cpp
  cpu/soft_texture.cpp
  cuda/public_api.cpp
  sim/controls.cpp
  sim/scheduler.cpp
  sim/sim_addresses.cpp
  sim/sim_backend.cpp
  sim/sim_memory.cpp
  sim/sim_platform.cpp
  sim/sim_stopwatch.cpp)

if(twin_with_cuda)
  target_sources(twin_core PRIVATE
    cuda/context.cpp
    cuda/cuda_addresses.cpp
    cuda/cuda_backend.cpp
    cuda/cuda_platform.cpp
    cuda/cuda_stopwatch.cpp
    cuda/cuda_textures.cpp
    cuda/driver_api.cpp
    cuda/kernels.cu
    cuda/mailbox.cpp
    cuda/pcie_link.cpp
    cuda/plain_memory.cpp
    cuda/toolkit.cpp)
  # The folder where this build finds the toolkit is tried after the dynamic loader's own search.
  set_source_files_properties(cuda/toolkit.cpp TARGET_DIRECTORY twin_core
    PROPERTIES COMPILE_DEFINITIONS TWIN_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
  # The runtime is static and finds the driver itself, so one binary runs with or without a GPU.
  target_link_libraries(twin_core PUBLIC CUDA::cudart_static)
else()
  target_sources(twin_core PRIVATE cuda/absent.cpp)
endif()
