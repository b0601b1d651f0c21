! Arrays of positions count from 1 in Fortran, and from 0 in C. These steps convert them.
module twinarray_positions
  use twinarray_steps
  implicit none (type, external)

  !> Up to this many indices that only the host has are converted there, so that checking them does
  !> not wait for the device. More are worth keeping on the device for the next call.
  integer, parameter :: few_indices = 1024

contains

  !> Makes `positions` a new column-major array, in which each is greater by 1.
  subroutine count_from_one(work, positions)
    type(steps), intent(inout) :: work
    type(twin_array), intent(inout) :: positions
    type(twin_array) :: made

    call keep(work, positions)
    call create_like(work, positions, made)
    if (going(work)) work%code = c_apply_into(made%handle, twin_fn_add, 2, &
      [c_operand(positions%handle), c_operand(type=twin_int64, whole=1)], work%place)
    positions = made
  end subroutine

  !> Makes `indices` a new array, in which each is less by 1. Those to be checked become unsigned,
  !> so that one below 1 is out of range, where a negative one would count from the end.
  subroutine count_from_zero(work, indices, mode)
    type(steps), intent(inout) :: work
    type(twin_array), intent(inout) :: indices
    integer(c_int32_t), intent(in) :: mode
    type(array_properties) :: info
    type(twin_array) :: made
    type(c_ptr) :: place

    call inquire_about(work, indices, info)
    if (all(info%type /= [twin_int8, twin_int16, twin_int32, twin_int64])) &
      call refuse(work, twin_shape_error, "indices must be signed integers")
    if (.not. going(work)) return
    place = work%place
    if (info%size <= few_indices) then
      if (.not. is_current(indices, place)) then
        if (is_current(indices, c_host())) place = c_host()
      end if
    end if
    work%code = c_cast(indices%handle, merge(twin_uint64, twin_int64, mode == twin_index_check), &
      place, made%handle)
    call keep(work, made)
    if (going(work)) work%code = c_apply_into(made%handle, twin_fn_subtract, 2, &
      [c_operand(made%handle), c_operand(type=twin_int64, whole=1)], place)
    indices = made
  end subroutine

  logical function is_current(array, place)
    type(twin_array), intent(in) :: array
    type(c_ptr), intent(in) :: place
    integer(c_int32_t) :: status

    is_current = c_status(array%handle, place, status) == twin_ok
    if (is_current) is_current = status == twin_synchronized
  end function

  !> If C has refused a call and one of the caller's `indices` is not from 1 to `extent`, says that
  !> instead, as C's message shows the converted index.
  subroutine explain_indices(work, indices, extent)
    type(steps), intent(inout) :: work
    type(twin_array), intent(in) :: indices
    integer(c_int64_t), intent(in) :: extent
    integer(c_int32_t), parameter :: ends(2) = [twin_reduce_min, twin_reduce_max]
    type(twin_array) :: found
    integer(c_int64_t), target :: index
    integer(c_int32_t) :: code
    integer :: i

    if (work%code /= twin_shape_error) return
    if (.not. allocated(work%message)) work%message = text_at(c_last_error())
    do i = 1, size(ends)
      code = c_reduce(ends(i), indices%handle, c_reduce_options(type=twin_int64), work%place, &
        found%handle)
      if (code /= twin_ok) return
      code = c_get(found%handle, 0, [0_c_int64_t], twin_int64, c_loc(index))
      call finish(c_destroy(found%handle))
      if (code /= twin_ok) return
      if (index >= 1 .and. index <= extent) cycle
      work%message = trim(work%routine) // ": index " // trim(digits_of(index)) &
        // " is outside 1:" // trim(digits_of(extent))
      return
    end do
  end subroutine
end module
