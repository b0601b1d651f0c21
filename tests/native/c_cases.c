// The C interface, used properly.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static double element(const twin_array* array, int32_t rank, int64_t i, int64_t j) {
  const int64_t at[] = {i, j};
  double value = -1;
  OK(twin_get(array, rank, at, TWIN_FLOAT64, &value));
  return value;
}

static int32_t status(const twin_array* array, const twin_place* place) {
  int32_t value = -1;
  OK(twin_status(array, place, &value));
  return value;
}

/// A matrix on the host whose values are 0, 1, 2, ... in the order of `layout`.
static twin_array* counting(int64_t rows, int64_t columns, twin_layout layout) {
  twin_array* array = NULL;
  twin_scope scope;
  OK(twin_create(TWIN_FLOAT64, 2, (int64_t[]){rows, columns}, layout, &array));
  OK(twin_overwrite(array, TWIN_FLOAT64, twin_host(), &scope));
  for (int64_t k = 0; k < scope.size; ++k) ((double*)scope.data)[k] = (double)k;
  OK(twin_restore(&scope));
  return array;
}

void c_moves_only_what_is_stale(twin_place* gpu) {
  twin_array* a = counting(10, 100, TWIN_ROW_MAJOR);
  twin_transfer_stats stats;
  twin_scope scope;
  OK(twin_read_write(a, TWIN_FLOAT64, gpu, &scope));
  late_add(gpu, scope.data, scope.size, 1);
  OK(twin_restore(&scope));
  CHECK(scope.data == NULL && scope.origin == NULL);
  CHECK(status(a, twin_host()) == (bytes_moved(1) ? TWIN_UNSYNCHRONIZED : TWIN_SYNCHRONIZED));

  for (int pass = 0; pass < 2; ++pass) {
    double sum = 0;
    OK(twin_read(a, TWIN_FLOAT64, twin_host(), &scope));
    for (int64_t k = 0; k < scope.size; ++k) sum += ((const double*)scope.data)[k];
    OK(twin_restore(&scope));
    CHECK(sum == 500500);
  }
  OK(twin_set(a, 2, (int64_t[]){3, 7}, TWIN_FLOAT64, &(double){-5}));
  OK(twin_read_write(a, TWIN_FLOAT64, NULL, &scope));
  late_add(gpu, scope.data, scope.size, 1);
  OK(twin_restore(&scope));
  OK(twin_array_stats(a, &stats));
  CHECK(stats.bytes_to_device == bytes_moved(8008) && stats.bytes_to_host == bytes_moved(8000));
  CHECK(element(a, 2, 3, 7) == -4 && element(a, 2, 9, 99) == 1001);
  OK(twin_destroy(a));
}

static void add_at(const twin_place* place, twin_array* array, double amount) {
  twin_scope scope;
  OK(twin_read_write(array, TWIN_FLOAT64, place, &scope));
  late_add(place, scope.data, scope.size, amount);
  OK(twin_restore(&scope));
}

void c_exchanges_elements(twin_place* gpu) {
  twin_array* a = counting(10, 100, TWIN_ROW_MAJOR);
  double old = 0;
  double both = 9;
  add_at(gpu, a, 1);
  OK(twin_exchange(a, 2, (int64_t[]){3, 7}, TWIN_FLOAT64, &(double){-5}, &old));
  OK(twin_exchange(a, 2, (int64_t[]){9, 0}, TWIN_FLOAT64, &both, &both));
  CHECK(old == 308 && both == 901);
  add_at(gpu, a, 1);
  CHECK(element(a, 2, 3, 7) == -4 && element(a, 2, 9, 0) == 10 && element(a, 2, 3, 8) == 310);
  OK(twin_destroy(a));
}

void c_pins_when_asked(twin_place* gpu) {
  const int64_t count = 1 << 20;
  double* values = calloc(count, sizeof *values);
  twin_array* a = NULL;
  int32_t pinned = -1;
  OK(twin_wrap(TWIN_FLOAT64, 1, &count, TWIN_ROW_MAJOR, values, twin_host(), &a));
  const int64_t before = bytes_pinned();
  OK(twin_pin(a, gpu, &pinned));
  CHECK(pinned == bytes_moved(1) && bytes_pinned() - before >= bytes_moved(8 * count));
  OK(twin_pin(a, NULL, NULL));
  add_at(gpu, a, 2);
  OK(twin_destroy(a));
  CHECK(values[0] == 2 && values[count - 1] == 2);
  free(values);
}

