! twin/maths.h, as Fortran sees it.
module twinarray_c_maths
  use, intrinsic :: iso_c_binding
  implicit none (type, external)

  integer(c_int32_t), parameter :: flat_axis = ibset(0_c_int32_t, 31)

  !> A point in the stream of a seed, which is the same on every device and in every language.
  type, bind(c) :: twin_generator
    integer(c_int64_t) :: seed = 0, position = 0
  end type

  type, bind(c) :: c_operand
    type(c_ptr) :: array = c_null_ptr
    integer(c_int32_t) :: type = 0
    integer(c_int64_t) :: whole = 0
    real(c_double) :: parts(2) = 0
  end type

  type, bind(c) :: c_reduction_properties
    type(c_ptr) :: name = c_null_ptr, description = c_null_ptr
    integer(c_int32_t) :: gives_position = 0
  end type

  type, bind(c) :: c_reduce_options
    integer(c_int32_t) :: axis_count = 0
    type(c_ptr) :: axes = c_null_ptr
    integer(c_int32_t) :: keep_dims = 0, type = 0
    real(c_double) :: correction = 0
  end type

  type, bind(c) :: c_indices
    integer(c_int32_t) :: count = 0
    type(c_ptr) :: arrays(8) = c_null_ptr
    integer(c_int32_t) :: axis = 0, mode = 0
  end type

  interface
    logical(c_bool) function c_read_operand(given, operand) bind(c, name="twin_fortran_operand")
      import
      type(*), intent(in) :: given(..)
      type(c_operand), intent(out) :: operand
    end function
    integer(c_int32_t) function c_apply(function, count, operands, place, result) &
        bind(c, name="twin_apply")
      import
      integer(c_int32_t), value :: function, count
      type(c_operand), intent(in) :: operands(*)
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_apply_into(out, function, count, operands, place) &
        bind(c, name="twin_apply_into")
      import
      type(c_ptr), value :: out, place
      integer(c_int32_t), value :: function, count
      type(c_operand), intent(in) :: operands(*)
    end function
    integer(c_int32_t) function c_cast(a, type, place, result) bind(c, name="twin_cast")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: type
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_assign(out, values, place) bind(c, name="twin_assign")
      import
      type(c_ptr), value :: out, place
      type(c_operand), intent(in) :: values
    end function
    integer(c_int32_t) function c_reduction_info(reduction, info) &
        bind(c, name="twin_reduction_info")
      import
      integer(c_int32_t), value :: reduction
      type(c_reduction_properties), intent(inout) :: info
    end function
    integer(c_int32_t) function c_reduce(reduction, a, options, place, result) &
        bind(c, name="twin_reduce")
      import
      integer(c_int32_t), value :: reduction
      type(c_ptr), value :: a, place
      type(c_reduce_options), intent(in) :: options
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_reduce_into(out, reduction, a, options, place) &
        bind(c, name="twin_reduce_into")
      import
      type(c_ptr), value :: out, a, place
      integer(c_int32_t), value :: reduction
      type(c_reduce_options), intent(in) :: options
    end function
    integer(c_int32_t) function c_accumulate(reduction, a, axis, type, place, result) &
        bind(c, name="twin_accumulate")
      import
      integer(c_int32_t), value :: reduction, axis, type
      type(c_ptr), value :: a, place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_accumulate_into(out, reduction, a, axis, place) &
        bind(c, name="twin_accumulate_into")
      import
      type(c_ptr), value :: out, a, place
      integer(c_int32_t), value :: reduction, axis
    end function
    integer(c_int32_t) function c_sort(a, axis, order, place, sorted) bind(c, name="twin_sort")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: axis, order
      type(c_ptr), intent(inout) :: sorted
    end function
    integer(c_int32_t) function c_sort_into(out, a, axis, order, place) &
        bind(c, name="twin_sort_into")
      import
      type(c_ptr), value :: out, a, place
      integer(c_int32_t), value :: axis, order
    end function
    integer(c_int32_t) function c_argsort(a, axis, order, place, positions) &
        bind(c, name="twin_argsort")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: axis, order
      type(c_ptr), intent(inout) :: positions
    end function
    integer(c_int32_t) function c_searchsorted(sorted, values, side, place, positions) &
        bind(c, name="twin_searchsorted")
      import
      type(c_ptr), value :: sorted, place
      type(c_operand), intent(in) :: values
      integer(c_int32_t), value :: side
      type(c_ptr), intent(inout) :: positions
    end function
    integer(c_int32_t) function c_unique(a, place, values, indices, inverse, counts) &
        bind(c, name="twin_unique")
      import
      type(c_ptr), value :: a, place
      type(c_ptr), intent(inout) :: values
      type(c_ptr), intent(inout), optional :: indices, inverse, counts
    end function
    integer(c_int32_t) function c_histogram(a, bins, range, weights, place, counts, edges) &
        bind(c, name="twin_histogram")
      import
      type(c_ptr), value :: a, weights, place
      integer(c_int64_t), value :: bins
      real(c_double), intent(in), optional :: range(2)
      type(c_ptr), intent(inout) :: counts, edges
    end function
    integer(c_int32_t) function c_histogram_between(a, edges, weights, place, counts) &
        bind(c, name="twin_histogram_between")
      import
      type(c_ptr), value :: a, edges, weights, place
      type(c_ptr), intent(inout) :: counts
    end function
    integer(c_int32_t) function c_bincount(a, least_bins, weights, place, counts) &
        bind(c, name="twin_bincount")
      import
      type(c_ptr), value :: a, weights, place
      integer(c_int64_t), value :: least_bins
      type(c_ptr), intent(inout) :: counts
    end function
    integer(c_int32_t) function c_take(a, indices, place, result) bind(c, name="twin_take")
      import
      type(c_ptr), value :: a, place
      type(c_indices), intent(in) :: indices
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_put(a, indices, values, place) bind(c, name="twin_put")
      import
      type(c_ptr), value :: a, place
      type(c_indices), intent(in) :: indices
      type(c_operand), intent(in) :: values
    end function
    integer(c_int32_t) function c_add_at(a, indices, values, place) bind(c, name="twin_add_at")
      import
      type(c_ptr), value :: a, place
      type(c_indices), intent(in) :: indices
      type(c_operand), intent(in) :: values
    end function
    integer(c_int32_t) function c_take_along_axis(a, indices, axis, mode, place, result) &
        bind(c, name="twin_take_along_axis")
      import
      type(c_ptr), value :: a, indices, place
      integer(c_int32_t), value :: axis, mode
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_masked_select(a, mask, place, result) &
        bind(c, name="twin_masked_select")
      import
      type(c_ptr), value :: a, mask, place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_masked_assign(a, mask, values, place) &
        bind(c, name="twin_masked_assign")
      import
      type(c_ptr), value :: a, mask, place
      type(c_operand), intent(in) :: values
    end function
    integer(c_int32_t) function c_nonzero(a, place, indices) bind(c, name="twin_nonzero")
      import
      type(c_ptr), value :: a, place
      type(c_ptr), intent(inout) :: indices
    end function
    integer(c_int32_t) function c_permute(a, count, axes, view) bind(c, name="twin_permute")
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: axes(*)
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_broadcast_to(a, rank, extents, view) &
        bind(c, name="twin_broadcast_to")
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_flip(a, count, axes, view) bind(c, name="twin_flip")
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in), optional :: axes(*)
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_diagonal(a, offset, first_axis, second_axis, view) &
        bind(c, name="twin_diagonal")
      import
      type(c_ptr), value :: a
      integer(c_int64_t), value :: offset
      integer(c_int32_t), value :: first_axis, second_axis
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_expand_dims(a, count, axes, view) bind(c, name="twin_expand_dims")
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: axes(*)
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_squeeze(a, count, axes, view) bind(c, name="twin_squeeze")
      import
      type(c_ptr), value :: a
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: axes(*)
      type(c_ptr), intent(inout) :: view
    end function
    integer(c_int32_t) function c_concatenate(count, parts, axis, place, result) &
        bind(c, name="twin_concatenate")
      import
      integer(c_int32_t), value :: count, axis
      type(c_ptr), intent(in) :: parts(*)
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_stack(count, parts, axis, place, result) &
        bind(c, name="twin_stack")
      import
      integer(c_int32_t), value :: count, axis
      type(c_ptr), intent(in) :: parts(*)
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_roll(a, count, shifts, axes, place, result) &
        bind(c, name="twin_roll")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: count
      integer(c_int64_t), intent(in) :: shifts(*)
      integer(c_int32_t), intent(in), optional :: axes(*)
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_pad(a, rank, before, after, mode, value, place, result) &
        bind(c, name="twin_pad")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: rank, mode
      integer(c_int64_t), intent(in) :: before(*), after(*)
      type(c_operand), intent(in), optional :: value
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_tile(a, rank, repeats, place, result) bind(c, name="twin_tile")
      import
      type(c_ptr), value :: a, place
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: repeats(*)
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_repeat(a, counts, axis, place, result) bind(c, name="twin_repeat")
      import
      type(c_ptr), value :: a, place
      type(c_operand), intent(in) :: counts
      integer(c_int32_t), value :: axis
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_triu(a, offset, place, result) bind(c, name="twin_triu")
      import
      type(c_ptr), value :: a, place
      integer(c_int64_t), value :: offset
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_tril(a, offset, place, result) bind(c, name="twin_tril")
      import
      type(c_ptr), value :: a, place
      integer(c_int64_t), value :: offset
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_arange(type, start, stop, step, place, result) &
        bind(c, name="twin_arange")
      import
      integer(c_int32_t), value :: type
      type(c_operand), intent(in) :: start, stop, step
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_linspace(type, start, stop, count, with_stop, place, result) &
        bind(c, name="twin_linspace")
      import
      integer(c_int32_t), value :: type, with_stop
      type(c_operand), intent(in) :: start, stop
      integer(c_int64_t), value :: count
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_eye(type, rows, columns, offset, layout, place, result) &
        bind(c, name="twin_eye")
      import
      integer(c_int32_t), value :: type, layout
      integer(c_int64_t), value :: rows, columns, offset
      type(c_ptr), value :: place
      type(c_ptr), intent(inout) :: result
    end function
    integer(c_int32_t) function c_random_uniform(out, generator, low, high, place) &
        bind(c, name="twin_random_uniform")
      import
      type(c_ptr), value :: out, place
      type(twin_generator), intent(inout) :: generator
      real(c_double), value :: low, high
    end function
    integer(c_int32_t) function c_random_normal(out, generator, mean, deviation, place) &
        bind(c, name="twin_random_normal")
      import
      type(c_ptr), value :: out, place
      type(twin_generator), intent(inout) :: generator
      real(c_double), value :: mean, deviation
    end function
    integer(c_int32_t) function c_random_integers(out, generator, low, high, place) &
        bind(c, name="twin_random_integers")
      import
      type(c_ptr), value :: out, place
      type(twin_generator), intent(inout) :: generator
      integer(c_int64_t), value :: low, high
    end function
    integer(c_int32_t) function c_matmul(a, b, place, product) bind(c, name="twin_matmul")
      import
      type(c_ptr), value :: a, b, place
      type(c_ptr), intent(inout) :: product
    end function
    integer(c_int32_t) function c_matmul_into(out, a, b, place) bind(c, name="twin_matmul_into")
      import
      type(c_ptr), value :: out, a, b, place
    end function
    integer(c_int32_t) function c_outer(a, b, place, product) bind(c, name="twin_outer")
      import
      type(c_ptr), value :: a, b, place
      type(c_ptr), intent(inout) :: product
    end function
    integer(c_int32_t) function c_tensordot(a, b, count, axes_of_a, axes_of_b, place, product) &
        bind(c, name="twin_tensordot")
      import
      type(c_ptr), value :: a, b, place
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: axes_of_a(*), axes_of_b(*)
      type(c_ptr), intent(inout) :: product
    end function
  end interface
end module
