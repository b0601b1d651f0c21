find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(twin_core PRIVATE nlohmann_json::nlohmann_json)

# The page is kept as HTML, and compiled in as one string.
file(READ page.html twin_page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(CONFIGURE OUTPUT page.inc CONTENT [[R"page(@twin_page@)page"]] @ONLY)
set_source_files_properties(json_report.cpp TARGET_DIRECTORY twin_core PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

target_sources(twin_core PRIVATE
  at_exit.cpp
  findings.cpp
  json_report.cpp
  launches.cpp links.cpp
  merging.cpp
  output.cpp
  packing.cpp
  report.cpp
  text_report.cpp)

if(twin_with_cuda)
  target_sources(twin_core PRIVATE cuda/nvtx.cpp)
endif()
