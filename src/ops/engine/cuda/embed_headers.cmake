# cmake -DROOT=folder -DHEADERS=a,b -DOUTPUT=file -P embed_headers.cmake
# Writes the C++ file that holds the text of the headers, which NVRTC includes at run time.
string(REPLACE "," ";" headers ${HEADERS})
set(entries "")
foreach(name IN LISTS headers)
  file(READ ${ROOT}/${name} text)
  string(APPEND entries "    {\"${name}\", R\"twin_header(${text})twin_header\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"ops/engine/cuda/compiler.hpp\"

std::span<const twin::detail::cuda::embedded_header> twin::detail::cuda::embedded_headers() noexcept {
  static constexpr embedded_header all[] = {
${entries}  };
  return all;
}
")
