// Uses each name of 0.1.0's twin.h. It writes files in its working directory.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twin/twin.h>

#define EXPECT(holds) expect(holds, __LINE__)
#define OK(call) EXPECT((call) == TWIN_OK)

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: this does not hold; last error: %s\n", __FILE__, line, twin_last_error());
  exit(1);
}

static const int64_t square[] = {2, 2};
static const int64_t four[] = {4};
static twin_place* sim;

static twin_array* matrix(double a, double b, double c, double d) {
  const double values[] = {a, b, c, d};
  twin_array* made = NULL;
  OK(twin_from(TWIN_FLOAT64, 2, square, TWIN_ROW_MAJOR, values, NULL, &made));
  return made;
}

/// Whether the array has these values, in row-major order. Destroys the handle.
#define HELD(array, ...) held(array, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

static int held(twin_array* array, const double* values, size_t bytes) {
  twin_array_properties info;
  double found[4];
  twin_raw to = {.data = found, .type = TWIN_FLOAT64};
  OK(twin_info(array, &info));
  EXPECT((size_t)(info.size * info.element_bytes) == bytes);
  to.rank = info.rank;
  memcpy(to.extents, info.extents, sizeof to.extents);
  OK(twin_copy_to_raw(array, &to, NULL));
  OK(twin_destroy(array));
  for (int64_t i = 0; i < info.size; ++i) {
    if (found[i] != values[i]) return 0;
  }
  return 1;
}

static void use_places(void) {
  twin_place *place = NULL, *stream = NULL;
  twin_place_properties info;
  int32_t count = -1;
  OK(twin_place_info(twin_host(), &info));
  EXPECT(info.kind == TWIN_HOST && strchr(twin_version(), '.') != NULL);
  OK(twin_device_named("cpu", &place));
  OK(twin_place_info(place, &info));
  EXPECT(info.kind == TWIN_CPU);
  OK(twin_device_named("sim:1", &sim));
  OK(twin_place_info(sim, &info));
  EXPECT(info.kind == TWIN_SIM && info.ordinal == 1 && !info.stream && !strcmp(info.name, "sim:1"));
  OK(twin_default_device(&place));
  OK(twin_stream_create(place, &stream));
  OK(twin_synchronize(stream));
  OK(twin_stream_destroy(stream));
  EXPECT(twin_synchronize(stream) == TWIN_INVALID_ARGUMENT);
  OK(twin_cuda_count(&count));
  const twin_result borrowed = twin_stream_borrow(NULL, &stream);
  EXPECT(borrowed == (count == 0 ? TWIN_DEVICE_ERROR : TWIN_OK));
  EXPECT(count == 0 || (twin_place_info(stream, &info) == TWIN_OK && info.kind == TWIN_CUDA));
}

static void use_types(void) {
  static const struct {
    twin_type code;
    const char* text;
  } types[] = {{TWIN_BOOL, "bool"},
               {TWIN_INT8, "int8"},
               {TWIN_INT16, "int16"},
               {TWIN_INT32, "int32"},
               {TWIN_INT64, "int64"},
               {TWIN_UINT8, "uint8"},
               {TWIN_UINT16, "uint16"},
               {TWIN_UINT32, "uint32"},
               {TWIN_UINT64, "uint64"},
               {TWIN_FLOAT32, "float32"},
               {TWIN_FLOAT64, "float64"},
               {TWIN_COMPLEX64, "complex64"},
               {TWIN_COMPLEX128, "complex128"},
               {TWIN_STRUCT + 12, "12-byte"}};
  const twin_layout layout = TWIN_COLUMN_MAJOR;
  const int64_t extents[TWIN_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 3};
  for (size_t i = 0; i < sizeof types / sizeof *types; ++i) {
    twin_array* a = NULL;
    twin_array_properties info;
    const char* text = NULL;
    OK(twin_create(types[i].code, TWIN_MAX_RANK, extents, layout, &a));
    OK(twin_info(a, &info));
    OK(twin_describe(a, &text));
    EXPECT(info.type == types[i].code && info.layout == layout && !info.read_only);
    EXPECT(info.extents[7] == 3 && strstr(text, types[i].text) != NULL);
    OK(twin_destroy(a));
  }
}

