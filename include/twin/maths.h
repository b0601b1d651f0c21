// The maths of the C interface. Include twin/twin.h, which includes this and states the
// conventions. Each group of functions does what the C++ header that it names does.
//
// Arrays broadcast and promote as in NumPy 2, and a negative axis counts from the last. The work is
// ordered at `place`, and the results stay there. A new array has the layout of the first input
// unless its comment gives another, and `out` may share elements with an input. A bad axis or
// shape, an index out of range and a type that a function does not take are TWIN_SHAPE_ERROR.

#ifndef TWIN_MATHS_H
#define TWIN_MATHS_H

#ifndef TWIN_TWIN_H
#error "include <twin/twin.h>, which includes this file"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*): this is C

// Operands.

/// An array, or if that is null one host value. The value is weak, as Python's numbers are in
/// NumPy: 2.5 times an array of TWIN_FLOAT32 is one of TWIN_FLOAT32. An integer that does not fit
/// the type that it must take is TWIN_ERROR.
typedef struct twin_operand {
  const twin_array* array;
  twin_type type;   ///< TWIN_BOOL, TWIN_INT64, TWIN_UINT64, TWIN_FLOAT64 or TWIN_COMPLEX128.
  int64_t integer;  ///< The value, for the first three of those.
  double real;
  double imaginary;
} twin_operand;

/// An array as an operand. It borrows the handle, which must be live when the operand is used.
static inline twin_operand twin_array_operand(const twin_array* array) {
  const twin_operand operand = {array, 0, 0, 0, 0};
  return operand;
}

/// A host value of each kind as an operand. Any `value` but 0 is true.
static inline twin_operand twin_bool_operand(int32_t value) {
  const twin_operand operand = {NULL, TWIN_BOOL, value, 0, 0};
  return operand;
}
static inline twin_operand twin_integer_operand(int64_t value) {
  const twin_operand operand = {NULL, TWIN_INT64, value, 0, 0};
  return operand;
}
static inline twin_operand twin_unsigned_operand(uint64_t value) {
  const twin_operand operand = {NULL, TWIN_UINT64, (int64_t)value, 0, 0};
  return operand;
}
static inline twin_operand twin_real_operand(double value) {
  const twin_operand operand = {NULL, TWIN_FLOAT64, 0, value, 0};
  return operand;
}
static inline twin_operand twin_complex_operand(double real, double imaginary) {
  const twin_operand operand = {NULL, TWIN_COMPLEX128, 0, real, imaginary};
  return operand;
}

// Elementwise functions, as in twin/arithmetic.hpp.

/// TWIN_FN_ADD, TWIN_FN_EXP, TWIN_FN_LESS and the other rows of twin/detail/functions.inc.
typedef int32_t twin_function;
enum {
#define TWIN_FUNCTION(number, name, constant, ...) constant = number,
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
};

/// What twin_function_info gives. The texts last as long as the library is loaded.
typedef struct twin_function_properties {
  const char* name;  ///< As in C++: "add".
  const char* description;
  int32_t operands;
} twin_function_properties;

/// The function that has this name in C++, such as "add". TWIN_INVALID_ARGUMENT if there is none.
TWIN_API twin_result twin_function_named(const char* name, twin_function* function);

/// The function's row of the table. TWIN_INVALID_ARGUMENT if there is none.
TWIN_API twin_result twin_function_info(twin_function function, twin_function_properties* info);

/// Applies a function to its `count` operands. The result has the layout of the first array of the
/// highest rank. `out` may hold any type of the result's kind or a higher one.
TWIN_API twin_result twin_apply(twin_function function, int32_t count, const twin_operand* operands,
                                const twin_place* place, twin_array** result);
TWIN_API twin_result twin_apply_into(twin_array* out, twin_function function, int32_t count,
                                     const twin_operand* operands, const twin_place* place);

/// The values converted to `type`.
TWIN_API twin_result twin_cast(const twin_array* a, twin_type type, const twin_place* place,
                               twin_array** result);

/// Broadcasts `values` into `out`, and converts them as twin_cast does.
TWIN_API twin_result twin_assign(twin_array* out, const twin_operand* values,
                                 const twin_place* place);

// Reductions, as in twin/reductions.hpp. But as in NumPy, any total of integers has 64 bits.

/// TWIN_REDUCE_SUM, TWIN_REDUCE_ARGMIN and the other rows of twin/detail/reductions.inc.
typedef int32_t twin_reduction;
enum {
#define TWIN_REDUCTION(number, name, constant, ...) constant = number,
#include <twin/detail/reductions.inc>
#undef TWIN_REDUCTION
};

