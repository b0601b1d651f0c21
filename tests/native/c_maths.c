// The maths of the C interface, used properly.

#include <math.h>

#include "c_values.h"

enum { f32 = TWIN_FLOAT32, f64 = TWIN_FLOAT64, i32 = TWIN_INT32, i64 = TWIN_INT64 };

static twin_array* one_to_six(void) { return ARRAY(f64, "2x3", 1, 2, 3, 4, 5, 6); }

static twin_result softmax_rows(twin_array* m, const twin_place* gpu) {
  const int32_t last = -1;
  const twin_reduce_options by_row = {.axis_count = 1, .axes = &last, .keep_dims = 1};
  twin_array* each_row = NULL;
  twin_result result = twin_reduce(TWIN_REDUCE_MAX, m, &by_row, gpu, &each_row);

  const twin_operand operands[] = {twin_array_operand(m), twin_array_operand(each_row)};
  if (!result) result = twin_apply_into(m, TWIN_FN_SUBTRACT, 2, operands, gpu);
  if (!result) result = twin_apply_into(m, TWIN_FN_EXP, 1, operands, gpu);
  if (!result) result = twin_reduce_into(each_row, TWIN_REDUCE_SUM, m, &by_row, gpu);
  if (!result) result = twin_apply_into(m, TWIN_FN_DIVIDE, 2, operands, gpu);
  twin_destroy(each_row);
  return result;
}

void c_keeps_a_softmax_on_the_device(twin_place* gpu) {
  twin_array* m = ARRAY(f64, "2x2", 1000, 1000 + 0.5, -3, -3);
  twin_transfer_stats before;
  twin_transfer_stats after;
  OK(twin_stats(&before));
  OK(softmax_rows(m, gpu));
  OK(twin_stats(&after));
  CHECK(after.bytes_to_host == before.bytes_to_host);
  HOLDS(m, f64, "2x2", 1 / (1 + exp(0.5)), 1 / (1 + exp(-0.5)), 0.5, 0.5);
  destroy_arrays();
}

void c_clusters_by_k_means(twin_place* gpu) {
  const twin_array* points = ARRAY(f64, "5x2", 0, 0, 10, 10, 2, 0, 12, 10, 1, 3);
  twin_array* centres = ARRAY(f64, "2x2", 0, 0, 2, 0);
  twin_array* spread = NULL;
  twin_array* labels = NULL;
  OK(twin_expand_dims(points, 1, AXES(1), &spread));
  for (int pass = 0; pass < 3; ++pass) {
    const twin_reduce_options last = {.axis_count = 1, .axes = AXES(-1)};
    twin_array* made[4] = {NULL};
    OK(twin_destroy(labels));
    OK(twin_apply(TWIN_FN_SUBTRACT, 2,
                  OPERANDS(twin_array_operand(spread), twin_array_operand(centres)), gpu, made));
    OK(twin_reduce(TWIN_REDUCE_NORM, made[0], &last, gpu, &made[1]));
    OK(twin_reduce(TWIN_REDUCE_ARGMIN, made[1], &last, gpu, &labels));
    OK(twin_bincount(labels, 2, NULL, gpu, &made[2]));
    OK(twin_expand_dims(made[2], 1, AXES(1), &made[3]));
    OK(twin_assign(centres, INTEGER(0), gpu));
    OK(twin_add_at(centres, &(twin_indices){1, {labels}, 0, TWIN_INDEX_CLIP}, OF(points), gpu));
    OK(twin_apply_into(centres, TWIN_FN_DIVIDE, 2,
                       OPERANDS(twin_array_operand(centres), twin_array_operand(made[3])), gpu));
    for (int i = 0; i < 4; ++i) OK(twin_destroy(made[i]));
  }
  HOLDS(labels, i64, "5", 0, 1, 0, 1, 0);
  HOLDS(centres, f64, "2x2", 1, 1, 11, 10);
  OK(twin_destroy(labels));
  OK(twin_destroy(spread));
  destroy_arrays();
}

static twin_result add(twin_operand a, twin_operand b, twin_array** sum) {
  return twin_apply(TWIN_FN_ADD, 2, OPERANDS(a, b), NULL, sum);
}

