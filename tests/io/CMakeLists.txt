find_package(ZLIB REQUIRED)

twin_add_test(io_tests
  mapping_test.cpp matrix_market_test.cpp npy_test.cpp out_of_memory_test.cpp save_test.cpp)
target_link_libraries(io_tests PRIVATE twin::twin ZLIB::ZLIB)
# The work is in the library, and optimising these only slows the build.
target_compile_options(io_tests PRIVATE -O0)
if(TWIN_SANITIZE)
  target_compile_definitions(io_tests PRIVATE TWIN_SANITIZED)
endif()