static void use_arrays(void) {
  twin_array *a = matrix(1, 2, 3, 4), *b = NULL;
  const twin_selector back[] = {{.kind = TWIN_INDEX, .begin = 1},
                                {.kind = TWIN_RANGE, .begin = 1, .end = -1, .step = -1}};
  const twin_selector whole[] = {{.kind = TWIN_ALL}, {.kind = TWIN_ALL}};
  const int64_t at[] = {0, 1};
  const char* text = NULL;
  double value = 9;
  EXPECT(twin_slice(a, 2, back, &b) == TWIN_OK && HELD(b, 4, 3));
  EXPECT(twin_slice(a, 2, whole, &b) == TWIN_OK && HELD(b, 1, 2, 3, 4));
  EXPECT(twin_row(a, 1, &b) == TWIN_OK && HELD(b, 3, 4));
  EXPECT(twin_column(a, 1, &b) == TWIN_OK && HELD(b, 2, 4));
  EXPECT(twin_transposed(a, &b) == TWIN_OK && HELD(b, 1, 3, 2, 4));
  EXPECT(twin_reshape(a, 1, four, &b) == TWIN_OK && HELD(b, 1, 2, 3, 4));
  EXPECT(twin_row(a, 2, &b) == TWIN_SHAPE_ERROR);
  OK(twin_set(a, 2, at, TWIN_FLOAT64, &value));
  EXPECT(twin_clone(a, &b) == TWIN_OK && HELD(b, 1, 9, 3, 4));
  OK(twin_share_const(a, &b));
  EXPECT(twin_fill(b, TWIN_FLOAT64, &value, NULL) == TWIN_ACCESS_ERROR && HELD(b, 1, 9, 3, 4));
  OK(twin_share(a, &b));
  OK(twin_set_label(b, "shared"));
  EXPECT(twin_label(a, &text) == TWIN_OK && strcmp(text, "shared") == 0);
  value = 0;
  EXPECT(twin_get(b, 2, at, TWIN_FLOAT64, &value) == TWIN_OK && value == 9);
  OK(twin_destroy(b));
  OK(twin_reserve(a, 4));
  EXPECT(twin_resize(a, 1) == TWIN_OK && HELD(a, 1, 9));
}

static void use_own_memory(void) {
  double memory[] = {1, 2, 3, 4}, other[] = {5, 6, 7, 8};
  const int64_t two[] = {2};
  twin_array* a = NULL;
  OK(twin_wrap(TWIN_FLOAT64, 2, square, TWIN_COLUMN_MAJOR, memory, twin_host(), &a));
  EXPECT(HELD(a, 1, 3, 2, 4));
  OK(twin_wrap_const(TWIN_FLOAT64, 1, two, TWIN_ROW_MAJOR, memory, twin_host(), &a));
  EXPECT(HELD(a, 1, 2));
  OK(twin_wrap_strided(TWIN_FLOAT64, 1, two, two, memory, twin_host(), &a));
  EXPECT(HELD(a, 1, 3));

  a = matrix(0, 0, 0, 0);
  OK(twin_attach(a, TWIN_FLOAT64, other, twin_host(), TWIN_CURRENT));
  OK(twin_detach(a, twin_host()));
  OK(twin_attach(a, TWIN_FLOAT64, memory, twin_host(), TWIN_STALE));
  OK(twin_detach(a, twin_host()));
  EXPECT(memory[3] == 8);

  double padded[8] = {0};
  const twin_raw dense = {.data = memory, .type = TWIN_FLOAT64, .rank = 2, .extents = {2, 2}};
  twin_raw pitched = {.data = padded,
                      .type = TWIN_FLOAT64,
                      .rank = 2,
                      .extents = {2, 2},
                      .layout = TWIN_COLUMN_MAJOR,
                      .row_bytes = 32,
                      .slice_bytes = 0};
  EXPECT(twin_copy_raw(&dense, &pitched, NULL) == TWIN_OK && padded[1] == 7 && padded[4] == 6);
  pitched.layout = TWIN_ROW_MAJOR;
  OK(twin_copy_from_raw(&pitched, a, NULL));
  twin_array* b = matrix(0, 0, 0, 0);
  EXPECT(twin_copy(a, b, sim) == TWIN_OK && HELD(b, 5, 7, 6, 8) && HELD(a, 5, 7, 6, 8));
}

static int32_t status_on_sim(const twin_array* a) {
  int32_t status = -1;
  OK(twin_status(a, sim, &status));
  return status;
}