void c_copies_out_only_a_view(twin_place* gpu) {
  twin_array* a = counting(100, 100, TWIN_ROW_MAJOR);
  twin_array* view = NULL;
  twin_transfer_stats before;
  twin_transfer_stats after;
  double values[10][10];
  const twin_raw out = {.data = values, .type = TWIN_FLOAT64, .rank = 2, .extents = {10, 10}};
  add_at(gpu, a, 1);
  OK(twin_set(a, 2, (int64_t[]){10, 20}, TWIN_FLOAT64, &(double){-5}));
  OK(twin_slice(a, 2, (twin_selector[2]){{TWIN_RANGE, 0, 100, 10}, {TWIN_RANGE, 0, 100, 10}},
                &view));
  OK(twin_array_stats(a, &before));
  OK(twin_copy_to_raw(view, &out, NULL));
  OK(twin_array_stats(a, &after));
  CHECK(after.bytes_to_host - before.bytes_to_host <= bytes_moved(sizeof values));
  CHECK(values[0][0] == 1 && values[1][2] == -5 && values[9][9] == 9091);
  OK(twin_destroy(view));
  OK(twin_destroy(a));
}

void c_orders_streams(twin_place* gpu) {
  twin_array* a = counting(64, 64, TWIN_ROW_MAJOR);
  twin_place* streams[2];
  twin_place* device = NULL;
  twin_place_properties info;
  twin_scope scope;
  for (int s = 0; s < 2; ++s) {
    OK(twin_stream_create(gpu, &streams[s]));
    OK(twin_place_info(streams[s], &info));
    OK(twin_read_write(a, TWIN_FLOAT64, streams[s], &scope));
    CHECK(scope.stream == info.stream && (info.stream != NULL) == (info.kind == TWIN_CUDA));
    late_add(streams[s], scope.data, scope.size, 10);
    OK(twin_restore(&scope));
  }
  if (info.kind == TWIN_CUDA) {
    twin_place* borrowed = NULL;
    OK(twin_stream_borrow(info.stream, &borrowed));
    OK(twin_read(a, TWIN_FLOAT64, borrowed, &scope));
    CHECK(scope.stream == info.stream);
    OK(twin_restore(&scope));
    OK(twin_stream_destroy(borrowed));
  }
  OK(twin_stream_destroy(streams[0]));
  CHECK(element(a, 2, 63, 63) == 4115);
  OK(twin_synchronize(streams[1]));
  OK(twin_stream_destroy(streams[1]));
  OK(twin_destroy(a));

  // A device has one handle, which outlives twin_stream_destroy.
  OK(twin_stream_destroy(gpu));
  OK(twin_place_info(gpu, &info));
  OK(twin_device_named(info.name, &device));
  CHECK(device == gpu);
  OK(twin_place_info(twin_host(), &info));
  CHECK(info.kind == TWIN_HOST && strcmp(info.name, "host") == 0);
}

void c_slices(twin_place* gpu) {
  twin_array* a = counting(4, 6, TWIN_ROW_MAJOR);
  twin_array* part = NULL;
  twin_array* column = NULL;
  twin_array* turned = NULL;
  twin_array* flat = NULL;
  const twin_selector backwards[] = {{TWIN_RANGE, 3, -1, -2}, {TWIN_RANGE, 1, 6, 2}};
  twin_scope scope;
  OK(twin_prefetch(a, gpu));
  OK(twin_slice(a, 2, backwards, &part));
  OK(twin_column(a, 4, &column));
  OK(twin_transposed(a, &turned));
  OK(twin_reshape(a, 1, (int64_t[]){24}, &flat));
  OK(twin_destroy(a));

  OK(twin_read(part, TWIN_FLOAT64, twin_host(), &scope));
  CHECK(scope.data == NULL && scope.rank == 2 && scope.extents[0] == 2 && scope.extents[1] == 3);
  for (int64_t i = 0; i < 2; ++i) {
    for (int64_t j = 0; j < 3; ++j) {
      const double seen = ((double*)scope.origin)[i * scope.strides[0] + j * scope.strides[1]];
      CHECK(seen == (double)(6 * (3 - 2 * i) + 1 + 2 * j));
    }
  }
  OK(twin_restore(&scope));
  OK(twin_fill(column, TWIN_FLOAT64, &(double){99}, gpu));
  CHECK(status(flat, twin_host()) == (bytes_moved(1) ? TWIN_PARTIAL : TWIN_SYNCHRONIZED));
  CHECK(element(turned, 2, 4, 2) == 99 && element(flat, 1, 17, 0) == 17);
  OK(twin_destroy(part));
  OK(twin_destroy(column));
  OK(twin_destroy(turned));
  OK(twin_destroy(flat));
}

