target_sources(twin_core PRIVATE
  batch.cpp
  batched_lu.cpp
  least_squares.cpp
  qr.cpp
  spectral.cpp
  staging.cpp
  triangular.cpp
  cpu/lapack.cpp
  cpu/small.cpp)
if(twin_with_cuda)
  target_sources(twin_core PRIVATE cuda/small.cu cuda/triangles.cu cuda/vendor_jobs.cpp)
endif()
