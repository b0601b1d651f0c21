// The maths of the C interface, used wrongly. No failure may change an output.

#include <stdio.h>

#include "c_values.h"

#define INVALID(call, words) FAILS(call, TWIN_INVALID_ARGUMENT, words)
#define MISSHAPEN(call, words) FAILS(call, TWIN_SHAPE_ERROR, words)
#define READ_ONLY(call) FAILS(call, TWIN_ACCESS_ERROR, "read-only")

void c_refuses_unknown_constants(twin_place* gpu) {
  twin_array* a = ARRAY(TWIN_INT32, "2", 1, 0);
  twin_array* r = NULL;
  twin_function_properties info;
  int32_t number = -7;
  // 22 is the number of a conversion, which has no row, and 256 is 0 in a byte.
  const int32_t unknown[] = {-1, 22, 255, 256, INT32_MIN};
  for (int i = 0; i < 5; ++i) {
    const int32_t bad = unknown[i];
    INVALID(twin_apply(bad, 1, OF(a), gpu, &r), "not a twin_function");
    INVALID(twin_function_info(bad, &info), "not a twin_function");
    INVALID(twin_reduce(bad, a, NULL, gpu, &r), "not a twin_reduction");
    INVALID(twin_accumulate_into(a, bad, a, 0, gpu), "not a twin_reduction");
    INVALID(twin_accumulate(TWIN_REDUCE_SUM, a, 0, bad, gpu, &r), "not a twin_type");
    INVALID(twin_cast(a, bad, gpu, &r), "not a twin_type");
    INVALID(twin_sort(a, 0, bad, gpu, &r), "`order` is");
    INVALID(twin_searchsorted(a, OF(a), bad, gpu, &r), "`side` is");
    INVALID(twin_take(a, &(twin_indices){1, {a}, 0, bad}, gpu, &r), "`mode` is");
    INVALID(twin_pad(a, 1, COUNTS(1), COUNTS(1), bad, NULL, gpu, &r), "`mode` is");
    INVALID(twin_eye(TWIN_INT8, 1, 1, 0, bad, gpu, &r), "the layout is");
    INVALID(twin_assign(a, &(twin_operand){.type = bad}, gpu), "`values` has no array");
  }
  INVALID(twin_function_named("plus", &number), "no function is called \"plus\"");
  INVALID(twin_reduction_named("", &number), "no reduction is called");
  CHECK(r == NULL && number == -7);
  HOLDS(a, TWIN_INT32, "2", 1, 0);
  destroy_arrays();
}

