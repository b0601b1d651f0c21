#ifndef TWIN_TWIN_H
#define TWIN_TWIN_H
#include <stdint.h>
#include <twin/attributes.hpp>
#ifdef __cplusplus
extern "C" {
#endif
typedef int32_t twin_result;
enum {
  TWIN_OK = 0,
  TWIN_ERROR = 1,
  TWIN_SHAPE_ERROR = 2,
  TWIN_ACCESS_ERROR = 3,
  TWIN_OUT_OF_MEMORY = 4,
  TWIN_DEVICE_ERROR = 5,
  TWIN_FORMAT_ERROR = 6,
  TWIN_SINGULAR_MATRIX = 7,
  TWIN_INVALID_ARGUMENT = 8  ///< A null pointer, an unknown constant, or a handle that is not live.
};
TWIN_API const char* twin_last_error(void);
TWIN_API const char* twin_version(void);
TWIN_API void twin_set_source_line(const char* file, int32_t line);
typedef struct twin_place twin_place;
enum { TWIN_HOST = 0, TWIN_CPU = 1, TWIN_CUDA = 2, TWIN_SIM = 3 };
typedef struct twin_place_properties {
  int32_t kind;     ///< TWIN_HOST, TWIN_CPU, TWIN_CUDA or TWIN_SIM.
  int32_t ordinal;  ///< The device's number.
  void* stream;     ///< The cudaStream_t, on CUDA.
  char name[48];    ///< "host", "cuda:0" or "cuda:0 stream 3".
} twin_place_properties;
TWIN_API twin_place* twin_host(void);
TWIN_API twin_result twin_default_device(twin_place** device);
TWIN_API twin_result twin_device_named(const char* name, twin_place** device);
TWIN_API twin_result twin_cuda_count(int32_t* count);
TWIN_API twin_result twin_stream_create(const twin_place* device, twin_place** stream);
TWIN_API twin_result twin_stream_borrow(void* native, twin_place** stream);
TWIN_API twin_result twin_stream_destroy(twin_place* stream);
TWIN_API twin_result twin_synchronize(const twin_place* place);
TWIN_API twin_result twin_place_info(const twin_place* place, twin_place_properties* info);
typedef struct twin_array twin_array;
typedef int32_t twin_type;
enum {
  TWIN_BOOL = 1,
  TWIN_INT8 = 2,
  TWIN_INT16 = 3,
  TWIN_INT32 = 4,
  TWIN_INT64 = 5,
  TWIN_UINT8 = 6,
  TWIN_UINT16 = 7,
  TWIN_UINT32 = 8,
  TWIN_UINT64 = 9,
  TWIN_FLOAT32 = 10,
  TWIN_FLOAT64 = 11,
  TWIN_COMPLEX64 = 12,
  TWIN_COMPLEX128 = 13,
  TWIN_STRUCT = 65536  ///< `TWIN_STRUCT + n` is any other element of n bytes, up to 2^30.
};
typedef int32_t twin_layout;
enum { TWIN_ROW_MAJOR = 0, TWIN_COLUMN_MAJOR = 1 };
enum { TWIN_MAX_RANK = 8 };
typedef struct twin_array_properties {
  twin_type type;
  int32_t rank;
  twin_layout layout;
  int32_t read_only;
  int64_t element_bytes;
  int64_t size;  ///< The number of elements.
  int64_t extents[TWIN_MAX_RANK];
} twin_array_properties;
TWIN_API twin_result twin_create(twin_type type, int32_t rank, const int64_t* extents,
                                 twin_layout layout, twin_array** array);
TWIN_API twin_result twin_from(twin_type type, int32_t rank, const int64_t* extents,
                               twin_layout layout, const void* values, const twin_place* place,
                               twin_array** array);
TWIN_API twin_result twin_wrap(twin_type type, int32_t rank, const int64_t* extents,
                               twin_layout layout, void* data, const twin_place* place,
                               twin_array** array);
TWIN_API twin_result twin_wrap_const(twin_type type, int32_t rank, const int64_t* extents,
                                     twin_layout layout, const void* data, const twin_place* place,
                                     twin_array** array);
TWIN_API twin_result twin_wrap_strided(twin_type type, int32_t rank, const int64_t* extents,
                                       const int64_t* strides, void* data, const twin_place* place,
                                       twin_array** array);
TWIN_API twin_result twin_share(const twin_array* array, twin_array** other);
TWIN_API twin_result twin_share_const(const twin_array* array, twin_array** other);
TWIN_API twin_result twin_clone(const twin_array* array, twin_array** clone);
TWIN_API twin_result twin_destroy(twin_array* array);
TWIN_API twin_result twin_info(const twin_array* array, twin_array_properties* info);
TWIN_API twin_result twin_set_label(twin_array* array, const char* text);
TWIN_API twin_result twin_label(const twin_array* array, const char** text);
TWIN_API twin_result twin_describe(const twin_array* array, const char** text);
TWIN_API twin_result twin_resize(twin_array* array, int64_t extent);
TWIN_API twin_result twin_reserve(twin_array* array, int64_t extent);
enum { TWIN_ALL = 0, TWIN_RANGE = 1, TWIN_INDEX = 2 };
typedef struct twin_selector {
  int32_t kind;  ///< TWIN_ALL, TWIN_RANGE or TWIN_INDEX.
  int64_t begin;
  int64_t end;
  int64_t step;
} twin_selector;
TWIN_API twin_result twin_slice(const twin_array* array, int32_t rank,
                                const twin_selector* selectors, twin_array** view);
TWIN_API twin_result twin_row(const twin_array* matrix, int64_t i, twin_array** view);
TWIN_API twin_result twin_column(const twin_array* matrix, int64_t j, twin_array** view);
TWIN_API twin_result twin_transposed(const twin_array* array, twin_array** view);
TWIN_API twin_result twin_reshape(const twin_array* array, int32_t rank, const int64_t* extents,
                                  twin_array** view);
typedef struct twin_scope {
  void* data;    ///< The elements, if they are dense in the array's layout. Otherwise null.
  void* origin;  ///< Element (i, j, ...) is `i * strides[0] + j * strides[1] + ...` from here.
  void* stream;  ///< On CUDA, the cudaStream_t to enqueue the work on, before twin_restore.
  int64_t size;
  int64_t extents[TWIN_MAX_RANK];
  int64_t strides[TWIN_MAX_RANK];
  int32_t rank;
  int64_t id;  ///< The library's.
} twin_scope;
TWIN_API twin_result twin_read(const twin_array* array, twin_type type, const twin_place* place,
                               twin_scope* scope);
TWIN_API twin_result twin_read_write(twin_array* array, twin_type type, const twin_place* place,
                                     twin_scope* scope);
TWIN_API twin_result twin_overwrite(twin_array* array, twin_type type, const twin_place* place,
                                    twin_scope* scope);
TWIN_API twin_result twin_restore(twin_scope* scope);
TWIN_API twin_result twin_get(const twin_array* array, int32_t rank, const int64_t* at,
                              twin_type type, void* value);
TWIN_API twin_result twin_set(twin_array* array, int32_t rank, const int64_t* at, twin_type type,
                              const void* value);
TWIN_API twin_result twin_fill(twin_array* array, twin_type type, const void* value,
                               const twin_place* place);
enum { TWIN_UNINITIALIZED = 0, TWIN_UNSYNCHRONIZED = 1, TWIN_PARTIAL = 2, TWIN_SYNCHRONIZED = 3 };
TWIN_API twin_result twin_status(const twin_array* array, const twin_place* place, int32_t* status);
TWIN_API twin_result twin_prefetch(const twin_array* array, const twin_place* place);
TWIN_API twin_result twin_force_copy_to(const twin_array* array, const twin_place* place);
TWIN_API twin_result twin_release(const twin_array* array, const twin_place* place);
TWIN_API twin_result twin_keep_address(const twin_array* array, const twin_place* place,
                                       twin_array** keeper);
enum { TWIN_CURRENT = 0, TWIN_STALE = 1 };
TWIN_API twin_result twin_attach(twin_array* array, twin_type type, void* data,
                                 const twin_place* place, int32_t contents);
TWIN_API twin_result twin_detach(const twin_array* array, const twin_place* place);
typedef struct twin_transfer_stats {
  int64_t bytes_to_device;
  int64_t bytes_to_host;
  int64_t bytes_between_devices;
  int64_t transfers;
  int64_t host_waits;
} twin_transfer_stats;
TWIN_API twin_result twin_stats(twin_transfer_stats* stats);
TWIN_API twin_result twin_array_stats(const twin_array* array, twin_transfer_stats* stats);
typedef struct twin_raw {
  void* data;
  twin_type type;
  int32_t rank;
  int64_t extents[TWIN_MAX_RANK];
  twin_layout layout;
  int64_t row_bytes;    ///< The pitch between rows, or columns if column-major.
  int64_t slice_bytes;  ///< The pitch between 2D slices.
} twin_raw;
TWIN_API twin_result twin_copy(const twin_array* from, twin_array* to, const twin_place* place);
TWIN_API twin_result twin_copy_from_raw(const twin_raw* from, twin_array* to,
                                        const twin_place* place);
TWIN_API twin_result twin_copy_to_raw(const twin_array* from, const twin_raw* to,
                                      const twin_place* place);
TWIN_API twin_result twin_copy_raw(const twin_raw* from, const twin_raw* to,
                                   const twin_place* place);
TWIN_API twin_result twin_dot(const twin_array* a, const twin_array* b, const twin_place* place,
                              twin_array** product);
TWIN_API twin_result twin_dot_into(twin_array* out, const twin_array* a, const twin_array* b,
                                   const twin_place* place);
TWIN_API twin_result twin_gemm(twin_type type, const void* alpha, const twin_array* a,
                               const twin_array* b, const void* beta, twin_array* c,
                               const twin_place* place);
TWIN_API twin_result twin_axpy(twin_type type, const void* alpha, const twin_array* x,
                               twin_array* y, const twin_place* place);
TWIN_API twin_result twin_solve(const twin_array* a, const twin_array* b, const twin_place* place,
                                twin_array** x);
TWIN_API twin_result twin_solve_into(twin_array* out, const twin_array* a, const twin_array* b,
                                     const twin_place* place);
TWIN_API twin_result twin_inverse(const twin_array* a, const twin_place* place,
                                  twin_array** inverse);
TWIN_API twin_result twin_sum(const twin_array* a, const twin_place* place, twin_array** sum);
TWIN_API twin_result twin_norm(const twin_array* a, const twin_place* place, twin_array** norm);
TWIN_API twin_result twin_min(const twin_array* a, const twin_place* place, twin_array** min);
TWIN_API twin_result twin_max(const twin_array* a, const twin_place* place, twin_array** max);
TWIN_API twin_result twin_inspect(const char* path, twin_array_properties* info);
TWIN_API twin_result twin_load(const char* path, twin_type type, int32_t rank, twin_layout layout,
                               twin_array** array);
TWIN_API twin_result twin_save(const char* path, const twin_array* array);
TWIN_API twin_result twin_print_report(void);
TWIN_API twin_result twin_report(const char** text);
TWIN_API twin_result twin_save_report(const char* path);
TWIN_API twin_result twin_reset_report(void);
#ifdef __cplusplus
}
#endif
#ifndef TWIN_NO_SOURCE_LINES
#include <twin/detail/source_lines.h>
#endif
#endif
