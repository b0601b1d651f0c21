find_package(ZLIB REQUIRED)
target_link_libraries(twin_core PUBLIC ZLIB::ZLIB)
target_compile_definitions(twin_core PRIVATE ZLIB_CONST)

target_sources(twin_core PRIVATE
  draft_file.cpp
  entry_list.cpp
  input_file.cpp
  line_source.cpp
  load.cpp
  mtx_header.cpp
  mtx_lines.cpp
  mtx_read.cpp
  mtx_values.cpp
  mtx_write.cpp
  npy_dtype.cpp
  npy_header.cpp
  npy_map.cpp
  npy_read.cpp
  npy_write.cpp
  number_text.cpp
  numbers.cpp
  open_file.cpp
  output_file.cpp
  save.cpp
  sequence.cpp)
