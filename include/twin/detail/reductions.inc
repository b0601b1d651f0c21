/* The table of reductions, which works as functions.inc does. The result rules are described in
   reduction_core.hpp.

   number, name, constant in C and Fortran, name in NumPy, domain, result, description */

TWIN_REDUCTION(0, sum, TWIN_REDUCE_SUM, "sum", any, total, "The sum, or 0 of no elements. Integers wrap around, and floats are added as doubles.")
TWIN_REDUCTION(8, prod, TWIN_REDUCE_PROD, "prod", any, total, "The product, or 1 of no elements, computed as sum is.")
TWIN_REDUCTION(9, mean, TWIN_REDUCE_MEAN, "mean", any, average, "The sum over the number of elements.")
TWIN_REDUCTION(10, variance, TWIN_REDUCE_VARIANCE, "var", any, spread, "The mean square of the distance from the mean.")
TWIN_REDUCTION(11, stddev, TWIN_REDUCE_STDDEV, "std", any, spread, "The square root of the variance.")
TWIN_REDUCTION(1, abs_sum, TWIN_REDUCE_ABS_SUM, "", any, magnitudes, "The sum of the magnitudes. Unlike BLAS, it takes the modulus.")
TWIN_REDUCTION(2, norm, TWIN_REDUCE_NORM, "", any, spread, "The Euclidean or Frobenius norm, with no overflow or underflow on the way.")
TWIN_REDUCTION(3, min, TWIN_REDUCE_MIN, "min", ordered, element, "The least element, or NaN if there is one.")
TWIN_REDUCTION(4, max, TWIN_REDUCE_MAX, "max", ordered, element, "The greatest element, or NaN if there is one.")
TWIN_REDUCTION(5, argmin, TWIN_REDUCE_ARGMIN, "argmin", ordered, position, "The position of the first NaN, or else of the first least element.")
TWIN_REDUCTION(6, argmax, TWIN_REDUCE_ARGMAX, "argmax", ordered, position, "The position of the first NaN, or else of the first greatest element.")
TWIN_REDUCTION(12, abs_argmin, TWIN_REDUCE_ABS_ARGMIN, "", any, position, "argmin of the magnitudes.")
TWIN_REDUCTION(7, abs_argmax, TWIN_REDUCE_ABS_ARGMAX, "", any, position, "argmax of the magnitudes.")
TWIN_REDUCTION(13, any, TWIN_REDUCE_ANY, "any", any, truth, "Whether some element is not zero.")
TWIN_REDUCTION(14, all_of, TWIN_REDUCE_ALL, "all", any, truth, "Whether no element is zero.")
TWIN_REDUCTION(15, count_nonzero, TWIN_REDUCE_COUNT_NONZERO, "count_nonzero", any, count, "The number of elements that are not zero.")