void c_promotes_and_converts(twin_place* gpu) {
  const twin_operand floats = twin_array_operand(ARRAY(f32, "2", 1, 2));
  const twin_operand bytes = twin_array_operand(ARRAY(TWIN_INT8, "2x1", 10, 20));
  twin_array* r = NULL;
  GIVES(add(floats, bytes, &r), f32, "2x2", 11, 12, 21, 22);
  GIVES(add(twin_real_operand(0.5), floats, &r), f32, "2", 1.5, 2.5);
  GIVES(add(bytes, twin_integer_operand(-1), &r), TWIN_INT8, "2x1", 9, 19);
  GIVES(add(bytes, twin_bool_operand(7), &r), TWIN_INT8, "2x1", 11, 21);
  GIVES(add(bytes, twin_real_operand(0.5), &r), f64, "2x1", 10.5, 20.5);
  GIVES(add(twin_array_operand(ARRAY(TWIN_UINT64, "", 5)), twin_unsigned_operand(UINT64_MAX), &r),
        TWIN_UINT64, "", 4);
  float parts[2] = {0};
  OK(add(floats, twin_complex_operand(3, -4), &r));
  OK(twin_get(r, 1, COUNTS(1), TWIN_COMPLEX64, parts));
  CHECK(parts[0] == 5 && parts[1] == -4);
  OK(twin_destroy(r));

  twin_array* out = ARRAY(i32, "2x2", 0, 0, 0, 0);
  GIVES(twin_cast(ARRAY(f64, "2", 1.75, -1.75), i32, gpu, &r), i32, "2", 1, -1);
  OK(twin_assign(out, &floats, gpu));
  HOLDS(out, i32, "2x2", 1, 2, 1, 2);
  destroy_arrays();
}

void c_holds_halves(twin_place* gpu) {
  const twin_array* halves = ARRAY(TWIN_FLOAT16, "2", 1.5, 2049);
  const twin_array* brains = ARRAY(TWIN_BFLOAT16, "2", 1.5, 257);
  twin_array* r = NULL;
  twin_scope scope;
  uint16_t bits = 0;
  HOLDS(halves, TWIN_FLOAT16, "2", 1.5, 2048);
  GIVES(add(twin_array_operand(halves), twin_array_operand(brains), &r), f32, "2", 3, 2304);
  OK(twin_get(brains, 1, COUNTS(0), TWIN_BFLOAT16, &bits));
  CHECK(bits == 0x3fc0);
  // Release 0.1.0 knew halves as structs.
  OK(twin_get(halves, 1, COUNTS(0), TWIN_STRUCT + 2, &bits));
  CHECK(bits == 0x3e00);
  OK(twin_read(halves, TWIN_STRUCT + 2, gpu, &scope));
  OK(twin_restore(&scope));
  FAILS(twin_get(halves, 1, COUNTS(0), TWIN_BFLOAT16, &bits), TWIN_SHAPE_ERROR, "holds float16");
  FAILS(twin_get(ARRAY(TWIN_INT16, "", 1), 0, NULL, TWIN_STRUCT + 2, &bits), TWIN_SHAPE_ERROR,
        "holds int16");
  destroy_arrays();
}

void c_reduces_along_axes(twin_place* gpu) {
  twin_array* a = one_to_six();
  const twin_array* bytes = ARRAY(TWIN_INT8, "3", 100, 100, 100);
  const twin_reduce_options rows = {1, AXES(1), 0, 0, 1};
  const twin_reduce_options both = {2, AXES(1, 0), 1, f32, 0};
  const twin_reduce_options none = {0, AXES(0), 0, 0, 0};
  twin_array* r = NULL;
  GIVES(twin_reduce(TWIN_REDUCE_VARIANCE, a, &rows, gpu, &r), f64, "2", 1, 1);
  GIVES(twin_reduce(TWIN_REDUCE_PROD, a, &both, gpu, &r), f32, "1x1", 720);
  GIVES(twin_reduce(TWIN_REDUCE_SUM, a, &none, gpu, &r), f64, "2x3", 1, 2, 3, 4, 5, 6);
  GIVES(twin_accumulate(TWIN_REDUCE_SUM, bytes, 0, 0, gpu, &r), i64, "3", 100, 200, 300);
  GIVES(twin_accumulate(TWIN_REDUCE_PROD, a, 0, f32, gpu, &r), f32, "2x3", 1, 2, 3, 4, 10, 18);
  OK(twin_accumulate_into(a, TWIN_REDUCE_SUM, a, -1, gpu));
  HOLDS(a, f64, "2x3", 1, 3, 6, 4, 9, 15);
  destroy_arrays();
}

