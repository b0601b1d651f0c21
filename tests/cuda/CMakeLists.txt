# The library beside CUDA's own API. Without a GPU these build, and skip.
twin_add_test(cuda_test
  capture_test.cpp contexts_test.cpp interop_test.cpp kin_test.cu native_kernels.cu)
target_link_libraries(cuda_test PRIVATE twin_test_support CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_options(cuda_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
