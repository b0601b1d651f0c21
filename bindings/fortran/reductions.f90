! Reductions along dimensions, and running ones. As in NumPy, any total of integers has 64 bits.
module twinarray_reductions
  use twinarray_positions
  implicit none (type, external)
  private
  public :: twin_reduce, twin_reduce_into, twin_accumulate, twin_accumulate_into

contains

  !> A reduction, such as twin_reduce_sum, along one dimension, several or by default all. With
  !> `keep_dims` they stay, with extent 1. `type` is the result's, and `correction` is what a
  !> variance or a deviation takes off the number of elements.
  subroutine twin_reduce(result, reduction, a, dim, keep_dims, type, correction, place, stat, &
    errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: reduction
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: dim(..)
    logical, intent(in), optional :: keep_dims
    integer, intent(in), optional :: type
    real(c_double), intent(in), optional :: correction
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_reduce", handle_of(place))
    call reduce(work, reduction, a, dim, keep_dims, type, correction, made)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> twin_reduce, written to an array of the result's type and shape.
  subroutine twin_reduce_into(out, reduction, a, dim, keep_dims, type, correction, place, stat, &
    errmsg)
    type(twin_array), intent(in) :: out, a
    integer, intent(in) :: reduction
    type(*), intent(in), optional :: dim(..)
    logical, intent(in), optional :: keep_dims
    integer, intent(in), optional :: type
    real(c_double), intent(in), optional :: correction
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made

    work = steps("twin_reduce_into", handle_of(place))
    call reduce(work, reduction, a, dim, keep_dims, type, correction, made, out)
    call conclude(work, stat, errmsg)
  end subroutine

  !> The running sum, product, min or max along a dimension, by default the first.
  subroutine twin_accumulate(result, reduction, a, dim, type, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: reduction
    type(twin_array), intent(in) :: a
    integer, intent(in), optional :: dim, type
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: axis

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_accumulate", handle_of(place))
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_accumulate(reduction, a%handle, axis, value_or(type, 0), &
      work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> twin_accumulate, written to an array of the same shape, and in that array's type.
  subroutine twin_accumulate_into(out, reduction, a, dim, place, stat, errmsg)
    type(twin_array), intent(in) :: out, a
    integer, intent(in) :: reduction
    integer, intent(in), optional :: dim
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axis

    work = steps("twin_accumulate_into", handle_of(place))
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_accumulate_into(out%handle, reduction, a%handle, axis, &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> Leaves the result in `out` if that is present, else in `made`.
  subroutine reduce(work, reduction, a, dim, keep_dims, type, correction, made, out)
    type(steps), intent(inout) :: work
    integer, intent(in) :: reduction
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: dim(..)
    logical, intent(in), optional :: keep_dims
    integer, intent(in), optional :: type
    real(c_double), intent(in), optional :: correction
    type(twin_array), intent(out) :: made
    type(twin_array), intent(in), optional :: out
    type(c_reduction_properties) :: row
    type(c_reduce_options) :: options
    type(array_properties) :: info
    type(twin_array) :: turned
    integer(c_int32_t), target :: axes(twin_max_rank)

    work%code = c_reduction_info(reduction, row)
    options = c_reduce_options(keep_dims=flag_of(keep_dims), type=value_or(type, 0))
    if (present(correction)) options%correction = correction
    if (present(dim)) then
      call read_dims(work, dim, a, axes, options%axis_count)
      options%axes = c_loc(axes)
    end if
    call inquire_about(work, a, info)
    if (.not. going(work)) return

    if (row%gives_position /= 0) then
      turned = a
      call reverse(work, turned)
      axes(:options%axis_count) = info%rank - 1 - axes(:options%axis_count)
      if (going(work)) &
        work%code = c_reduce(reduction, turned%handle, options, work%place, made%handle)
      call keep(work, made)
      call reverse(work, made)
      call count_from_one(work, made)
      if (going(work) .and. present(out)) work%code = c_copy(made%handle, out%handle, work%place)
    else if (present(out)) then
      work%code = c_reduce_into(out%handle, reduction, a%handle, options, work%place)
    else
      work%code = c_reduce(reduction, a%handle, options, work%place, made%handle)
    end if
  end subroutine
end module
