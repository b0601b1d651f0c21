module twinarray_untyped
  use twinarray_base
  implicit none (type, external)
  private
  public :: opened_on_host, restored, move_element, raw_of, wrap_on_host
contains
  logical function opened_on_host(open, array, type, rank, scope, stat, errmsg) result(opened)
    procedure(c_read) :: open
    type(twin_array), intent(in) :: array
    integer, intent(in) :: type, rank
    type(twin_scope), intent(out) :: scope
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_properties) :: info
    opened = .false.
    if (.not. described(array, info, stat, errmsg)) return
    if (info%rank /= rank) then
      call fail(twin_shape_error, "twin: the array has rank " &
        // trim(digits_of(int(info%rank, c_int64_t))) // ", but the pointer has rank " &
        // trim(digits_of(int(rank, c_int64_t))), stat, errmsg)
      return
    end if
    call finish(open(array%handle, type, c_host(), scope), stat, errmsg)
    opened = scope%id /= 0
  end function
  logical function restored(array, values, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(*), intent(in), target, optional :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(twin_scope) :: scope
    if (present(values)) then
      if (c_locate(values, scope)) scope%id = c_take_back(array%handle, scope%origin)
    end if
    restored = scope%id /= 0
    if (restored) then
      call finish(c_restore(scope), stat, errmsg)
    else
      call fail(twin_access_error, "twin_restore: this pointer is not open on this array: it was " &
        // "restored, never opened, or opened through another handle", stat, errmsg)
    end if
  end function
  subroutine move_element(move, array, at, type, value, stat, errmsg)
    procedure(c_get) :: move
    type(twin_array), intent(in) :: array
    type(*), intent(in), optional :: at(..)
    integer, intent(in) :: type
    type(c_ptr), value :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: list(twin_max_rank), from_zero(twin_max_rank)
    integer(c_int32_t) :: rank, code, d
    type(array_properties) :: info
    rank = 0
    if (present(at)) then
      if (.not. listed(at, list, rank, stat, errmsg)) return
    end if
    do d = 1, min(rank, twin_max_rank)
      from_zero(d) = max(list(d), 0_c_int64_t) - 1
    end do
    code = move(array%handle, rank, from_zero, type, value)
    if (code == twin_shape_error) then
      if (.not. described(array, info, stat, errmsg)) return
      do d = 1, merge(rank, 0, rank == info%rank)
        if (list(d) >= 1 .and. list(d) <= info%extents(d)) cycle
        call fail(code, "twin: index " // trim(digits_of(list(d))) // " is outside dimension " &
          // trim(digits_of(int(d, c_int64_t))) // ", which is 1:" &
          // trim(digits_of(info%extents(d))), stat, errmsg)
        return
      end do
    end if
    call finish(code, stat, errmsg)
  end subroutine
  type(raw_memory) function raw_of(values, type)
    type(*), intent(in), target :: values(..)
    integer, intent(in) :: type
    type(twin_scope) :: found
    if (c_locate(values, found)) then
      if (is_column_major(found)) found%data = found%origin
    end if
    raw_of = raw_memory(found%data, type, found%rank, found%extents)
  end function
  subroutine wrap_on_host(array, type, element_bytes, values, stat, errmsg)
    type(twin_array), intent(inout) :: array
    integer, intent(in) :: type
    integer(c_size_t), intent(in) :: element_bytes
    type(*), intent(in), target, optional :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(twin_scope) :: found
    if (.not. vacant(array, stat, errmsg)) return
    if (.not. present(values)) then
      call fail(twin_invalid_argument, "twin_wrap: the pointer is not associated", stat, errmsg)
    else if (c_element_bytes(values) /= element_bytes) then
      call fail(twin_invalid_argument, "twin_wrap: this compiler does not say where a component " &
        // "is; aim a pointer at it, and wrap that", stat, errmsg)
    else if (.not. c_locate(values, found)) then
      call fail(twin_shape_error, "twin_wrap: the strides are not whole elements", stat, errmsg)
    else if (is_column_major(found)) then
      call finish(c_wrap(type, found%rank, found%extents, column_major, found%origin, c_host(), &
        array%handle), stat, errmsg)
    else
      call finish(c_wrap_strided(type, found%rank, found%extents, found%strides, found%origin, &
        c_host(), array%handle), stat, errmsg)
    end if
  end subroutine
end module
