module twinarray_state
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_status, twin_prefetch, twin_force_copy_to, twin_release, twin_keep_address, &
    twin_attach, twin_detach, twin_copy, twin_stats, twin_version
  interface twin_copy
    module procedure copy_array
  end interface
contains
  integer function twin_status(array, place) result(status)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    call finish(c_status(array%handle, handle_of(place), status))
  end function
  subroutine twin_prefetch(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_prefetch(array%handle, handle_of(place)), stat, errmsg)
  end subroutine
  subroutine twin_force_copy_to(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_force_copy_to(array%handle, place%handle), stat, errmsg)
  end subroutine
  subroutine twin_release(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_release(array%handle, place%handle), stat, errmsg)
  end subroutine
  subroutine twin_detach(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_detach(array%handle, place%handle), stat, errmsg)
  end subroutine
  subroutine twin_attach(array, data, type, place, contents, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(c_ptr), value :: data
    integer, intent(in) :: type, contents
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. laid_out_by_columns(array, "twin_attach", stat, errmsg)) return
    call finish(c_attach(array%handle, type, data, place%handle, contents), stat, errmsg)
  end subroutine
  subroutine twin_keep_address(keeper, array, place, stat, errmsg)
    type(twin_array), intent(inout) :: keeper
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(keeper, stat, errmsg)) return
    call finish(c_keep_address(array%handle, handle_of(place), keeper%handle), stat, errmsg)
  end subroutine
  subroutine copy_array(from, to, place, stat, errmsg)
    type(twin_array), intent(in) :: from, to
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_copy(from%handle, to%handle, handle_of(place)), stat, errmsg)
  end subroutine
  type(twin_transfer_stats) function twin_stats(array) result(stats)
    type(twin_array), intent(in), optional :: array
    if (present(array)) then
      call finish(c_array_stats(array%handle, stats))
    else
      call finish(c_stats(stats))
    end if
  end function
  function twin_version() result(text)
    character(:), allocatable :: text
    text = text_at(c_version())
  end function
end module