void c_sorts_and_counts(twin_place* gpu) {
  twin_array* a = ARRAY(i32, "2x3", 5, 1, 5, 0, 7, 1);
  const twin_array* sorted = ARRAY(i32, "4", 1, 3, 3, 8);
  const twin_array* weights = ARRAY(f32, "4", 0.5, 1, 2, 4);
  twin_array* r = NULL;
  twin_array* more[3] = {NULL};
  GIVES(twin_sort(a, -1, TWIN_ASCENDING, gpu, &r), i32, "2x3", 1, 5, 5, 0, 1, 7);
  GIVES(twin_argsort(a, 1, TWIN_DESCENDING, gpu, &r), i64, "2x3", 0, 2, 1, 1, 2, 0);
  GIVES(twin_searchsorted(sorted, OF(a), TWIN_SIDE_LEFT, gpu, &r), i64, "2x3", 3, 0, 3, 0, 3, 0);
  GIVES(twin_searchsorted(sorted, INTEGER(3), TWIN_SIDE_RIGHT, gpu, &r), i64, "", 3);
  GIVES(twin_searchsorted(sorted, INTEGER(INT64_MAX), TWIN_SIDE_LEFT, gpu, &r), i64, "", 4);
  GIVES(twin_unique(a, gpu, &r, NULL, NULL, NULL), i32, "4", 0, 1, 5, 7);
  GIVES(twin_unique(a, gpu, &r, &more[0], &more[1], &more[2]), i32, "4", 0, 1, 5, 7);
  HOLDS(more[0], i64, "4", 3, 1, 0, 4);
  HOLDS(more[1], i64, "2x3", 2, 1, 2, 0, 3, 1);
  HOLDS(more[2], i64, "4", 1, 2, 2, 1);
  for (int i = 0; i < 3; ++i) OK(twin_destroy(more[i]));

  GIVES(twin_histogram(a, 2, NULL, NULL, gpu, &r, &more[0]), i64, "2", 3, 3);
  HOLDS(more[0], f64, "3", 0, 3.5, 7);
  OK(twin_destroy(more[0]));
  GIVES(twin_histogram(sorted, 2, (double[]){0, 4}, weights, gpu, &r, NULL), f64, "2", 0.5, 3);
  GIVES(twin_histogram_between(a, sorted, NULL, gpu, &r), i64, "3", 2, 0, 3);
  GIVES(twin_bincount(sorted, 0, weights, gpu, &r), f64, "9", 0, 0.5, 0, 3, 0, 0, 0, 0, 4);
  OK(twin_sort_into(a, a, 0, TWIN_DESCENDING, gpu));
  HOLDS(a, i32, "2x3", 5, 7, 5, 0, 1, 1);
  destroy_arrays();
}

void c_indexes(twin_place* gpu) {
  twin_array* a = one_to_six();
  const twin_array* rows = ARRAY(i32, "2", 1, 0);
  const twin_array* columns = ARRAY(i64, "2", -1, 1);
  const twin_array* far = ARRAY(TWIN_INT8, "2", 7, -2);
  const twin_array* mask = ARRAY(TWIN_BOOL, "2x3", 0, 1, 0, 1, 0, 1);
  twin_array* r = NULL;
  const twin_indices pairs = {.count = 2, .arrays = {rows, columns}, .axis = 0};
  GIVES(twin_take(a, &pairs, gpu, &r), f64, "2", 6, 2);
  GIVES(twin_take(a, &(twin_indices){1, {columns}, 1, 0}, gpu, &r), f64, "2x2", 3, 2, 6, 5);
  GIVES(twin_take(a, &(twin_indices){1, {far}, TWIN_FLAT, TWIN_INDEX_WRAP}, gpu, &r), f64, "2", 2,
        5);
  GIVES(twin_take(a, &(twin_indices){1, {far}, TWIN_FLAT, TWIN_INDEX_CLIP}, gpu, &r), f64, "2", 6,
        1);
  GIVES(twin_take_along_axis(a, ARRAY(i32, "2x1", 2, 0), 1, TWIN_INDEX_CHECK, gpu, &r), f64, "2x1",
        3, 4);
  GIVES(twin_masked_select(a, mask, gpu, &r), f64, "3", 2, 4, 6);
  GIVES(twin_nonzero(mask, gpu, &r), i64, "2x3", 0, 1, 1, 1, 0, 2);

  const twin_operand zero = twin_integer_operand(0);
  OK(twin_put(a, &pairs, &zero, gpu));
  HOLDS(a, f64, "2x3", 1, 0, 3, 4, 5, 0);
  OK(twin_add_at(a, &(twin_indices){1, {ARRAY(i32, "3", 2, 2, 0)}, TWIN_FLAT, 0}, REAL(0.5), gpu));
  HOLDS(a, f64, "2x3", 1.5, 0, 4, 4, 5, 0);
  OK(twin_masked_assign(a, mask, OF(ARRAY(i32, "3", 7, 8, 9)), gpu));
  HOLDS(a, f64, "2x3", 1.5, 7, 4, 8, 5, 9);
  destroy_arrays();
}

