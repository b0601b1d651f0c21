#include "c_values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_arrays = 64, most_values = 64 };

static twin_array* arrays[most_arrays];
static int array_count;

static twin_raw raw_of(const char* shape, const double* values, size_t count) {
  twin_raw raw = {(void*)values, TWIN_FLOAT64, 0, {0}, TWIN_ROW_MAJOR, 0, 0};
  int64_t size = 1;
  for (char* end = NULL; *shape != '\0'; shape = *end == 'x' ? end + 1 : end) {
    size *= raw.extents[raw.rank++] = strtol(shape, &end, 10);
  }
  if (size != (int64_t)count || count > most_values) abort();
  return raw;
}

twin_array* make_array(twin_type type, const char* shape, const double* values, size_t count) {
  const twin_raw raw = raw_of(shape, values, count);
  twin_array* doubles = NULL;
  if (array_count == most_arrays) abort();
  OK(twin_from(TWIN_FLOAT64, raw.rank, raw.extents, TWIN_ROW_MAJOR, values, NULL, &doubles));
  OK(twin_cast(doubles, type, twin_host(), &arrays[array_count]));
  OK(twin_destroy(doubles));
  return arrays[array_count++];
}

void destroy_arrays(void) {
  while (array_count > 0) OK(twin_destroy(arrays[--array_count]));
}

void expect_array(const twin_array* array, twin_type type, const char* shape, const double* values,
                  size_t count, const char* file, int line) {
  double seen[most_values] = {0};
  const twin_raw raw = raw_of(shape, seen, count);
  twin_array_properties info = {0};
  twin_array* doubles = NULL;
  char text[96];
  expect_result(twin_info(array, &info), TWIN_OK, "", file, line);
  expect_true(info.type == type, "the type", file, line);
  expect_result(twin_cast(array, TWIN_FLOAT64, NULL, &doubles), TWIN_OK, "", file, line);
  expect_result(twin_copy_to_raw(doubles, &raw, NULL), TWIN_OK, "", file, line);
  OK(twin_destroy(doubles));
  for (size_t i = 0; i < count; ++i) {
    (void)snprintf(text, sizeof text, "element %zu is %.17g, not %.17g", i, seen[i], values[i]);
    expect_true(fabs(seen[i] - values[i]) <= 1e-13 * fabs(values[i]), text, file, line);
  }
}
