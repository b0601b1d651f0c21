# The Python package: a part of the main project, or alone against an installed twinarray.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET twin::twin)
  project(twinarray_python LANGUAGES CXX)
  find_package(twinarray REQUIRED)
  include(../../cmake/targets.cmake)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
endif()
if(NOT Python_FOUND)
  set(missing "Python 3.10 or newer with its headers (apt-get install python3-dev)")
elseif(NOT nanobind_FOUND)
  set(missing "nanobind (${Python_EXECUTABLE} -m pip install nanobind)")
endif()
if(missing AND TWIN_PYTHON STREQUAL "AUTO")
  message(STATUS "twinarray: not building the Python package, which needs ${missing}")
  return()
elseif(missing)
  message(FATAL_ERROR "The Python package needs ${missing}")
endif()

nanobind_add_module(twin_python NOMINSIZE NB_DOMAIN twinarray NB_SUPPRESS_WARNINGS
  src/advanced_keys.cpp
  src/arrays.cpp
  src/caller_line.cpp
  src/calls.cpp
  src/copies.cpp
  src/creation.cpp
  src/dlpack.cpp
  src/elements.cpp
  src/elementwise.cpp
  src/exceptions.cpp
  src/fft.cpp
  src/factorisations.cpp
  src/files.cpp
  src/filters.cpp
  src/graphs.cpp
  src/tiles.cpp
  src/handles.cpp
  src/indexing.cpp
  src/interpreter.cpp
  src/kernels.cpp
  src/keys.cpp
  src/linalg.cpp
  src/module.cpp
  src/operators.cpp
  src/places.cpp
  src/reductions.cpp
  src/report.cpp
  src/scope.cpp
  src/scope_object.cpp
  src/settings.cpp
  src/shapes.cpp
  src/sorting.cpp
  src/sparse.cpp
  src/state.cpp)
twin_set_options(twin_python)
if(NOT DEFINED TWIN_UNITY)
  set_target_properties(twin_python PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_link_libraries(twin_python PRIVATE twin::twin)
target_compile_definitions(twin_python PRIVATE TWIN_PYTHON_VERSION="${twinarray_VERSION}")

# PYTHONPATH=BUILD/python makes the package usable where it is built.
set(package_dir ${PROJECT_BINARY_DIR}/python/twinarray)
set_target_properties(twin_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package_dir}
  INSTALL_RPATH $ORIGIN/lib)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/twinarray
  twinarray/*.py twinarray/*.pyi twinarray/py.typed)
foreach(file IN LISTS package_files)
  configure_file(twinarray/${file} ${package_dir}/${file} COPYONLY)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/../../include ${package_dir}/include SYMBOLIC)

# A wheel holds no links, so the library goes in under its soname. Whichever library of that name a
# process loads first serves every language in it.
if(SKBUILD)
  install(TARGETS twin_python LIBRARY DESTINATION twinarray COMPONENT python)
  install(FILES $<TARGET_FILE:twin::twin> DESTINATION twinarray/lib COMPONENT python
    RENAME $<TARGET_SONAME_FILE_NAME:twin::twin>)
  install(DIRECTORY ../../include/twin DESTINATION twinarray/include COMPONENT python)

  # The wheel goes to machines that have no libfmt. The module names it too, so that the loader has
  # found this copy by the time that libtwin asks.
  find_package(fmt 8 REQUIRED)
  get_target_property(fmt_type fmt::fmt TYPE)
  if(fmt_type STREQUAL "SHARED_LIBRARY")
    target_link_libraries(twin_python PRIVATE -Wl,--push-state,--no-as-needed fmt::fmt -Wl,--pop-state)
    install(FILES $<TARGET_FILE:fmt::fmt> DESTINATION twinarray/lib COMPONENT python
      RENAME $<TARGET_SONAME_FILE_NAME:fmt::fmt>)
  endif()

  # THIRD_PARTY.md lists what is bundled. These are the notices that the build's packages supply.
  file(GLOB nanobind_notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
  set(names fmt nlohmann-json nanobind)
  set(notices /usr/share/doc/libfmt-dev/copyright /usr/share/doc/nlohmann-json3-dev/copyright
    ${nanobind_notice})
  foreach(name notice IN ZIP_LISTS names notices)
    if(EXISTS "${notice}")
      install(FILES ${notice} DESTINATION twinarray/licenses COMPONENT python RENAME ${name}.txt)
    endif()
  endforeach()
endif()
