add_executable(twin_soak soak.cpp)
twin_add_portable_sources(twin_soak kernels.cu)
twin_set_options(twin_soak)
find_package(Threads REQUIRED)
target_link_libraries(twin_soak PRIVATE twin::twin Threads::Threads)

add_test(NAME soak COMMAND twin_soak --steps 20000)
add_test(NAME soak_paged COMMAND twin_soak --steps 10000 --page-size 4096)
set_tests_properties(soak soak_paged PROPERTIES TIMEOUT 900 ENVIRONMENT TWIN_DEVICE=sim)