void c_wraps_and_attaches(twin_place* gpu) {
  double mine[6] = {1, 2, 3, 4, 5, 6};
  double other[3] = {7, 8, 9};
  twin_array* a = NULL;
  twin_array* again = NULL;
  twin_scope scope;
  OK(twin_wrap(TWIN_FLOAT64, 1, (int64_t[]){3}, TWIN_ROW_MAJOR, mine, twin_host(), &a));
  FAILS(twin_wrap(TWIN_FLOAT64, 1, (int64_t[]){3}, TWIN_ROW_MAJOR, mine, twin_host(), &again),
        TWIN_ACCESS_ERROR, "already part of an array");
  OK(twin_read_write(a, TWIN_FLOAT64, gpu, &scope));
  late_add(gpu, scope.data, 3, 10);
  OK(twin_restore(&scope));
  OK(twin_detach(a, twin_host()));
  CHECK(mine[2] == 13 && mine[3] == 4);
  OK(twin_attach(a, TWIN_FLOAT64, other, twin_host(), TWIN_STALE));
  OK(twin_detach(a, twin_host()));
  CHECK(other[0] == 11);
  other[0] = 70;
  OK(twin_attach(a, TWIN_FLOAT64, other, twin_host(), TWIN_CURRENT));
  CHECK(element(a, 1, 0, 0) == 70);
  OK(twin_destroy(a));

  OK(twin_wrap_strided(TWIN_FLOAT64, 1, (int64_t[]){3}, (int64_t[]){2}, mine, twin_host(), &a));
  OK(twin_fill(a, TWIN_FLOAT64, &(double){0}, gpu));
  OK(twin_destroy(a));
  CHECK(mine[0] == 0 && mine[1] == 12 && mine[4] == 0 && mine[5] == 6);
}

void c_copies(twin_place* gpu) {
  double padded[2][4] = {{1, 2, 3, -1}, {4, 5, 6, -1}};
  double by_columns[6] = {0};
  const twin_raw pitched = {.data = padded,
                            .type = TWIN_FLOAT64,
                            .rank = 2,
                            .extents = {2, 3},
                            .row_bytes = sizeof padded[0]};
  twin_raw dense = {by_columns, TWIN_FLOAT64, 2, {2, 3}, TWIN_COLUMN_MAJOR, 0, 0};
  twin_array* a = NULL;
  twin_array* b = NULL;
  twin_scope scope;
  OK(twin_create(TWIN_FLOAT64, 2, pitched.extents, TWIN_ROW_MAJOR, &a));
  OK(twin_copy_from_raw(&pitched, a, gpu));
  OK(twin_copy_to_raw(a, &dense, NULL));
  CHECK(by_columns[1] == 4 && by_columns[4] == 3);

  OK(twin_from(TWIN_FLOAT64, 2, dense.extents, TWIN_COLUMN_MAJOR, by_columns, gpu, &b));
  CHECK(status(b, gpu) == TWIN_SYNCHRONIZED);
  CHECK(status(b, twin_host()) == (bytes_moved(1) ? TWIN_UNINITIALIZED : TWIN_SYNCHRONIZED));
  OK(twin_read_write(b, TWIN_FLOAT64, gpu, &scope));
  late_add(gpu, scope.data, 6, 10);
  dense.data = scope.data;
  OK(twin_copy_raw(&dense, &pitched, NULL));
  OK(twin_restore(&scope));
  CHECK(padded[0][1] == 12 && padded[0][3] == -1 && padded[1][2] == 16);
  OK(twin_copy(b, a, NULL));
  CHECK(element(a, 2, 1, 0) == 14);
  OK(twin_destroy(a));
  OK(twin_destroy(b));

  OK(twin_from(TWIN_FLOAT64, 2, dense.extents, TWIN_COLUMN_MAJOR, by_columns, NULL, &b));
  CHECK(status(b, twin_host()) == TWIN_SYNCHRONIZED);
  CHECK(status(b, gpu) == (bytes_moved(1) ? TWIN_UNINITIALIZED : TWIN_SYNCHRONIZED));
  OK(twin_destroy(b));

  struct point {
    float x, y, z;
  } points[2] = {{1, 2, 3}, {4, 5, 6}}, second = {0, 0, 0};
  const twin_type point_type = TWIN_STRUCT + sizeof second;
  OK(twin_from(point_type, 1, (int64_t[]){2}, TWIN_ROW_MAJOR, points, gpu, &a));
  OK(twin_get(a, 1, (int64_t[]){1}, point_type, &second));
  CHECK(second.x == 4 && second.z == 6);
  OK(twin_destroy(a));
}

