// The C interface, used wrongly.

#include <stdio.h>
#include <string.h>

#include "harness.h"

static const int64_t two_by_two[] = {2, 2};
static const int64_t corner[] = {0, 0};

static twin_array* sevens(void) {
  const double values[] = {7, 7, 7, 7};
  twin_array* array = NULL;
  OK(twin_from(TWIN_FLOAT64, 2, two_by_two, TWIN_ROW_MAJOR, values, twin_host(), &array));
  return array;
}

static void check_sevens_and_destroy(twin_array* array) {
  double value = 0;
  OK(twin_get(array, 2, corner, TWIN_FLOAT64, &value));
  CHECK(value == 7);
  OK(twin_destroy(array));
}

#define INVALID(call, words) FAILS(call, TWIN_INVALID_ARGUMENT, words)
#define MISSHAPEN(call, words) FAILS(call, TWIN_SHAPE_ERROR, words)

void c_refuses_bad_arguments(void) {
  twin_array* a = sevens();
  twin_array* made = NULL;
  twin_place* place = NULL;
  twin_scope scope;
  double value = 0;
  const twin_type bad_types[] = {0, -1, 16, TWIN_STRUCT, INT32_MAX, INT32_MIN};
  for (int i = 0; i < 6; ++i) {
    INVALID(twin_create(bad_types[i], 2, two_by_two, TWIN_ROW_MAJOR, &made), "not a twin_type");
  }
  INVALID(twin_create(TWIN_INT8, 2, two_by_two, 2, &made), "the layout is 2");
  MISSHAPEN(twin_create(TWIN_INT8, -1, two_by_two, TWIN_ROW_MAJOR, &made), "it is -1");
  MISSHAPEN(twin_create(TWIN_INT8, 9, two_by_two, TWIN_ROW_MAJOR, &made), "it is 9");
  MISSHAPEN(twin_create(TWIN_INT8, 1, (int64_t[]){-2}, TWIN_ROW_MAJOR, &made), "negative");
  MISSHAPEN(twin_create(TWIN_INT64, 1, (int64_t[]){INT64_MAX}, TWIN_ROW_MAJOR, &made), "overflow");
  MISSHAPEN(twin_get(a, 1, corner, TWIN_FLOAT64, &value), "has rank 2, not 1");
  MISSHAPEN(twin_get(a, 2, two_by_two, TWIN_FLOAT64, &value), "2");
  MISSHAPEN(twin_set(a, 2, corner, TWIN_INT64, &value), "holds float64, not int64");
  MISSHAPEN(twin_exchange(a, 2, two_by_two, TWIN_FLOAT64, &value, &value), "2");
  MISSHAPEN(twin_exchange(a, 2, corner, TWIN_INT64, &value, &value), "holds float64, not int64");
  MISSHAPEN(twin_overwrite(a, TWIN_FLOAT32, NULL, &scope), "holds float64, not float32");
  MISSHAPEN(twin_fill(a, TWIN_STRUCT + 8, &value, NULL), "not 8-byte element");
  MISSHAPEN(twin_row(a, 2, &made), "index 2");
  MISSHAPEN(twin_reshape(a, 1, two_by_two, &made), "4 elements");
  MISSHAPEN(twin_slice(a, 2, (twin_selector[2]){{TWIN_RANGE, 0, 1, 0}}, &made), "step 0");
  INVALID(twin_slice(a, 2, (twin_selector[2]){{.kind = 3}}, &made), "kind is 3");
  INVALID(twin_attach(a, TWIN_FLOAT64, &value, twin_host(), 2), "`contents` is 2");
  MISSHAPEN(twin_copy_from_raw(&(twin_raw){.data = &value, .type = TWIN_FLOAT64}, a, NULL),
            "shapes differ");
  MISSHAPEN(twin_copy_to_raw(a, &(twin_raw){.type = TWIN_FLOAT64, .rank = 99}, NULL), "it is 99");
  MISSHAPEN(twin_copy_raw(&(twin_raw){.data = &value, .type = TWIN_INT64},
                          &(twin_raw){.data = &value, .type = TWIN_FLOAT64}, NULL),
            "int64");
  FAILS(twin_device_named("tpu", &place), TWIN_DEVICE_ERROR, "names no device");
  FAILS(twin_stream_borrow((void*)2, &place), TWIN_ACCESS_ERROR, "per-thread");
  FAILS(twin_save_report("report.doc"), TWIN_FORMAT_ERROR, "report.doc");
  CHECK(made == NULL && place == NULL);

  OK(twin_create(TWIN_INT64, 0, NULL, TWIN_ROW_MAJOR, &made));
  MISSHAPEN(twin_resize(made, 1), "rank 0");
  MISSHAPEN(twin_copy(made, a, NULL), "holds float64, not int64");
  MISSHAPEN(twin_dot(made, made, NULL, &made), "rank");
  MISSHAPEN(twin_solve(a, made, NULL, &made), "twin_solve");
  OK(twin_destroy(made));
  check_sevens_and_destroy(a);
}