void c_views_and_rearranges(twin_place* gpu) {
  twin_array* a = one_to_six();
  const twin_array* v = ARRAY(i32, "3", 1, 2, 3);
  twin_array* r = NULL;
  GIVES(twin_permute(a, 2, AXES(1, 0), &r), f64, "3x2", 1, 4, 2, 5, 3, 6);
  GIVES(twin_broadcast_to(v, 2, COUNTS(2, 3), &r), i32, "2x3", 1, 2, 3, 1, 2, 3);
  GIVES(twin_flip(a, 1, AXES(1), &r), f64, "2x3", 3, 2, 1, 6, 5, 4);
  GIVES(twin_flip(a, 0, NULL, &r), f64, "2x3", 6, 5, 4, 3, 2, 1);
  GIVES(twin_expand_dims(v, 2, AXES(0, -1), &r), i32, "1x3x1", 1, 2, 3);
  GIVES(twin_squeeze(ARRAY(i32, "1x2", 8, 9), 1, AXES(0), &r), i32, "2", 8, 9);

  GIVES(twin_concatenate(2, (const twin_array*[]){a, ARRAY(i32, "2x1", 8, 9)}, 1, gpu, &r), f64,
        "2x4", 1, 2, 3, 8, 4, 5, 6, 9);
  GIVES(twin_stack(2, (const twin_array*[]){v, v}, -1, gpu, &r), i32, "3x2", 1, 1, 2, 2, 3, 3);
  GIVES(twin_roll(a, 1, COUNTS(1), AXES(1), gpu, &r), f64, "2x3", 3, 1, 2, 6, 4, 5);
  GIVES(twin_roll(a, 1, COUNTS(1), NULL, gpu, &r), f64, "2x3", 6, 1, 2, 3, 4, 5);
  const int64_t two[] = {2};
  const int64_t one[] = {1};
  GIVES(twin_pad(v, 1, two, one, TWIN_PAD_CONSTANT, NULL, gpu, &r), i32, "6", 0, 0, 1, 2, 3, 0);
  GIVES(twin_pad(v, 1, one, one, TWIN_PAD_CONSTANT, INTEGER(9), gpu, &r), i32, "5", 9, 1, 2, 3, 9);
  GIVES(twin_pad(v, 1, two, one, TWIN_PAD_EDGE, NULL, gpu, &r), i32, "6", 1, 1, 1, 2, 3, 3);
  GIVES(twin_pad(v, 1, two, one, TWIN_PAD_WRAP, NULL, gpu, &r), i32, "6", 2, 3, 1, 2, 3, 1);
  GIVES(twin_pad(v, 1, two, one, TWIN_PAD_REFLECT, NULL, gpu, &r), i32, "6", 3, 2, 1, 2, 3, 2);
  GIVES(twin_pad(v, 1, two, one, TWIN_PAD_SYMMETRIC, NULL, gpu, &r), i32, "6", 2, 1, 1, 2, 3, 3);
  GIVES(twin_tile(v, 1, two, gpu, &r), i32, "6", 1, 2, 3, 1, 2, 3);
  GIVES(twin_repeat(v, INTEGER(2), 0, gpu, &r), i32, "6", 1, 1, 2, 2, 3, 3);
  GIVES(twin_repeat(v, OF(v), 0, gpu, &r), i32, "6", 1, 2, 2, 3, 3, 3);
  GIVES(twin_triu(a, 1, gpu, &r), f64, "2x3", 0, 2, 3, 0, 0, 6);
  GIVES(twin_tril(a, 0, gpu, &r), f64, "2x3", 1, 0, 0, 4, 5, 0);

  OK(twin_diagonal(a, 1, 0, 1, &r));
  GIVES(twin_assign(r, INTEGER(-1), gpu), f64, "2", -1, -1);
  HOLDS(a, f64, "2x3", 1, -1, 3, 4, 5, -1);
  destroy_arrays();
}

