! Elementwise functions and conversions. An operand is a twin_array, or one number or logical of any
! usual kind. Such a value is weak, as a Python number is in NumPy: its own kind does not matter.
module twinarray_elementwise
  use twinarray_steps
  implicit none (type, external)
  private
  public :: twin_apply, twin_apply_into, twin_cast, twin_assign

contains

  !> Applies a function, such as twin_fn_add, to as many operands as it takes. Give `place` by its
  !> keyword.
  subroutine twin_apply(result, fn, a, b, c, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: fn
    type(*), intent(in) :: a(..)
    type(*), intent(in), optional :: b(..), c(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand) :: operands(3)
    integer(c_int32_t) :: count

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_apply", handle_of(place))
    call read_operands(work, a, b, c, operands, count)
    if (going(work)) work%code = c_apply(fn, count, operands, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> twin_apply, written to an array that the operands broadcast to. It may be less precise than
  !> the result, but not integer for a real one, or real for a complex one.
  subroutine twin_apply_into(out, fn, a, b, c, place, stat, errmsg)
    type(twin_array), intent(in) :: out
    integer, intent(in) :: fn
    type(*), intent(in) :: a(..)
    type(*), intent(in), optional :: b(..), c(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(c_operand) :: operands(3)
    integer(c_int32_t) :: count

    work = steps("twin_apply_into", handle_of(place))
    call read_operands(work, a, b, c, operands, count)
    if (going(work)) work%code = c_apply_into(out%handle, fn, count, operands, work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> The values converted to `type`.
  subroutine twin_cast(result, a, type, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    integer, intent(in) :: type
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_cast", handle_of(place))
    work%code = c_cast(a%handle, type, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Broadcasts an operand into `out`, and converts it as twin_cast does.
  subroutine twin_assign(out, values, place, stat, errmsg)
    type(twin_array), intent(in) :: out
    type(*), intent(in) :: values(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(c_operand) :: operand

    work = steps("twin_assign", handle_of(place))
    call read_operand(work, "values", values, operand)
    if (going(work)) work%code = c_assign(out%handle, operand, work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  subroutine read_operands(work, a, b, c, operands, count)
    type(steps), intent(inout) :: work
    type(*), intent(in) :: a(..)
    type(*), intent(in), optional :: b(..), c(..)
    type(c_operand), intent(out) :: operands(3)
    integer(c_int32_t), intent(out) :: count

    count = merge(3, merge(2, 1, present(b)), present(c))
    call read_operand(work, "a", a, operands(1))
    if (present(b)) call read_operand(work, "b", b, operands(2))
    if (.not. present(c)) return
    if (.not. present(b)) call refuse(work, twin_invalid_argument, "`c` is given without `b`")
    call read_operand(work, "c", c, operands(3))
  end subroutine
end module
