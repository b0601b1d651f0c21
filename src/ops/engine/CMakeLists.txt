target_sources(twin_core PRIVATE
  disk_cache.cpp
  evaluate.cpp
  expression.cpp
  expression_jobs.cpp
  expression_tiles.cpp
  iteration_plan.cpp
  reduction_plan.cpp
  tiled_evaluation.cpp
  cpu/interpreter.cpp
  cpu/map.cpp
  cpu/reduce.cpp
  cpu/scan.cpp
  cpu/strided_view.cpp
  cpu/table_loops.cpp)
twin_add_kernels(cpu/conversion_loops.cpp cpu/function_loops.cpp cpu/reducer_loops.cpp
  cpu/vector_maths.cpp)
if(NOT twin_with_cuda)
  return()
endif()

set(headers
  device/result_slot.hpp
  ops/common/cuda/sending.cuh
  ops/engine/cuda/device/atomics.cuh
  ops/engine/cuda/device/map.cuh
  ops/engine/cuda/device/point.cuh
  ops/engine/cuda/device/reduce.cuh
  ops/engine/cuda/device/reduce_part.cuh
  ops/engine/cuda/device/reduce_short.cuh
  ops/engine/cuda/device/scan.cuh
  ops/engine/cuda/device/schedule.hpp
  ops/filters/cuda/device/arguments.hpp
  ops/filters/cuda/device/block.cuh
  ops/filters/cuda/device/direct.hpp
  ops/filters/cuda/device/separable.hpp
  ops/filters/cuda/device/strip.hpp
  ops/filters/cuda/device/tiled.hpp
  ops/filters/window_maths.hpp
  ops/maths/arithmetic.hpp
  ops/maths/complex_functions.hpp
  ops/maths/conversions.hpp
  ops/maths/functors.hpp
  ops/maths/numbers.hpp
  ops/maths/random.hpp
  ops/maths/reducers.hpp)
list(JOIN headers "," names)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/src/)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DHEADERS=${names} -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda/embed_headers.cmake
  DEPENDS ${headers} cuda/embed_headers.cmake
  VERBATIM)
add_custom_target(twin_embedded_headers DEPENDS ${embedded})
add_dependencies(twin_core twin_embedded_headers)

target_sources(twin_core PRIVATE
  ${embedded}
  cuda/cuda_engine.cpp
  cuda/kernel_cache.cpp
  cuda/kernel_source.cpp
  cuda/launch_plan.cpp)
twin_add_kernels(cuda/precompiled_map.cu cuda/precompiled_reduce.cu cuda/precompiled_scan.cu)