static double reduced(twin_reduction reduction, const twin_array* a) {
  twin_array* r = NULL;
  double value = NAN;
  OK(twin_reduce(reduction, a, &(twin_reduce_options){.type = f64}, NULL, &r));
  OK(twin_get(r, 0, NULL, f64, &value));
  OK(twin_destroy(r));
  return value;
}

void c_makes_arrays(twin_place* gpu) {
  twin_array* r = NULL;
  GIVES(twin_arange(i32, INTEGER(5), INTEGER(-1), INTEGER(-2), gpu, &r), i32, "3", 5, 3, 1);
  GIVES(twin_arange(f32, INTEGER(0), INTEGER(1), REAL(0.5), gpu, &r), f32, "2", 0, 0.5);
  GIVES(twin_linspace(f64, INTEGER(1), REAL(2), 3, 1, gpu, &r), f64, "3", 1, 1.5, 2);
  GIVES(twin_linspace(f64, INTEGER(1), REAL(2), 2, 0, gpu, &r), f64, "2", 1, 1.5);
  GIVES(twin_eye(i32, 2, 3, 1, TWIN_COLUMN_MAJOR, gpu, &r), i32, "2x3", 0, 1, 0, 0, 0, 1);

  twin_generator generator = {.seed = 42};
  twin_array* x = NULL;
  OK(twin_create(f64, 1, COUNTS(10000), TWIN_ROW_MAJOR, &x));
  OK(twin_random_uniform(x, &generator, 2, 4, gpu));
  CHECK(reduced(TWIN_REDUCE_MIN, x) >= 2 && reduced(TWIN_REDUCE_MAX, x) < 4);
  CHECK(fabs(reduced(TWIN_REDUCE_MEAN, x) - 3) < 0.03 && generator.position == 10000);

  // The host gives the same stream, from any point of it.
  double last = 0;
  twin_array* one = ARRAY(f64, "", 0);
  OK(twin_get(x, 1, COUNTS(9999), f64, &last));
  OK(twin_random_uniform(one, &(twin_generator){42, 9999}, 2, 4, twin_host()));
  HOLDS(one, f64, "", last);

  OK(twin_random_normal(x, &generator, -1, 2, gpu));
  CHECK(fabs(reduced(TWIN_REDUCE_MEAN, x) + 1) < 0.1);
  CHECK(fabs(reduced(TWIN_REDUCE_STDDEV, x) - 2) < 0.1);
  OK(twin_create(TWIN_INT8, 1, COUNTS(1000), TWIN_ROW_MAJOR, &r));
  OK(twin_random_integers(r, &generator, -2, 3, gpu));
  CHECK(reduced(TWIN_REDUCE_MIN, r) == -2 && reduced(TWIN_REDUCE_MAX, r) == 2);
  CHECK(generator.seed == 42 && generator.position == 21000);
  OK(twin_destroy(r));
  OK(twin_destroy(x));
  destroy_arrays();
}

void c_multiplies(twin_place* gpu) {
  const twin_array* a = one_to_six();
  const twin_array* v = ARRAY(i32, "3", 1, 0, -2);
  const twin_array* stack = ARRAY(f32, "2x1x2", 1, 1, 1, -1);
  twin_array* out = ARRAY(f32, "2", 0, 0);
  twin_array* r = NULL;
  GIVES(twin_matmul(stack, a, gpu, &r), f64, "2x1x3", 5, 7, 9, -3, -3, -3);
  GIVES(twin_outer(ARRAY(i32, "2", 1, 3), v, gpu, &r), i32, "2x3", 1, 0, -2, 3, 0, -6);
  GIVES(twin_tensordot(a, stack, 1, AXES(0), AXES(2), gpu, &r), f64, "3x2x1", 5, -3, 7, -3, 9, -3);
  OK(twin_matmul_into(out, a, v, gpu));
  HOLDS(out, f32, "2", -5, -8);
  destroy_arrays();
}