void c_refuses_null_pointers(twin_place* gpu) {
  twin_array* a = sevens();
  twin_array* made = NULL;
  twin_raw raw = {.type = TWIN_FLOAT64, .rank = 2, .extents = {2, 2}};
  double value = 0;
  const twin_type t = TWIN_FLOAT64;
  const twin_result results[] = {
      twin_default_device(NULL),
      twin_device_named(NULL, &gpu),
      twin_device_named("cpu", NULL),
      twin_cuda_count(NULL),
      twin_stream_create(gpu, NULL),
      twin_stream_borrow(NULL, NULL),
      twin_place_info(gpu, NULL),
      twin_create(t, 2, NULL, 0, &made),
      twin_create(t, 2, two_by_two, 0, NULL),
      twin_from(t, 2, two_by_two, 0, NULL, gpu, &made),
      twin_wrap_strided(t, 1, two_by_two, NULL, &value, twin_host(), &made),
      twin_share(NULL, &made),
      twin_clone(a, NULL),
      twin_info(a, NULL),
      twin_set_label(a, NULL),
      twin_label(a, NULL),
      twin_describe(a, NULL),
      twin_slice(a, 2, NULL, &made),
      twin_reshape(a, 1, NULL, &made),
      twin_overwrite(a, t, gpu, NULL),
      twin_restore(NULL),
      twin_get(a, 2, NULL, t, &value),
      twin_get(a, 2, corner, t, NULL),
      twin_set(a, 2, corner, t, NULL),
      twin_exchange(a, 2, corner, t, NULL, &value),
      twin_exchange(a, 2, corner, t, &value, NULL),
      twin_pin(NULL, gpu, NULL),
      twin_fill(a, t, NULL, gpu),
      twin_status(a, gpu, NULL),
      twin_prefetch(NULL, gpu),
      twin_keep_address(a, gpu, NULL),
      twin_stats(NULL),
      twin_array_stats(a, NULL),
      twin_copy(NULL, a, gpu),
      twin_copy_from_raw(NULL, a, gpu),
      twin_copy_to_raw(a, NULL, gpu),
      twin_dot(a, NULL, gpu, &made),
      twin_dot_into(NULL, a, a, gpu),
      twin_gemm(t, NULL, a, a, &value, a, gpu),
      twin_axpy(t, NULL, a, a, gpu),
      twin_solve(a, NULL, gpu, &made),
      twin_solve_into(NULL, a, a, gpu),
      twin_sum(a, gpu, NULL),
      twin_inspect(NULL, NULL),
      twin_load(NULL, t, 2, 0, &made),
      twin_save(NULL, a),
      twin_report(NULL),
      twin_save_report(NULL),
  };
  for (size_t i = 0; i < sizeof results / sizeof *results; ++i) INVALID(results[i], "is null");
  FAILS(twin_copy_from_raw(&raw, a, NULL), TWIN_ACCESS_ERROR, "null");
  FAILS(twin_wrap(t, 2, two_by_two, 0, NULL, twin_host(), &made), TWIN_ACCESS_ERROR, "null");
  FAILS(twin_attach(a, t, NULL, twin_host(), TWIN_CURRENT), TWIN_ACCESS_ERROR, "null");
  CHECK(made == NULL);
  OK(twin_destroy(NULL));
  OK(twin_stream_destroy(NULL));
  check_sevens_and_destroy(a);
}