static void use_scopes(void) {
  twin_array *a = matrix(1, 2, 3, 4), *part = NULL;
  twin_transfer_stats moved, total;
  twin_scope scope;
  EXPECT(status_on_sim(a) == TWIN_UNINITIALIZED);
  OK(twin_row(a, 0, &part));
  EXPECT(twin_prefetch(part, sim) == TWIN_OK && status_on_sim(a) == TWIN_PARTIAL);
  EXPECT(twin_force_copy_to(a, sim) == TWIN_OK && status_on_sim(a) == TWIN_SYNCHRONIZED);
  OK(twin_array_stats(a, &moved));
  EXPECT(moved.bytes_to_device == 48 && moved.bytes_to_host + moved.bytes_between_devices == 0);
  OK(twin_stats(&total));
  EXPECT(total.transfers >= moved.transfers && total.host_waits >= moved.host_waits);

  OK(twin_overwrite(part, TWIN_FLOAT64, twin_host(), &scope));
  memcpy(scope.data, (double[]){7, 8}, 16);
  OK(twin_restore(&scope));
  OK(twin_read_write(a, TWIN_FLOAT64, twin_host(), &scope));
  EXPECT(scope.rank == 2 && scope.size == 4 && scope.extents[1] == 2 && scope.id != 0);
  ((double*)scope.origin)[scope.strides[0]] += 2;
  EXPECT(twin_restore(&scope) == TWIN_OK && status_on_sim(a) == TWIN_UNSYNCHRONIZED);
  EXPECT(twin_read(a, TWIN_FLOAT64, sim, &scope) == TWIN_OK && scope.stream == NULL);
  EXPECT(twin_restore(&scope) == TWIN_OK && HELD(part, 7, 8));
  OK(twin_keep_address(a, sim, &part));
  EXPECT(twin_release(a, sim) == TWIN_ACCESS_ERROR && HELD(part, 7, 8, 5, 4));
  EXPECT(twin_release(a, sim) == TWIN_OK && HELD(a, 7, 8, 5, 4));

  const int64_t huge[] = {INT64_C(1) << 55};
  OK(twin_create(TWIN_INT8, 1, huge, TWIN_ROW_MAJOR, &a));
  EXPECT(twin_read(a, TWIN_INT8, twin_host(), &scope) == TWIN_OUT_OF_MEMORY);
  OK(twin_destroy(a));
}

static void use_maths(void) {
  twin_array *a = matrix(0, 2, 4, 0), *b = matrix(2, -4, 1, 2), *c = NULL;
  const double two = 2, one = 1;
  EXPECT(twin_sum(b, sim, &c) == TWIN_OK && HELD(c, 1));
  EXPECT(twin_norm(b, sim, &c) == TWIN_OK && HELD(c, 5));
  EXPECT(twin_min(b, sim, &c) == TWIN_OK && HELD(c, -4));
  EXPECT(twin_max(b, sim, &c) == TWIN_OK && HELD(c, 2));
  EXPECT(twin_dot(a, b, sim, &c) == TWIN_OK && HELD(c, 2, 4, 8, -16));
  EXPECT(twin_solve(a, b, sim, &c) == TWIN_OK && HELD(c, 0.25, 0.5, 1, -2));
  EXPECT(twin_inverse(a, sim, &c) == TWIN_OK && HELD(c, 0, 0.25, 0.5, 0));
  c = matrix(0, 0, 0, 0);
  EXPECT(twin_inverse(c, sim, &b) == TWIN_SINGULAR_MATRIX);
  OK(twin_dot_into(c, a, b, sim));
  OK(twin_gemm(TWIN_FLOAT64, &two, a, b, &one, c, sim));
  OK(twin_solve_into(c, a, c, sim));
  EXPECT(twin_axpy(TWIN_FLOAT64, &two, b, c, sim) == TWIN_OK && HELD(c, 10, -20, 5, 10));
  EXPECT(HELD(a, 0, 2, 4, 0) && HELD(b, 2, -4, 1, 2));
}

static void use_files_and_report(void) {
  twin_array *a = matrix(1, 2, 3, 4), *b = NULL;
  twin_array_properties info;
  const char* text = NULL;
  OK(twin_save("c.mtx", a));
  EXPECT(twin_inspect("c.mtx", &info) == TWIN_OK && info.type == TWIN_FLOAT64 && info.size == 4);
  EXPECT(twin_load("c.mtx", TWIN_FLOAT64, 2, TWIN_ROW_MAJOR, &b) == TWIN_OK && HELD(b, 1, 2, 3, 4));
  EXPECT(twin_inspect("absent.npy", &info) == TWIN_FORMAT_ERROR);

  OK(twin_reset_report());
  twin_set_source_line("named.c", 77);
  OK((twin_prefetch)(a, sim));
  EXPECT(twin_report(&text) == TWIN_OK && strstr(text, "named.c:77") != NULL);
  OK(twin_print_report());
  EXPECT(twin_save_report("c.json") == TWIN_OK && remove("c.json") == 0);
  OK(twin_destroy(a));
  EXPECT(TWIN_ERROR == 1);
}

int main(void) {
  use_places();
  use_types();
  use_arrays();
  use_own_memory();
  use_scopes();
  use_maths();
  use_files_and_report();
  return 0;
}
