# The conformance suite on a platform that the library knows nothing of. The shared library exports
# no way to add one, so these programs link the suite's own objects with the core's.
add_library(tiny_platform OBJECT tiny_backend.cpp tiny_platform.cpp)
twin_set_options(tiny_platform)
target_include_directories(tiny_platform PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tiny_platform PUBLIC twin_core)

twin_add_test(platform_test
  deferred_frees_test.cpp platform_test.cpp
  $<TARGET_OBJECTS:conformance_test> $<TARGET_OBJECTS:twin_test_support>)
target_link_libraries(platform_test PRIVATE tiny_platform twin_core)
target_compile_options(platform_test PRIVATE -O0)
# The suite's other tests take no device, and conformance_test has run them.
set_property(TEST platform_test APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=*/tiny:new_platform.*:deferred_frees.*")

# The suite runs the conformance_child that lies beside it, so these two have their own folder.
add_executable(platform_child $<TARGET_OBJECTS:conformance_child>)
twin_set_options(platform_child)
target_link_libraries(platform_child PRIVATE tiny_platform twin_core)
set_target_properties(platform_child PROPERTIES OUTPUT_NAME conformance_child)
set_target_properties(platform_test platform_child PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(platform_child conformance_child)
add_dependencies(platform_test conformance_test platform_child)