/// The value of a scalar, which it destroys.
static double taken(twin_array* scalar) {
  const double value = element(scalar, 0, 0, 0);
  OK(twin_destroy(scalar));
  return value;
}

void c_does_maths(twin_place* gpu) {
  // Every step of the elimination is exact.
  const double values[] = {4, 2, 2, 3};
  twin_array* a = NULL;
  twin_array* b = counting(2, 3, TWIN_ROW_MAJOR);
  twin_array* c = NULL;
  twin_array* x = NULL;
  twin_array* r = NULL;
  twin_array_properties info;
  OK(twin_from(TWIN_FLOAT64, 2, (int64_t[]){2, 2}, TWIN_COLUMN_MAJOR, values, gpu, &a));
  OK(twin_dot(a, b, gpu, &c));
  OK(twin_info(c, &info));
  CHECK(info.layout == TWIN_COLUMN_MAJOR && info.extents[1] == 3 && info.size == 6);
  CHECK(element(c, 2, 0, 2) == 18 && element(c, 2, 1, 0) == 9);
  OK(twin_solve(a, c, gpu, &x));
  CHECK(element(x, 2, 0, 2) == 2 && element(x, 2, 1, 0) == 3);

  OK(twin_gemm(TWIN_FLOAT64, &(double){2}, a, b, &(double){1}, c, gpu));
  OK(twin_solve_into(x, a, c, gpu));
  OK(twin_axpy(TWIN_FLOAT64, &(double){-1}, b, x, gpu));
  OK(twin_sum(x, gpu, &r));
  CHECK(taken(r) == 30);
  OK(twin_max(x, gpu, &r));
  CHECK(taken(r) == 10);
  OK(twin_min(a, gpu, &r));
  CHECK(taken(r) == 2);
  OK(twin_norm(b, gpu, &r));
  const double norm = taken(r);
  CHECK(norm * norm > 54.999 && norm * norm < 55.001);

  OK(twin_inverse(a, gpu, &r));
  OK(twin_dot_into(r, r, a, gpu));
  CHECK(element(r, 2, 0, 0) == 1 && element(r, 2, 0, 1) == 0);
  OK(twin_fill(a, TWIN_FLOAT64, &(double){1}, NULL));
  FAILS(twin_solve_into(x, a, b, gpu), TWIN_SINGULAR_MATRIX, "twin_solve_into");
  FAILS(twin_dot(b, b, gpu, &x), TWIN_SHAPE_ERROR, "2 x 3");
  CHECK(element(x, 2, 1, 2) == 10);
  twin_array* const all[] = {a, b, c, x, r};
  for (int i = 0; i < 5; ++i) OK(twin_destroy(all[i]));
}

