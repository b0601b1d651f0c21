// Every row of the tables of functions and reductions, through the generic calls.

#include <math.h>
#include <string.h>

#include "c_values.h"

struct row {
  int32_t constant;
  const char* name;
};

static const struct row functions[] = {
#define TWIN_FUNCTION(number, name, constant, ...) {constant, #name},
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
};

static const struct row reductions[] = {
#define TWIN_REDUCTION(number, name, constant, ...) {constant, #name},
#include <twin/detail/reductions.inc>
#undef TWIN_REDUCTION
};

struct answer {
  int32_t constant;
  twin_type type;
  double value;
};

enum { f64 = TWIN_FLOAT64, i64 = TWIN_INT64, truth = TWIN_BOOL };

/// Applies a function to as many of three values as it takes. The first is an array.
static twin_result apply_to(twin_function function, twin_type type, const double* values,
                            const twin_place* gpu, twin_array** result) {
  twin_function_properties info = {0};
  twin_operand operands[3] = {twin_array_operand(ARRAY(type, "2", values[0], values[0]))};
  for (int i = 1; i < 3; ++i) {
    operands[i] =
        type == f64 ? twin_real_operand(values[i]) : twin_integer_operand((int64_t)values[i]);
  }
  OK(twin_function_info(function, &info));
  const twin_result code = twin_apply(function, info.operands, operands, gpu, result);
  destroy_arrays();
  return code;
}

static void check_answers(const struct answer* answers, size_t count, twin_type type,
                          const double* values, const twin_place* gpu) {
  twin_array* r = NULL;
  for (const struct answer* each = answers; each != answers + count; ++each) {
    GIVES(apply_to(each->constant, type, values, gpu, &r), each->type, "2", each->value,
          each->value);
  }
}

void c_applies_every_function(twin_place* gpu) {
  const double a = 0.75;
  const double b = -2;
  const double n = -a - 2;
  // clang-format off
  const struct answer of_reals[] = {
      {TWIN_FN_ADD, f64, a + b},          {TWIN_FN_SUBTRACT, f64, a - b},
      {TWIN_FN_MULTIPLY, f64, a * b},     {TWIN_FN_DIVIDE, f64, a / b},
      {TWIN_FN_TRUE_DIVIDE, f64, a / b},  {TWIN_FN_FLOOR_DIVIDE, f64, -1},
      {TWIN_FN_REMAINDER, f64, a + b},    {TWIN_FN_FMOD, f64, a},
      {TWIN_FN_POW, f64, pow(a, b)},      {TWIN_FN_NEGATE, f64, -a},
      {TWIN_FN_POSITIVE, f64, a},         {TWIN_FN_SQUARE, f64, a * a},
      {TWIN_FN_RECIPROCAL, f64, 1 / a},   {TWIN_FN_COPYSIGN, f64, -a},
      {TWIN_FN_NEXTAFTER, f64, a},        {TWIN_FN_MINIMUM, f64, b},
      {TWIN_FN_MAXIMUM, f64, a},          {TWIN_FN_CLIP, f64, 0.5},
      {TWIN_FN_WHERE, f64, b},            {TWIN_FN_CONJ, f64, a},
      {TWIN_FN_REAL, f64, a},             {TWIN_FN_IMAG, f64, 0},
      {TWIN_FN_SQRT, f64, sqrt(a)},       {TWIN_FN_CBRT, f64, cbrt(a)},
      {TWIN_FN_HYPOT, f64, hypot(a, b)},  {TWIN_FN_EXP, f64, exp(a)},
      {TWIN_FN_EXP2, f64, exp2(a)},       {TWIN_FN_EXPM1, f64, expm1(a)},
      {TWIN_FN_LOG, f64, log(a)},         {TWIN_FN_LOG2, f64, log2(a)},
      {TWIN_FN_LOG10, f64, log10(a)},     {TWIN_FN_LOG1P, f64, log1p(a)},
      {TWIN_FN_ERF, f64, erf(a)},         {TWIN_FN_LOGADDEXP, f64, log(exp(a) + exp(b))},
      {TWIN_FN_SIN, f64, sin(a)},         {TWIN_FN_COS, f64, cos(a)},
      {TWIN_FN_TAN, f64, tan(a)},         {TWIN_FN_ASIN, f64, asin(a)},
      {TWIN_FN_ACOS, f64, acos(a)},       {TWIN_FN_ATAN, f64, atan(a)},
      {TWIN_FN_ATAN2, f64, atan2(a, b)},  {TWIN_FN_SINH, f64, sinh(a)},
      {TWIN_FN_COSH, f64, cosh(a)},       {TWIN_FN_TANH, f64, tanh(a)},
      {TWIN_FN_ASINH, f64, asinh(a)},     {TWIN_FN_ATANH, f64, atanh(a)},
      {TWIN_FN_EQUAL, truth, 0},          {TWIN_FN_NOT_EQUAL, truth, 1},
      {TWIN_FN_LESS, truth, 0},           {TWIN_FN_LESS_EQUAL, truth, 0},
      {TWIN_FN_GREATER, truth, 1},        {TWIN_FN_GREATER_EQUAL, truth, 1},
      {TWIN_FN_ISNAN, truth, 0},          {TWIN_FN_ISINF, truth, 0},
      {TWIN_FN_ISFINITE, truth, 1},       {TWIN_FN_LOGICAL_AND, truth, 1},
      {TWIN_FN_LOGICAL_OR, truth, 1},     {TWIN_FN_LOGICAL_XOR, truth, 0},
      {TWIN_FN_LOGICAL_NOT, truth, 0}};
  const struct answer of_a_negative[] = {
      {TWIN_FN_ABS, f64, -n},             {TWIN_FN_SIGN, f64, -1},
      {TWIN_FN_FLOOR, f64, -3},           {TWIN_FN_CEIL, f64, -2},
      {TWIN_FN_TRUNC, f64, -2},           {TWIN_FN_ROUND, f64, -3},
      {TWIN_FN_RINT, f64, -3},            {TWIN_FN_SIGNBIT, truth, 1}};
  const struct answer of_integers[] = {
      {TWIN_FN_DIVIDE, i64, 4},           {TWIN_FN_TRUE_DIVIDE, f64, 14 / 3.0},
      {TWIN_FN_ACOSH, f64, acosh(14)},    {TWIN_FN_BITWISE_AND, i64, 2},
      {TWIN_FN_BITWISE_OR, i64, 15},      {TWIN_FN_BITWISE_XOR, i64, 13},
      {TWIN_FN_BITWISE_INVERT, i64, -15}, {TWIN_FN_BITWISE_LEFT_SHIFT, i64, 112},
      {TWIN_FN_BITWISE_RIGHT_SHIFT, i64, 1}, {TWIN_FN_BITWISE_COUNT, TWIN_UINT8, 3}};
  // clang-format on
  const double integers[] = {14, 3, 5};
  check_answers(of_reals, sizeof of_reals / sizeof *of_reals, f64, (double[]){a, b, 0.5}, gpu);
  check_answers(of_a_negative, sizeof of_a_negative / sizeof *of_a_negative, f64,
                (double[]){n, 0, 0}, gpu);
  check_answers(of_integers, sizeof of_integers / sizeof *of_integers, i64, integers, gpu);

  // Whatever rows the table has, each can be found by its name, and takes integers.
  for (size_t i = 0; i < sizeof functions / sizeof *functions; ++i) {
    twin_function found = -1;
    twin_function_properties row = {"", "", 0};
    twin_array_properties info = {0};
    twin_array* r = NULL;
    OK(twin_function_named(functions[i].name, &found));
    OK(twin_function_info(found, &row));
    CHECK(found == functions[i].constant && strcmp(row.name, functions[i].name) == 0);
    CHECK(strlen(row.description) > 0);
    OK(apply_to(found, i64, integers, gpu, &r));
    OK(twin_info(r, &info));
    CHECK(info.rank == 1 && info.size == 2);
    OK(twin_destroy(r));
  }
}