/// What twin_reduction_info gives. The texts last as long as the library is loaded.
typedef struct twin_reduction_properties {
  const char* name;  ///< As in C++: "sum".
  const char* description;
  int32_t gives_position;  ///< 1 for the likes of TWIN_REDUCE_ARGMIN, else 0.
} twin_reduction_properties;

/// The reduction that has this name in C++, such as "sum". TWIN_INVALID_ARGUMENT if there is none.
TWIN_API twin_result twin_reduction_named(const char* name, twin_reduction* reduction);

/// The reduction's row of the table. TWIN_INVALID_ARGUMENT if there is none.
TWIN_API twin_result twin_reduction_info(twin_reduction reduction, twin_reduction_properties* info);

/// Zero is the default of every member, and null `options` are all the defaults.
typedef struct twin_reduce_options {
  int32_t axis_count;
  const int32_t* axes;  ///< Null is all of them.
  int32_t keep_dims;    ///< Unless it is 0, each reduced axis stays with extent 1.
  twin_type type;       ///< The result's. Totals and means first convert each element to it.
  double correction;    ///< What a variance or a deviation takes off the number of elements.
} twin_reduce_options;

/// A position counts the reduced elements in logical row-major order. `out` has the result's type
/// and shape.
TWIN_API twin_result twin_reduce(twin_reduction reduction, const twin_array* a,
                                 const twin_reduce_options* options, const twin_place* place,
                                 twin_array** result);
TWIN_API twin_result twin_reduce_into(twin_array* out, twin_reduction reduction,
                                      const twin_array* a, const twin_reduce_options* options,
                                      const twin_place* place);

/// The running sum, product, min or max along an axis. `type` is as in twin_reduce_options, and
/// `out` gives its own.
TWIN_API twin_result twin_accumulate(twin_reduction reduction, const twin_array* a, int32_t axis,
                                     twin_type type, const twin_place* place, twin_array** result);
TWIN_API twin_result twin_accumulate_into(twin_array* out, twin_reduction reduction,
                                          const twin_array* a, int32_t axis,
                                          const twin_place* place);

// Sorting and counting, as in twin/sorting.hpp and twin/statistics.hpp. Positions and counts are
// TWIN_INT64. `weights` may be null; with them a bin holds their sum, in double precision.

/// The `order` of a sort.
enum { TWIN_ASCENDING = 0, TWIN_DESCENDING = 1 };

/// The values along an axis in `order`, or their positions. It is stable, and NaN is greatest.
TWIN_API twin_result twin_sort(const twin_array* a, int32_t axis, int32_t order,
                               const twin_place* place, twin_array** sorted);
TWIN_API twin_result twin_sort_into(twin_array* out, const twin_array* a, int32_t axis,
                                    int32_t order, const twin_place* place);
TWIN_API twin_result twin_argsort(const twin_array* a, int32_t axis, int32_t order,
                                  const twin_place* place, twin_array** positions);

/// The `side` of twin_searchsorted: before the elements that equal a value, or after them.
enum { TWIN_SIDE_LEFT = 0, TWIN_SIDE_RIGHT = 1 };

/// Where each value would go in an ascending vector: on that `side` of those that equal it. The
/// result has the shape and layout of `values`. A host value is compared exactly.
TWIN_API twin_result twin_searchsorted(const twin_array* sorted, const twin_operand* values,
                                       int32_t side, const twin_place* place,
                                       twin_array** positions);

/// The distinct values in ascending order; where each first occurs, in logical row-major order;
/// which of them each element is, in a row-major array; and how often each occurs. The last three
/// may be null. Waits for their number.
TWIN_API twin_result twin_unique(const twin_array* a, const twin_place* place, twin_array** values,
                                 twin_array** indices, twin_array** inverse, twin_array** counts);

/// Counts in equal bins from `range[0]` to `range[1]`. A null `range` spans the values, and waits
/// for them. `edges` may be null.
TWIN_API twin_result twin_histogram(const twin_array* a, int64_t bins, const double* range,
                                    const twin_array* weights, const twin_place* place,
                                    twin_array** counts, twin_array** edges);

/// Counts between ascending `edges`. Checking them may wait if a device has them.
TWIN_API twin_result twin_histogram_between(const twin_array* a, const twin_array* edges,
                                            const twin_array* weights, const twin_place* place,
                                            twin_array** counts);

