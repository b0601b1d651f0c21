! The maths of the Fortran module, used properly. Fortran's own intrinsics are the reference.
module fortran_maths
  use fortran_values
  implicit none (type, external)

  integer, parameter :: m(2, 3) = reshape([5, 0, -7, 9, 5, -7], [2, 3])

contains

  subroutine softmax_columns(m)
    type(twin_array), intent(in) :: m
    type(twin_array) :: each_column

    call twin_reduce(each_column, twin_reduce_max, m, dim=1, keep_dims=.true.)
    call twin_apply_into(m, twin_fn_subtract, m, each_column)
    call twin_apply_into(m, twin_fn_exp, m)
    call twin_reduce_into(each_column, twin_reduce_sum, m, dim=1, keep_dims=.true.)
    call twin_apply_into(m, twin_fn_divide, m, each_column)
    call twin_destroy(each_column)
  end subroutine

  subroutine fortran_keeps_a_softmax_on_the_device(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a
    type(twin_transfer_stats) :: before, after
    real(dp) :: e(2, 3)

    e = exp(real(m, dp))
    call twin_from(a, real(m, dp), gpu)
    before = twin_stats()
    call softmax_columns(a)
    after = twin_stats()
    call check(after%bytes_to_host == before%bytes_to_host, "nothing comes down")
    call gives(a, e / spread(sum(e, 1), 1, 2), "softmax")
  end subroutine

  subroutine fortran_clusters_by_k_means(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: points, centres, spaced, offsets, distances, labels, counts
    integer :: pass

    call twin_from(points, reshape([real(dp) :: 0, 0, 10, 10, 2, 0, 12, 10, 1, 3], [2, 5]), gpu)
    call twin_from(centres, reshape([real(dp) :: 0, 0, 2, 0], [2, 2]), gpu)
    do pass = 1, 3
      call twin_destroy(labels)
      call twin_expand_dims(spaced, centres, 3)
      call twin_expand_dims(counts, points, 2)
      call twin_apply(offsets, twin_fn_subtract, counts, spaced)
      call twin_destroy(counts)
      call twin_reduce(distances, twin_reduce_norm, offsets, dim=1)
      call twin_reduce(labels, twin_reduce_argmin, distances, dim=1)
      call twin_bincount(counts, labels, least_bins=2)
      call twin_assign(centres, 0)
      call twin_add_at(centres, labels, points, dim=2, mode=twin_index_clip)
      call twin_apply_into(centres, twin_fn_divide, centres, counts)
      call drop([spaced, offsets, distances, counts])
    end do
    call gives(labels, [1, 2, 1, 2, 1], "labels")
    call gives(centres, reshape([1, 1, 11, 10], [2, 2]), "centres")
    call twin_destroy(points)
  end subroutine

  !> C's cases check the value of each row. Here each constant must reach the same row.
  subroutine fortran_has_every_row(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, r

    call twin_from(a, m)
#define TWIN_FUNCTION(number, name, constant, numpy, operands, domain, result, description) \
    call try_function(constant, number, operands)
#include "twin/detail/functions.inc"
#define TWIN_REDUCTION(number, name, constant, numpy, domain, result, description) \
    call try_reduction(constant, number)
#include "twin/detail/reductions.inc"
    call twin_destroy(a)

  contains

    subroutine try_function(constant, number, operands)
      integer, intent(in) :: constant, number, operands

      if (operands == 1) call twin_apply(r, constant, a, place=gpu)
      if (operands == 2) call twin_apply(r, constant, a, 2, place=gpu)
      if (operands == 3) call twin_apply(r, constant, a, 2, a, gpu)
      call check(all(twin_shape(r) == shape(m)), "the shape of a function's result")
      call check(constant == number, "a function's number")
      call twin_destroy(r)
    end subroutine

    subroutine try_reduction(constant, number)
      integer, intent(in) :: constant, number

      call twin_reduce(r, constant, a, 2, place=gpu)
      call check(all(twin_shape(r) == [2]), "the shape of a reduction's result")
      call check(constant == number, "a reduction's number")
      call twin_destroy(r)
    end subroutine
  end subroutine

  subroutine fortran_takes_any_operand(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, row, turned, r, z
    complex(dp) :: seen

    call twin_from(a, m, gpu)
    call twin_from(row, [0.5, 1.5, 2.5])
    call twin_apply(r, twin_fn_add, a, row)
    call gives(r, m + spread([0.5_dp, 1.5_dp, 2.5_dp], 1, 2), "a vector is a row")
    call twin_apply(r, twin_fn_subtract, 1_c_int64_t, a)
    call check(twin_type(r) == twin_int32, "a weak integer")
    call gives(r, 1 - m, "a value first")
    call twin_apply(r, twin_fn_multiply, row, 2.0_dp)
    call check(twin_type(r) == twin_float32, "a weak real")
    call gives(r, [1, 3, 5], "a double")
    call twin_apply(r, twin_fn_clip, a, -1_c_int16_t, 6_c_int16_t)
    call gives(r, min(max(m, -1), 6), "narrow integers")
    call twin_apply(r, twin_fn_where, .true., 0.25, a)
    call gives(r, 0 * m + 0.25_dp, "a logical and a single")
    call twin_apply(r, twin_fn_logical_or, a, .false._c_bool)
    call gives(r, merge(1, 0, m /= 0), "a logical of C")
    call twin_apply(z, twin_fn_add, a, (1.0, -2.0))
    call twin_apply_into(z, twin_fn_multiply, z, (0.0_dp, 1.0_dp))
    call twin_get(z, [1, 1], seen)
    call check(seen == (2, 6), "complex values")

    call twin_transposed(turned, a)
    call twin_apply(r, twin_fn_negate, turned)
    call gives(r, -transpose(m), "a result of a transposed view")
    call twin_cast(r, turned, twin_bfloat16)
    call check(twin_type(r) == twin_bfloat16, "the type of a cast")
    call gives(r, transpose(m), "cast")
    call drop([a, row, turned, z])
  end subroutine

  subroutine fortran_reduces_along_dimensions(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, cube, r
    integer :: c(2, 3, 4), k

    c = reshape([(mod(7 * k, 11), k = 1, size(c))], shape(c))
    call twin_from(a, m, gpu)
    call twin_from(cube, c, gpu)
    call twin_reduce(r, twin_reduce_sum, cube, 2)
    call gives(r, sum(c, 2), "sum")
    call twin_reduce(r, twin_reduce_max, cube, [3, 1], type=twin_float32)
    call check(twin_type(r) == twin_float32, "the type of a reduction")
    call gives(r, maxval(maxval(c, 3), 1), "two dimensions")
    call twin_reduce(r, twin_reduce_variance, a, 1, correction=1.0_dp)
    call gives(r, (m(1, :) - m(2, :))**2 / 2.0_dp, "variance")
    do k = 1, 3
      call twin_reduce(r, twin_reduce_argmin, cube, k)
      call gives(r, minloc(c, k), "minloc")
    end do
    call twin_reduce(r, twin_reduce_argmax, a)
    call gives(r, maxloc([m], 1), "a position in array element order")
    call twin_reduce(r, twin_reduce_argmax, cube, [1, 2], keep_dims=.true.)
    call gives(r, reshape(maxloc(reshape(c, [6, 4]), 1), [1, 1, 4]), "a position in a slice")
    call twin_create(r, twin_int64, 2)
    call twin_reduce_into(r, twin_reduce_argmin, a, 2)
    call gives(r, minloc(m, 2), "positions into an array")

    call twin_accumulate(r, twin_reduce_sum, a)
    call gives(r, reshape([5, 5, -7, 2, 5, -2], [2, 3]), "a running sum")
    call twin_accumulate_into(a, twin_reduce_max, a, 2)
    call gives(a, reshape([5, 0, 5, 9, 5, 9], [2, 3]), "a running maximum")
    call twin_destroy(cube)
  end subroutine

  subroutine fortran_sorts_and_counts(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, v, w, r, order, firsts, which, counts, edges

    call twin_from(a, m, gpu)
    call twin_from(v, [1, 3, 3, 5])
    call twin_from(w, [0.5, 1.0, 2.0, 4.0])
    call twin_sort(r, a)
    call gives(r, reshape([0, 5, -7, 9, -7, 5], [2, 3]), "sort")
    call twin_argsort(order, a, 2, descending=.true.)
    call twin_take_along_axis(r, a, order, 2)
    call gives(r, reshape([5, 9, 5, 0, -7, -7], [2, 3]), "take_along_axis")
    call gives(order, reshape([1, 2, 3, 1, 2, 3], [2, 3]), "argsort")
    call twin_searchsorted(r, v, a)
    call gives(r, reshape([4, 1, 1, 5, 4, 1], [2, 3]), "searchsorted")
    call twin_searchsorted(r, v, 3, right=.true.)
    call gives(r, 4, "searchsorted on the right")
    call twin_unique(r, a)
    call gives(r, [-7, 0, 5, 9], "unique")
    call twin_unique(r, a, firsts, which, counts)
    call twin_destroy(r)
    call gives(firsts, [3, 2, 1, 4], "where each first occurs")
    call gives(which, reshape([3, 2, 1, 4, 3, 1], [2, 3]), "the inverse")
    call gives(counts, [2, 1, 2, 1], "how often each occurs")

    call twin_histogram(r, a, 2, edges=edges)
    call gives(r, [3, 3], "histogram")
    call gives(edges, [-7, 1, 9], "edges")
    call twin_histogram(r, v, 2, [0.0_dp, 4.0_dp], w)
    call gives(r, [0.5_dp, 3.0_dp], "a weighted histogram")
    call twin_histogram_between(r, a, v)
    call gives(r, [0, 0, 2], "histogram_between")
    call twin_bincount(r, v, 6, w)
    call gives(r, [real(dp) :: 0.5, 0, 3, 0, 4, 0], "bincount")
    call twin_sort_into(a, a, 2)
    call gives(a, reshape([-7, -7, 5, 0, 5, 9], [2, 3]), "sort_into")
    call drop([v, w])
  end subroutine

  subroutine fortran_indexes_from_one(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, rows, columns, far, mask, values, r
    integer :: expected(2, 3), flat(6)

    flat = [m]
    call twin_from(a, m, gpu)
    call twin_from(rows, [2, 1, 2])
    call twin_from(columns, [3_c_int64_t, 2_c_int64_t, 2_c_int64_t], gpu)
    call twin_from(far, int([0, 8, -127], c_int8_t))
    call twin_take(r, a, columns, dim=2)
    call gives(r, m(:, [3, 2, 2]), "a vector subscript")
    call twin_take(r, a, [rows, columns])
    call gives(r, [m(2, 3), m(1, 2), m(2, 2)], "pairs of subscripts")
    call twin_take(r, a, columns)
    call gives(r, flat([3, 2, 2]), "array element order")
    call twin_take(r, a, far, mode=twin_index_wrap)
    call gives(r, flat([6, 2, 5]), "wrap")
    call twin_take(r, a, far, mode=twin_index_clip)
    call gives(r, flat([1, 6, 1]), "clip")

    call twin_apply(mask, twin_fn_greater, a, 0)
    call twin_masked_select(r, a, mask)
    call gives(r, pack(m, m > 0), "pack")
    call twin_nonzero(r, mask)
    call gives(r, reshape([1, 1, 2, 2, 1, 3], [2, 3]), "nonzero")
    call twin_from(values, [10, 20, 30])
    call twin_masked_assign(a, mask, values)
    expected = unpack([10, 20, 30], m > 0, m)
    call twin_put(a, columns, values)
    expected(1, 2) = 10
    expected(2, 1) = 30
    call twin_add_at(a, rows, 1, dim=1)
    expected = expected + spread([1, 2], 2, 3)

    call twin_destroy(mask)
    call twin_from(mask, logical([.false., .true.], c_bool))
    call twin_masked_select(r, a, mask)
    call gives(r, expected(2:2, :), "a mask of rows")
    call gives(a, expected, "masked_assign, put and add_at")
    call drop([rows, columns, far, mask, values])
  end subroutine

  subroutine fortran_views_and_rearranges(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, v, wide, r
    integer, pointer :: p(:, :)

    nullify (p)
    call twin_from(a, m, gpu)
    call twin_from(v, [1, 2, 3])
    call twin_expand_dims(wide, a, [4, 1])
    call twin_permute(r, wide, [3, 1, 2, 4])
    call gives(r, reshape(transpose(m), [3, 1, 2, 1]), "permute", view=.true.)
    call twin_squeeze(r, wide, 1)
    call gives(r, reshape(m, [2, 3, 1]), "squeeze", view=.true.)
    call twin_flip(r, a, 2)
    call gives(r, m(:, 3:1:-1), "flip", view=.true.)
    call twin_flip(r, a)
    call gives(r, m(2:1:-1, 3:1:-1), "flip all", view=.true.)
    call twin_diagonal(r, a, 1)
    call gives(r, [m(1, 2), m(2, 3)], "diagonal", view=.true.)
    call twin_diagonal(r, a, 1, [2, 1])
    call gives(r, [m(2, 1)], "a diagonal of other dimensions", view=.true.)
    call twin_broadcast_to(r, v, [2, 3])
    call twin_read(r, p)
    call check(all(p == spread([1, 2, 3], 1, 2)), "a pointer to a broadcast")
    call twin_restore(r, p)
    call twin_destroy(r)

    call twin_concatenate(r, [a, a], 2)
    call gives(r, reshape([m, m], [2, 6]), "concatenate")
    call twin_roll(r, v, 1)
    call twin_destroy(wide)
    call twin_stack(wide, [v, r], 2)
    call gives(wide, reshape([1, 2, 3, 3, 1, 2], [3, 2]), "stack")
    call twin_destroy(r)
    call twin_roll(r, a, [1, -1], [1, 2])
    call gives(r, cshift(cshift(m, -1, 1), 1, 2), "roll")
    call twin_roll(r, a, 1)
    call gives(r, reshape(cshift([m], -1), shape(m)), "roll in array element order")
    call twin_pad(r, a, [0, 1], [0, 0], value=4)
    call gives(r, reshape([4, 4, m], [2, 4]), "pad")
    call twin_pad(r, v, 2, 1, twin_pad_reflect)
    call gives(r, [3, 2, 1, 2, 3, 2], "reflect")
    call twin_tile(r, a, [1, 2])
    call gives(r, reshape([m, m], [2, 6]), "tile")
    call twin_repeat(r, a, v, 2)
    call gives(r, m(:, [1, 2, 2, 3, 3, 3]), "repeat")
    call twin_triu(r, a, 1)
    call gives(r, reshape([0, 0, -7, 0, 5, -7], [2, 3]), "triu")
    call twin_tril(r, a)
    call gives(r, reshape([5, 0, 0, 9, 0, 0], [2, 3]), "tril")
    call drop([a, v])
  end subroutine

  subroutine fortran_makes_arrays(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: r
    type(twin_generator) :: generator
    real(dp) :: stream(6), x(6400)
    integer :: dice(1000)

    call twin_arange(r, twin_int32, 1, 4, place=gpu)
    call gives(r, [1, 2, 3], "arange")
    call twin_arange(r, twin_float64, 1, 0, -0.5)
    call gives(r, [1.0_dp, 0.5_dp], "arange with a step")
    call twin_linspace(r, twin_float64, 0, 3.0, 4)
    call gives(r, [0, 1, 2, 3], "linspace")
    call twin_linspace(r, twin_float64, 0, 4, 2, with_stop=.false.)
    call gives(r, [0, 2], "linspace without its stop")
    call twin_eye(r, twin_float32, 2)
    call gives(r, reshape([1, 0, 0, 1], [2, 2]), "the identity")
    call twin_eye(r, twin_int8, 2, 3, 1)
    call gives(r, reshape([0, 0, 1, 0, 0, 1], [2, 3]), "eye")

    generator = twin_generator(seed=7)
    call twin_create(r, twin_float64, 6)
    call twin_random_uniform(r, generator)
    call twin_copy(r, stream)
    call check(all(stream > 0 .and. stream < 1) .and. generator%position == 6, "uniform")
    call twin_destroy(r)
    generator%position = 0
    call twin_create(r, twin_float64, [2, 3])
    call twin_random_uniform(r, generator, 1.0_dp, 3.0_dp)
    call gives(r, reshape(1 + 2 * stream, [2, 3]), "a stream in array element order")
    call twin_create(r, twin_float64, size(x))
    call twin_random_normal(r, generator, mean=5.0_dp)
    call twin_copy(r, x)
    call check(abs(sum(x) / size(x) - 5) < 0.05 .and. abs(norm2(x - 5) - 80) < 3, "normal")
    call twin_destroy(r)
    call twin_create(r, twin_int32, size(dice))
    call twin_random_integers(r, generator, 1, 7)
    call twin_copy(r, dice)
    call check(minval(dice) == 1 .and. maxval(dice) == 6, "integers")
    call twin_destroy(r)
  end subroutine

  subroutine fortran_multiplies(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, b, v, r

    call twin_from(a, m, gpu)
    call twin_from(b, counting(3, 4))
    call twin_from(v, [1, -2])
    call twin_matmul(r, a, b)
    call twin_resize(r, 3)
    call gives(r, matmul(m, counting(3, 3)), "a product is an array like any other")
    call twin_create(r, twin_float32, [2, 4])
    call twin_matmul_into(r, a, b)
    call gives(r, matmul(m, counting(3, 4)), "matmul_into")
    call twin_outer(r, a, v)
    call gives(r, reshape([m, -2 * m], [6, 2]), "outer")
    call twin_tensordot(r, b, a, 1, 2)
    call gives(r, reshape(matmul(m, counting(3, 4)), [4, 2], order=[2, 1]), "tensordot")
    call drop([a, b, v])
  end subroutine
end module