void c_refuses_dead_handles(twin_place* gpu) {
  twin_array* dead = sevens();
  twin_place* stream = NULL;
  twin_array_properties info;
  twin_scope scope;
  twin_scope copy;
  twin_scope next;
  OK(twin_destroy(dead));
  twin_array* a = sevens();  // It takes the slot of the last.
  INVALID(twin_info(dead, &info), "not a live handle");
  INVALID(twin_destroy(dead), "not a live handle");
  INVALID(twin_info((twin_array*)&info, &info), "not a live handle");
  INVALID(twin_info((twin_array*)gpu, &info), "not a live handle");
  INVALID(twin_prefetch(a, (twin_place*)a), "not a live handle");

  OK(twin_stream_create(gpu, &stream));
  OK(twin_read(a, TWIN_FLOAT64, stream, &scope));
  OK(twin_stream_destroy(stream));
  INVALID(twin_stream_destroy(stream), "not a live handle");
  copy = scope;
  OK(twin_restore(&scope));
  OK(twin_read(a, TWIN_FLOAT64, gpu, &next));
  FAILS(twin_restore(&scope), TWIN_ACCESS_ERROR, "not open");
  FAILS(twin_restore(&copy), TWIN_ACCESS_ERROR, "not open");
  memset(&copy, 0xab, sizeof copy);
  FAILS(twin_restore(&copy), TWIN_ACCESS_ERROR, "not open");
  OK(twin_restore(&next));

  // A scope outlives its handle.
  OK(twin_read(a, TWIN_FLOAT64, twin_host(), &scope));
  OK(twin_destroy(a));
  CHECK(((const double*)scope.data)[3] == 7);
  OK(twin_restore(&scope));
}

void c_refuses_read_only_handles(twin_place* gpu) {
  static const double constants[] = {7, 7, 7, 7};
  twin_array* a = sevens();
  twin_array* handles[3];
  twin_array* copy = NULL;
  twin_scope scope;
  double value = 0;
  OK(twin_wrap_const(TWIN_FLOAT64, 2, two_by_two, 0, constants, twin_host(), &handles[0]));
  OK(twin_share_const(a, &handles[1]));
  OK(twin_transposed(handles[0], &handles[2]));
  for (int i = 0; i < 3; ++i) {
    twin_array* const h = handles[i];
    const twin_result results[] = {
        twin_read_write(h, TWIN_FLOAT64, gpu, &scope),
        twin_overwrite(h, TWIN_FLOAT64, gpu, &scope),
        twin_set(h, 2, corner, TWIN_FLOAT64, &value),
        twin_exchange(h, 2, corner, TWIN_FLOAT64, &value, &value),
        twin_fill(h, TWIN_FLOAT64, &value, gpu),
        twin_copy(a, h, gpu),
        twin_resize(h, 1),
        twin_attach(h, TWIN_FLOAT64, &value, twin_host(), TWIN_CURRENT),
        twin_dot_into(h, a, a, gpu),
        twin_axpy(TWIN_FLOAT64, &value, a, h, gpu),
    };
    for (int k = 0; k < 9; ++k) FAILS(results[k], TWIN_ACCESS_ERROR, "read-only");
    OK(twin_clone(h, &copy));
    OK(twin_fill(copy, TWIN_FLOAT64, &value, gpu));
    OK(twin_destroy(copy));
    check_sevens_and_destroy(h);
  }
  check_sevens_and_destroy(a);
}

void c_names_its_lines(twin_place* gpu) {
  twin_array* a = sevens();
  twin_scope scope;
  twin_scope other;
  char words[64];
  const char* report = "";
  OK(twin_reset_report());
  snprintf(words, sizeof words, "c_misuse.c:%d", __LINE__ + 1);
  OK(twin_read_write(a, TWIN_FLOAT64, gpu, &scope));
  FAILS(twin_read(a, TWIN_FLOAT64, twin_host(), &other), TWIN_ACCESS_ERROR, words);
  OK(twin_report(&report));
  CHECK((strstr(report, words) != NULL) == (bytes_moved(1) != 0));

  // As through an FFI: the name is in a buffer that changes, and it serves one call.
  for (int line = 1; line < 3; ++line) {
    snprintf(words, sizeof words, "model%d.jl", line);
    twin_set_source_line(words, line);
    words[0] = '?';
    FAILS((twin_read)(a, TWIN_FLOAT64, twin_host(), &other), TWIN_ACCESS_ERROR,
          line == 1 ? "at model1.jl:1 " : "at model2.jl:2 ");
  }
  FAILS((twin_read)(a, TWIN_FLOAT64, twin_host(), &other), TWIN_ACCESS_ERROR, "at twin_read over");
  OK(twin_restore(&scope));
  check_sevens_and_destroy(a);
}