void c_resizes_and_releases(twin_place* gpu) {
  twin_array* a = counting(2, 5, TWIN_ROW_MAJOR);
  twin_array* clone = NULL;
  twin_array* keeper = NULL;
  twin_transfer_stats before;
  twin_transfer_stats after;
  OK(twin_clone(a, &clone));
  OK(twin_force_copy_to(a, gpu));
  OK(twin_stats(&before));
  OK(twin_force_copy_to(a, twin_host()));
  OK(twin_stats(&after));
  CHECK(after.bytes_to_host - before.bytes_to_host == bytes_moved(80));

  OK(twin_keep_address(a, gpu, &keeper));
  FAILS(twin_resize(a, 300), TWIN_ACCESS_ERROR, "address");
  OK(twin_destroy(keeper));
  OK(twin_reserve(a, 8));
  OK(twin_resize(a, 3));
  OK(twin_fill(clone, TWIN_FLOAT64, &(double){7}, gpu));
  OK(twin_release(clone, gpu));
  CHECK(status(clone, gpu) == (bytes_moved(1) ? TWIN_UNINITIALIZED : TWIN_SYNCHRONIZED));
  CHECK(element(a, 2, 1, 4) == 9 && element(a, 2, 2, 4) == 0 && element(clone, 2, 1, 4) == 7);
  OK(twin_destroy(a));
  OK(twin_destroy(clone));
}

void c_saves_and_loads(const char* path) {
  twin_array* a = counting(2, 3, TWIN_ROW_MAJOR);
  twin_array* loaded = NULL;
  twin_array_properties info;
  const char* text = "";
  int32_t value = 0;
  OK(twin_save(path, a));
  OK(twin_inspect(path, &info));
  CHECK(info.type == TWIN_FLOAT64 && info.rank == 2 && info.extents[1] == 3);
  FAILS(twin_load(path, TWIN_INT32, 3, TWIN_ROW_MAJOR, &loaded), TWIN_FORMAT_ERROR, "rank 3");
  OK(twin_load(path, TWIN_INT32, 2, TWIN_COLUMN_MAJOR, &loaded));
  OK(twin_get(loaded, 2, (int64_t[]){1, 0}, TWIN_INT32, &value));
  CHECK(value == 3);
  OK(twin_set_label(loaded, "{mass} %s"));
  OK(twin_label(loaded, &text));
  CHECK(strcmp(text, "{mass} %s") == 0);
  OK(twin_describe(loaded, &text));
  CHECK(strstr(text, "int32, 2 x 3, column-major") != NULL);
  FAILS(twin_flush(loaded), TWIN_ACCESS_ERROR, "not mapped");
  OK(twin_destroy(a));
  OK(twin_destroy(loaded));

  char npy[4096];
  snprintf(npy, sizeof npy, "%s.npy", path);
  OK(twin_create_npy(npy, TWIN_INT32, 1, (int64_t[]){4}, TWIN_ROW_MAJOR, &loaded));
  OK(twin_destroy(loaded));
  OK(twin_map_npy(npy, TWIN_INT32, 1, &loaded));
  OK(twin_set(loaded, 1, (int64_t[]){2}, TWIN_INT32, &(int32_t){7}));
  OK(twin_flush(loaded));
  OK(twin_destroy(loaded));
  FAILS(twin_map_npy_const(npy, TWIN_INT64, 1, &loaded), TWIN_FORMAT_ERROR, "holds int32");
  OK(twin_map_npy_const(npy, TWIN_INT32, 1, &loaded));
  OK(twin_get(loaded, 1, (int64_t[]){2}, TWIN_INT32, &value));
  CHECK(value == 7);
  FAILS(twin_set(loaded, 1, (int64_t[]){2}, TWIN_INT32, &value), TWIN_ACCESS_ERROR, "read-only");
  OK(twin_destroy(loaded));
  CHECK(remove(npy) == 0);
}

void c_doubles_a_row(twin_array* matrix, int64_t row) {
  twin_array* view = NULL;
  twin_scope scope;
  OK(twin_row(matrix, row, &view));
  OK(twin_read_write(view, TWIN_FLOAT64, twin_host(), &scope));
  for (int64_t j = 0; j < scope.size; ++j) ((double*)scope.origin)[j * scope.strides[0]] *= 2;
  OK(twin_restore(&scope));
  OK(twin_destroy(view));
}
