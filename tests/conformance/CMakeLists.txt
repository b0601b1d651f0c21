# The public API on every device. These files are mostly assertions, which are slow to optimise.
twin_add_test(conformance_test
  arrays_test.cpp
  copy_ends.cpp
  copy_test.cpp
  elements_test.cpp
  exchange_test.cpp
  memory_test.cpp
  one_step_test.cpp
  ordering_test.cpp
  places_test.cpp
  proxy_lifetime_test.cpp
  random_test.cpp
  scopes_test.cpp
  shortcuts_test.cpp
  stepped_views_test.cpp)
target_link_libraries(conformance_test PRIVATE twin_test_support)
target_compile_options(conformance_test PRIVATE -O0)
set_source_files_properties(copy_ends.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(conformance_child child.cpp)
twin_set_options(conformance_child)
target_compile_options(conformance_child PRIVATE -O0)
target_link_libraries(conformance_child PRIVATE twin::twin)
add_dependencies(conformance_test conformance_child)
# It is the longest, so it starts first.
set_tests_properties(conformance_test PROPERTIES COST 100)