/// How often each of 0, 1, 2 ... occurs in a vector. Waits for the greatest value.
TWIN_API twin_result twin_bincount(const twin_array* a, int64_t least_bins,
                                   const twin_array* weights, const twin_place* place,
                                   twin_array** counts);

// Indexing, as in twin/indexing.hpp.

/// What becomes of an index that is out of range. With TWIN_INDEX_CHECK a negative one counts from
/// the end and any other fails, and the check may wait if a device has the indices.
enum { TWIN_INDEX_CHECK = 0, TWIN_INDEX_WRAP = 1, TWIN_INDEX_CLIP = 2 };

/// As the `axis` of one array of indices, it counts all elements in logical row-major order.
enum { TWIN_FLAT = INT32_MIN };

/// `count` arrays of integers, which broadcast together and index consecutive axes from `axis`.
/// Their shape takes the place of those axes.
typedef struct twin_indices {
  int32_t count;
  const twin_array* arrays[TWIN_MAX_RANK];
  int32_t axis;
  int32_t mode;
} twin_indices;

/// A new array of the elements at `indices`.
TWIN_API twin_result twin_take(const twin_array* a, const twin_indices* indices,
                               const twin_place* place, twin_array** result);

/// `values` broadcast to the shape that twin_take would give, and convert as in twin_assign. Where
/// an index repeats, twin_put keeps the last value, and twin_add_at adds them all.
TWIN_API twin_result twin_put(twin_array* a, const twin_indices* indices,
                              const twin_operand* values, const twin_place* place);
TWIN_API twin_result twin_add_at(twin_array* a, const twin_indices* indices,
                                 const twin_operand* values, const twin_place* place);

/// For each of `indices`, the element with that index along `axis` and its own along the others.
TWIN_API twin_result twin_take_along_axis(const twin_array* a, const twin_array* indices,
                                          int32_t axis, int32_t mode, const twin_place* place,
                                          twin_array** result);

/// NumPy's `a[mask]` and `a[mask] = values`, where `mask` is TWIN_BOOL and has the leading extents
/// of `a`. They wait for the number that it picks, unless all get the same values.
TWIN_API twin_result twin_masked_select(const twin_array* a, const twin_array* mask,
                                        const twin_place* place, twin_array** result);
TWIN_API twin_result twin_masked_assign(twin_array* a, const twin_array* mask,
                                        const twin_operand* values, const twin_place* place);

/// The indices of the elements that are not zero, in a row-major matrix with a row for each axis.
/// Waits for their number.
TWIN_API twin_result twin_nonzero(const twin_array* a, const twin_place* place,
                                  twin_array** indices);

// More views, as in twin/views.hpp.

/// Axis `i` of the view is axis `axes[i]` of `a`.
TWIN_API twin_result twin_permute(const twin_array* a, int32_t count, const int32_t* axes,
                                  twin_array** view);

/// `a` repeated to a shape. The handle is read-only.
TWIN_API twin_result twin_broadcast_to(const twin_array* a, int32_t rank, const int64_t* extents,
                                       twin_array** view);

/// The elements in reverse order along some axes, or for null `axes` along all.
TWIN_API twin_result twin_flip(const twin_array* a, int32_t count, const int32_t* axes,
                               twin_array** view);

/// The elements (i, i + offset) of two axes. They become the last axis.
TWIN_API twin_result twin_diagonal(const twin_array* a, int64_t offset, int32_t first_axis,
                                   int32_t second_axis, twin_array** view);

/// Adds axes of extent 1, which have these positions in the view, or drops some.
TWIN_API twin_result twin_expand_dims(const twin_array* a, int32_t count, const int32_t* axes,
                                      twin_array** view);
TWIN_API twin_result twin_squeeze(const twin_array* a, int32_t count, const int32_t* axes,
                                  twin_array** view);

// New arrays from the elements of others, as in twin/rearranging.hpp.

/// Joins arrays along an axis that they have, or along a new one.
TWIN_API twin_result twin_concatenate(int32_t count, const twin_array* const* parts, int32_t axis,
                                      const twin_place* place, twin_array** result);
TWIN_API twin_result twin_stack(int32_t count, const twin_array* const* parts, int32_t axis,
                                const twin_place* place, twin_array** result);

/// Moves the elements round by `shifts[i]` along `axes[i]`. With null `axes`, one shift moves all
/// in logical row-major order.
TWIN_API twin_result twin_roll(const twin_array* a, int32_t count, const int64_t* shifts,
                               const int32_t* axes, const twin_place* place, twin_array** result);