void c_refuses_bad_operands(twin_place* gpu) {
  twin_array* a = ARRAY(TWIN_INT8, "2x2", 1, 2, 3, 4);
  const twin_array* three = ARRAY(TWIN_FLOAT32, "3", 0, 1, 2);
  const twin_array* indices = ARRAY(TWIN_INT32, "2", 0, 2);
  const twin_operand of_a = twin_array_operand(a);
  twin_generator generator = {1, 2};
  twin_array* r = NULL;
  INVALID(twin_apply(TWIN_FN_ADD, 1, &of_a, gpu, &r), "add takes 2 operands, not 1");
  INVALID(twin_apply(TWIN_FN_EXP, 99, &of_a, gpu, &r), "exp takes 1 operand, not 99");
  INVALID(twin_apply(TWIN_FN_EXP, 1, NULL, gpu, &r), "`operands` is null");
  INVALID(twin_apply(TWIN_FN_EXP, 1, OF(NULL), gpu, &r), "`operands[0]` has no array");
  INVALID(twin_apply(TWIN_FN_EXP, 1, OF((twin_array*)gpu), gpu, &r), "not a live handle");
  INVALID(twin_apply(TWIN_FN_EXP, 1, &of_a, gpu, NULL), "is null");
  INVALID(twin_reduce(TWIN_REDUCE_SUM, a, &(twin_reduce_options){.axis_count = 1}, gpu, &r),
          "`axes` is null");
  INVALID(twin_reduce(TWIN_REDUCE_MEAN, a, &(twin_reduce_options){.correction = 1}, gpu, &r),
          "mean takes no correction");
  INVALID(twin_unique(a, gpu, NULL, &r, NULL, NULL), "`values` is null");
  INVALID(twin_take(a, NULL, gpu, &r), "`indices` is null");
  INVALID(twin_take(a, &(twin_indices){2, {indices}, 0, 0}, gpu, &r), "is null");
  INVALID(twin_stack(2, (const twin_array*[]){a, NULL}, 0, gpu, &r), "is null");
  INVALID(twin_pad(three, 1, COUNTS(1), COUNTS(1), TWIN_PAD_EDGE, REAL(1), gpu, &r), "a value");
  INVALID(twin_random_integers(a, NULL, 0, 1, gpu), "`generator` is null");

  MISSHAPEN(twin_apply(TWIN_FN_ADD, 2, OPERANDS(of_a, twin_array_operand(three)), gpu, &r),
            "2 x 2");
  MISSHAPEN(twin_apply(TWIN_FN_BITWISE_INVERT, 1, OF(three), gpu, &r), "float32");
  MISSHAPEN(twin_apply_into(a, TWIN_FN_ADD, 2, OPERANDS(of_a, twin_real_operand(0.5)), gpu),
            "int8");
  MISSHAPEN(twin_cast(a, TWIN_STRUCT + 3, gpu, &r), "3-byte");
  MISSHAPEN(twin_reduce_into(a, TWIN_REDUCE_MAX, a, NULL, gpu), "2 x 2");
  MISSHAPEN(twin_accumulate(TWIN_REDUCE_MEAN, a, 0, 0, gpu, &r), "no running form");
  MISSHAPEN(twin_sort_into(a, a, 2, TWIN_ASCENDING, gpu), "no axis 2");
  MISSHAPEN(twin_histogram(a, 0, NULL, NULL, gpu, &r, &r), "0 bins");
  MISSHAPEN(twin_put(a, &(twin_indices){1, {indices}, 0, 0}, INTEGER(0), gpu), "the index 2");
  MISSHAPEN(twin_take(a, &(twin_indices){9, {indices}, 0, 0}, gpu, &r), "there are 9");
  MISSHAPEN(twin_masked_assign(a, a, INTEGER(0), gpu), "a mask holds bool");
  MISSHAPEN(twin_permute(a, 2, AXES(0, 0), &r), "named twice");
  MISSHAPEN(twin_squeeze(a, -1, AXES(0), &r), "it is -1");
  MISSHAPEN(twin_concatenate(0, NULL, 0, gpu, &r), "no array to join");
  MISSHAPEN(twin_concatenate(-1, NULL, 0, gpu, &r), "-1 arrays");
  MISSHAPEN(twin_tile(a, 1, COUNTS(2), gpu, &r), "1 counts");
  MISSHAPEN(twin_arange(TWIN_INT8, &of_a, INTEGER(3), INTEGER(1), gpu, &r), "an array");
  MISSHAPEN(twin_random_integers(a, &generator, 0, 200, gpu), "cannot hold");
  MISSHAPEN(twin_matmul(a, three, gpu, &r), "inner extents differ");
  FAILS(twin_assign(a, INTEGER(300), gpu), TWIN_ERROR, "300");
  CHECK(r == NULL && generator.position == 2);
  HOLDS(a, TWIN_INT8, "2x2", 1, 2, 3, 4);
  destroy_arrays();
}

void c_keeps_a_broadcast_read_only(twin_place* gpu) {
  const twin_array* a = ARRAY(TWIN_INT64, "2", 1, 0);
  const twin_indices indices = {1, {a}, 0, TWIN_INDEX_CHECK};
  twin_generator generator = {0};
  twin_array* wide = NULL;
  twin_array* flipped = NULL;
  OK(twin_broadcast_to(a, 2, COUNTS(2, 2), &wide));
  OK(twin_flip(wide, 0, NULL, &flipped));
  READ_ONLY(twin_assign(flipped, INTEGER(5), gpu));
  READ_ONLY(twin_apply_into(wide, TWIN_FN_NEGATE, 1, OF(a), gpu));
  READ_ONLY(twin_reduce_into(wide, TWIN_REDUCE_SUM, a, NULL, gpu));
  READ_ONLY(twin_accumulate_into(wide, TWIN_REDUCE_SUM, wide, 0, gpu));
  READ_ONLY(twin_sort_into(wide, wide, 1, TWIN_ASCENDING, gpu));
  READ_ONLY(twin_put(wide, &indices, INTEGER(5), gpu));
  READ_ONLY(twin_add_at(wide, &indices, INTEGER(5), gpu));
  READ_ONLY(twin_masked_assign(wide, ARRAY(TWIN_BOOL, "2", 1, 1), INTEGER(5), gpu));
  READ_ONLY(twin_random_integers(wide, &generator, 5, 9, gpu));
  READ_ONLY(twin_matmul_into(wide, wide, wide, gpu));
  HOLDS(flipped, TWIN_INT64, "2x2", 0, 1, 0, 1);
  OK(twin_destroy(wide));
  OK(twin_destroy(flipped));
  destroy_arrays();
}

void c_names_the_line_of_its_maths(twin_place* gpu) {
  twin_array* a = ARRAY(TWIN_INT64, "2", 1, 0);
  twin_scope scope;
  char line[64];
  OK(twin_read(a, TWIN_INT64, twin_host(), &scope));
  (void)snprintf(line, sizeof line, "c_maths_misuse.c:%d", __LINE__ + 1);
  FAILS(twin_apply_into(a, TWIN_FN_NEGATE, 1, OF(a), gpu), TWIN_ACCESS_ERROR, line);
  OK(twin_restore(&scope));
  destroy_arrays();
}
