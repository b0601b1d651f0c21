// Short ways for the cases in C to make arrays, and to check what a function gives.

#ifndef TWIN_TESTS_NATIVE_C_VALUES_H
#define TWIN_TESTS_NATIVE_C_VALUES_H

#include "harness.h"

/// A shape is written as "2x3", or "" at rank 0. Values are in logical row-major order.
twin_array* make_array(twin_type type, const char* shape, const double* values, size_t count);
void expect_array(const twin_array* array, twin_type type, const char* shape, const double* values,
                  size_t count, const char* file, int line);

/// Destroys all that ARRAY has made.
void destroy_arrays(void);

#define LIST(...) (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)
#define ARRAY(type, shape, ...) make_array(type, shape, LIST(__VA_ARGS__))
#define HOLDS(array, type, shape, ...) \
  expect_array(array, type, shape, LIST(__VA_ARGS__), __FILE__, __LINE__)

/// Checks the array that `call` stores in the variable `r`, and destroys it.
#define GIVES(call, ...) (OK(call), HOLDS(r, __VA_ARGS__), OK(twin_destroy(r)), r = NULL)

#define OPERANDS(...) ((const twin_operand[]){__VA_ARGS__})
#define OF(array) OPERANDS(twin_array_operand(array))
#define INTEGER(value) OPERANDS(twin_integer_operand(value))
#define REAL(value) OPERANDS(twin_real_operand(value))
#define AXES(...) ((const int32_t[]){__VA_ARGS__})
#define COUNTS(...) ((const int64_t[]){__VA_ARGS__})

#endif
