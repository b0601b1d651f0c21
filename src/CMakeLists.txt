find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)

# The core is compiled once. The shared library exports its API; the unit tests link it whole.
add_library(twin_core OBJECT)
twin_set_options(twin_core)
set_target_properties(twin_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(twin_core PUBLIC cxx_std_20)
target_compile_options(twin_core PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>
  $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
# GCC would clear and copy shapes and boxes with `rep`, which takes longer to start than to finish.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(twin_core PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-mstringop-strategy=libcall>)
endif()
target_include_directories(twin_core PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(twin_core PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

target_sources(twin_core PRIVATE
  base/biased_mutex.cpp
  base/deferral.cpp
  base/environment.cpp
  base/geometry.cpp
  base/heap_reserve.cpp
  base/ledger.cpp
  base/mistakes.cpp
  base/page_guard.cpp
  base/process.cpp
  base/shared_library.cpp
  base/spin_mutex.cpp
  base/strided_copy.cpp
  base/text.cpp
  base/thread_pool.cpp
  base/thread_record.cpp
  region/grid.cpp
  region/region_map.cpp)
add_subdirectory(device)
add_subdirectory(memory)
add_subdirectory(transfer)
add_subdirectory(coherence)
add_subdirectory(array)
add_subdirectory(report)
add_subdirectory(io)
add_subdirectory(ops)

add_library(twin SHARED)
add_library(twin::twin ALIAS twin)
twin_set_options(twin)
set_target_properties(twin PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(twin PRIVATE $<BUILD_INTERFACE:twin_core>)
# Its calls of its own exported functions then take no indirect jump.
target_link_options(twin PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
  LINKER:-Bsymbolic-functions)
target_include_directories(twin PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(twin INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)

# CMake refuses the feature of a language that the user's project has not enabled.
foreach(target twin twin_core)
  target_compile_features(${target} INTERFACE
    $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20> $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_20>)
endforeach()
if(twin_with_cuda)
  target_compile_features(twin_core PRIVATE cuda_std_20)
endif()
