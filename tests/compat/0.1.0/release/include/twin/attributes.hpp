#pragma once
#define TWIN_API __attribute__((visibility("default")))
#ifdef __CUDACC__
#define TWIN_KERNEL __host__ __device__
#else
#define TWIN_KERNEL
#endif
