find_package(nlohmann_json 3.9 REQUIRED)

twin_add_test(command_tests command_test.cpp)
target_link_libraries(command_tests PRIVATE twin::twin nlohmann_json::nlohmann_json)
target_compile_definitions(command_tests PRIVATE TWIN_COMMAND="$<TARGET_FILE_NAME:twin_command>")
# The work is in the command, and optimising this only slows the build.
target_compile_options(command_tests PRIVATE -O0)
add_dependencies(command_tests twin_command)
if(TWIN_SANITIZE)
  target_compile_definitions(command_tests PRIVATE TWIN_SANITIZED)
endif()