/// What lies beyond the ends of 1 2 3.
enum {
  TWIN_PAD_CONSTANT = 0,  ///< `value`, or for null zero.
  TWIN_PAD_EDGE = 1,      ///< 1 1 | 1 2 3 | 3 3
  TWIN_PAD_WRAP = 2,      ///< 2 3 | 1 2 3 | 1 2
  TWIN_PAD_REFLECT = 3,   ///< 3 2 | 1 2 3 | 2 1
  TWIN_PAD_SYMMETRIC = 4  ///< 2 1 | 1 2 3 | 3 2
};

/// Adds `before[d]` and `after[d]` elements at the ends of each axis. `value` must be null in any
/// mode but TWIN_PAD_CONSTANT.
TWIN_API twin_result twin_pad(const twin_array* a, int32_t rank, const int64_t* before,
                              const int64_t* after, int32_t mode, const twin_operand* value,
                              const twin_place* place, twin_array** result);

/// The whole array, `repeats[d]` times along each axis.
TWIN_API twin_result twin_tile(const twin_array* a, int32_t rank, const int64_t* repeats,
                               const twin_place* place, twin_array** result);

/// Each slice along an axis, `counts` times: an integer, or a vector with one for each slice. It
/// may wait for their sum if a device has them.
TWIN_API twin_result twin_repeat(const twin_array* a, const twin_operand* counts, int32_t axis,
                                 const twin_place* place, twin_array** result);

/// A copy with zeros below, or above, the diagonal (i, i + offset) of the last two axes.
TWIN_API twin_result twin_triu(const twin_array* a, int64_t offset, const twin_place* place,
                               twin_array** result);
TWIN_API twin_result twin_tril(const twin_array* a, int64_t offset, const twin_place* place,
                               twin_array** result);

// Arrays that are computed at their place, as in twin/creation.hpp and twin/random.hpp.

/// `start, start + step, ...`, for as long as they come before `stop`. All are host values.
TWIN_API twin_result twin_arange(twin_type type, const twin_operand* start,
                                 const twin_operand* stop, const twin_operand* step,
                                 const twin_place* place, twin_array** result);

/// `count` evenly spaced values from `start`. The last is `stop`, or if `with_stop` is 0 one step
/// short of it.
TWIN_API twin_result twin_linspace(twin_type type, const twin_operand* start,
                                   const twin_operand* stop, int64_t count, int32_t with_stop,
                                   const twin_place* place, twin_array** result);

/// Ones at (i, i + offset), and zeros elsewhere.
TWIN_API twin_result twin_eye(twin_type type, int64_t rows, int64_t columns, int64_t offset,
                              twin_layout layout, const twin_place* place, twin_array** result);

/// A point in the stream of a seed, which is the same on every device and in every language.
typedef struct twin_generator {
  uint64_t seed;
  uint64_t position;  ///< The number of the next element.
} twin_generator;

/// Each fills `out` in logical row-major order, and moves `generator` past it. `high` is left out.
TWIN_API twin_result twin_random_uniform(twin_array* out, twin_generator* generator, double low,
                                         double high, const twin_place* place);
TWIN_API twin_result twin_random_normal(twin_array* out, twin_generator* generator, double mean,
                                        double deviation, const twin_place* place);
TWIN_API twin_result twin_random_integers(twin_array* out, twin_generator* generator, int64_t low,
                                          int64_t high, const twin_place* place);

// Products of any rank and numeric type, as in twin/products.hpp. New ones are row-major.

/// NumPy's `a @ b`: the matrices are in the last two axes, and the other axes broadcast.
TWIN_API twin_result twin_matmul(const twin_array* a, const twin_array* b, const twin_place* place,
                                 twin_array** product);
TWIN_API twin_result twin_matmul_into(twin_array* out, const twin_array* a, const twin_array* b,
                                      const twin_place* place);

/// The matrix of `a[i] * b[j]`, where each is taken in logical row-major order.
TWIN_API twin_result twin_outer(const twin_array* a, const twin_array* b, const twin_place* place,
                                twin_array** product);

/// Sums the products over `count` pairs of axes. The other axes of `a` come first, then those of
/// `b`.
TWIN_API twin_result twin_tensordot(const twin_array* a, const twin_array* b, int32_t count,
                                    const int32_t* axes_of_a, const int32_t* axes_of_b,
                                    const twin_place* place, twin_array** product);

// NOLINTEND(modernize-*)

#ifdef __cplusplus
}
#endif

#endif
