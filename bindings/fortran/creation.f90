! Arrays that are computed at their place. The random routines fill `out`, and move `generator` past
! it.
module twinarray_creation
  use twinarray_steps
  implicit none (type, external)
  private
  public :: twin_arange, twin_linspace, twin_eye, twin_random_uniform, twin_random_normal, &
    twin_random_integers

contains

  !> `start, start + step, ...`, for as long as they come before `stop`. The default step is 1.
  subroutine twin_arange(result, type, start, stop, step, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: type
    type(*), intent(in) :: start(..), stop(..)
    type(*), intent(in), optional :: step(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand) :: first, last, by

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_arange", handle_of(place))
    call read_operand(work, "start", start, first)
    call read_operand(work, "stop", stop, last)
    by = c_operand(type=twin_int64, whole=1)
    if (present(step)) call read_operand(work, "step", step, by)
    if (going(work)) work%code = c_arange(type, first, last, by, work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> `count` evenly spaced values from `start`. The last is `stop`, or if `with_stop` is false one
  !> step short of it.
  subroutine twin_linspace(result, type, start, stop, count, with_stop, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: type
    type(*), intent(in) :: start(..), stop(..), count(..)
    logical, intent(in), optional :: with_stop
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand) :: first, last
    integer(c_int64_t) :: number

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_linspace", handle_of(place))
    call read_operand(work, "start", start, first)
    call read_operand(work, "stop", stop, last)
    call read_integer(work, "count", count, number)
    if (going(work)) work%code = c_linspace(type, first, last, number, merge(flag_of(with_stop), &
      1, present(with_stop)), work%place, made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Ones at (i, i + offset), and zeros elsewhere. By default it is square.
  subroutine twin_eye(result, type, rows, columns, offset, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    integer, intent(in) :: type
    type(*), intent(in) :: rows(..)
    type(*), intent(in), optional :: columns(..), offset(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int64_t) :: height, width, shift

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_eye", handle_of(place))
    call read_integer(work, "rows", rows, height)
    width = height
    if (present(columns)) call read_integer(work, "columns", columns, width)
    call read_integer(work, "offset", offset, shift)
    if (going(work)) work%code = c_eye(type, height, width, shift, column_major, work%place, &
      made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Reals evenly spread from `low` to `high`, by default from 0 up to, but not including, 1.
  subroutine twin_random_uniform(out, generator, low, high, place, stat, errmsg)
    type(twin_array), intent(in) :: out
    type(twin_generator), intent(inout) :: generator
    real(c_double), intent(in), optional :: low, high
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: turned
    real(c_double) :: given(2)

    work = steps("twin_random_uniform", handle_of(place))
    given = [0, 1]
    if (present(low)) given(1) = low
    if (present(high)) given(2) = high
    turned = out
    call reverse(work, turned)
    if (going(work)) work%code = c_random_uniform(turned%handle, generator, given(1), given(2), &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> A normal distribution, by default with mean 0 and standard deviation 1.
  subroutine twin_random_normal(out, generator, mean, deviation, place, stat, errmsg)
    type(twin_array), intent(in) :: out
    type(twin_generator), intent(inout) :: generator
    real(c_double), intent(in), optional :: mean, deviation
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: turned
    real(c_double) :: given(2)

    work = steps("twin_random_normal", handle_of(place))
    given = [0, 1]
    if (present(mean)) given(1) = mean
    if (present(deviation)) given(2) = deviation
    turned = out
    call reverse(work, turned)
    if (going(work)) work%code = c_random_normal(turned%handle, generator, given(1), given(2), &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> Integers evenly spread from `low` up to, but not including, `high`.
  subroutine twin_random_integers(out, generator, low, high, place, stat, errmsg)
    type(twin_array), intent(in) :: out
    type(twin_generator), intent(inout) :: generator
    type(*), intent(in) :: low(..), high(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: turned
    integer(c_int64_t) :: least, limit

    work = steps("twin_random_integers", handle_of(place))
    call read_integer(work, "low", low, least)
    call read_integer(work, "high", high, limit)
    turned = out
    call reverse(work, turned)
    if (going(work)) work%code = c_random_integers(turned%handle, generator, least, limit, &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine
end module
