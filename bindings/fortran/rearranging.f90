! New arrays from the elements of others, as NumPy's functions of these names make them.
module twinarray_rearranging
  use twinarray_steps
  implicit none (type, external)
  private
  public :: twin_concatenate, twin_stack, twin_roll, twin_pad, twin_tile, twin_repeat, &
    twin_triu, twin_tril

contains

  !> Joins arrays end to end along a dimension that they have.
  subroutine twin_concatenate(result, parts, dim, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: parts(:)
    integer, intent(in) :: dim
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: axis
    type(c_ptr) :: handles(size(parts))

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_concatenate", handle_of(place))
    axis = 0
    if (size(parts) > 0) call read_dim(work, dim, parts(1), axis)
    handles = parts%handle
    if (going(work)) work%code = c_concatenate(size(parts), handles, axis, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Joins arrays of one shape along a new dimension.
  subroutine twin_stack(result, parts, dim, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: parts(:)
    integer, intent(in) :: dim
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: axis
    type(c_ptr) :: handles(size(parts))

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_stack", handle_of(place))
    axis = 0
    if (size(parts) > 0) call read_dim(work, dim, parts(1), axis, added=1)
    handles = parts%handle
    if (going(work)) work%code = c_stack(size(parts), handles, axis, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> As `cshift` by `-shift`, with a shift for each of `dim`. Without `dim`, one shift moves all the
  !> elements.
  subroutine twin_roll(result, a, shift, dim, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: shift(..)
    type(*), intent(in), optional :: dim(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, turned
    integer(c_int64_t) :: list(twin_max_rank)
    integer(c_int32_t) :: axes(twin_max_rank), count, shifts

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_roll", handle_of(place))
    call read_list(work, "shift", shift, list, shifts)
    if (present(dim)) then
      call read_dims(work, dim, a, axes, count)
      if (count /= shifts) call refuse(work, twin_shape_error, "`shift` and `dim` differ in size")
      if (going(work)) work%code = c_roll(a%handle, count, list, axes, work%place, made%handle)
    else
      turned = a
      call reverse(work, turned)
      if (going(work)) work%code = c_roll(turned%handle, shifts, list, place=work%place, &
        result=made%handle)
      call keep(work, made)
      if (.not. c_associated(turned%handle, a%handle)) then
        call reverse(work, made)
        call copy_by_columns(work, made)
      end if
    end if
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Adds `before(d)` and `after(d)` elements at the ends of each dimension. In the default mode,
  !> twin_pad_constant, they hold `value` or else zero.
  subroutine twin_pad(result, a, before, after, mode, value, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: before(..), after(..)
    integer, intent(in), optional :: mode
    type(*), intent(in), optional :: value(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand), allocatable :: operand
    integer(c_int64_t) :: leading(twin_max_rank), trailing(twin_max_rank)
    integer(c_int32_t) :: rank, count

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_pad", handle_of(place))
    call read_list(work, "before", before, leading, rank)
    call read_list(work, "after", after, trailing, count)
    if (count /= rank) call refuse(work, twin_shape_error, "`before` and `after` differ in size")
    if (present(value)) then
      allocate (operand)
      call read_operand(work, "value", value, operand)
    end if
    if (going(work)) work%code = c_pad(a%handle, rank, leading, trailing, value_or(mode, &
      twin_pad_constant), operand, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> The whole array, `repeats(d)` times along each dimension.
  subroutine twin_tile(result, a, repeats, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: repeats(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int64_t) :: list(twin_max_rank)
    integer(c_int32_t) :: rank

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_tile", handle_of(place))
    call read_list(work, "repeats", repeats, list, rank)
    if (going(work)) work%code = c_tile(a%handle, rank, list, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Each slice along a dimension, by default the first, `counts` times. That is an integer, or a
  !> twin_array with one for each slice; then it may wait for their sum if a device has them.
  subroutine twin_repeat(result, a, counts, dim, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: counts(..)
    integer, intent(in), optional :: dim
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand) :: operand
    integer(c_int32_t) :: axis

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_repeat", handle_of(place))
    call read_operand(work, "counts", counts, operand)
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_repeat(a%handle, operand, axis, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> A copy with zeros below the diagonal (i, i + offset) of the last two dimensions.
  subroutine twin_triu(result, a, offset, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: offset(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int64_t) :: shift

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_triu", handle_of(place))
    call read_integer(work, "offset", offset, shift)
    if (going(work)) work%code = c_triu(a%handle, shift, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> A copy with zeros above the diagonal (i, i + offset) of the last two dimensions.
  subroutine twin_tril(result, a, offset, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: offset(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int64_t) :: shift

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_tril", handle_of(place))
    call read_integer(work, "offset", offset, shift)
    if (going(work)) work%code = c_tril(a%handle, shift, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine
end module