void c_applies_every_reduction(twin_place* gpu) {
  const twin_array* a = ARRAY(TWIN_INT32, "2x3", 3, -8, 0, 6, -1, 6);
  const struct answer answers[] = {
      {TWIN_REDUCE_SUM, i64, 6},
      {TWIN_REDUCE_PROD, i64, 0},
      {TWIN_REDUCE_MEAN, f64, 1},
      {TWIN_REDUCE_VARIANCE, f64, 140 / 6.0},
      {TWIN_REDUCE_STDDEV, f64, sqrt(140 / 6.0)},
      {TWIN_REDUCE_ABS_SUM, i64, 24},
      {TWIN_REDUCE_NORM, f64, sqrt(146)},
      {TWIN_REDUCE_MIN, TWIN_INT32, -8},
      {TWIN_REDUCE_MAX, TWIN_INT32, 6},
      {TWIN_REDUCE_ARGMIN, i64, 1},
      {TWIN_REDUCE_ARGMAX, i64, 3},
      {TWIN_REDUCE_ABS_ARGMIN, i64, 2},
      {TWIN_REDUCE_ABS_ARGMAX, i64, 1},
      {TWIN_REDUCE_ANY, truth, 1},
      {TWIN_REDUCE_ALL, truth, 0},
      {TWIN_REDUCE_COUNT_NONZERO, i64, 5},
  };
  twin_array* r = NULL;
  for (size_t i = 0; i < sizeof answers / sizeof *answers; ++i) {
    GIVES(twin_reduce(answers[i].constant, a, NULL, gpu, &r), answers[i].type, "",
          answers[i].value);
  }
  GIVES(twin_sum(a, gpu, &r), TWIN_INT32, "", 6);

  for (size_t i = 0; i < sizeof reductions / sizeof *reductions; ++i) {
    twin_reduction found = -1;
    twin_reduction_properties row = {"", "", 0};
    twin_array_properties info = {0};
    OK(twin_reduction_named(reductions[i].name, &found));
    OK(twin_reduction_info(found, &row));
    CHECK(found == reductions[i].constant && strcmp(row.name, reductions[i].name) == 0);
    CHECK(strlen(row.description) > 0 && row.gives_position == (strstr(row.name, "arg") != NULL));
    OK(twin_reduce(found, a, &(twin_reduce_options){.axis_count = 1, .axes = AXES(0)}, gpu, &r));
    OK(twin_info(r, &info));
    CHECK(info.rank == 1 && info.size == 3);
    OK(twin_destroy(r));
  }
  destroy_arrays();
}
