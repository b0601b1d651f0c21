! Where an array's values are, and the calls that move them.
module twinarray_state
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_status, twin_prefetch, twin_force_copy_to, twin_pin, twin_release, &
    twin_keep_address, twin_attach, twin_detach, twin_copy, twin_stats, twin_launch_count, &
    twin_version

  interface twin_copy
    module procedure copy_array
  end interface

contains

  !> How much of the view is current at `place`: twin_uninitialized, twin_unsynchronized,
  !> twin_partial or twin_synchronized.
  integer function twin_status(array, place) result(status)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place

    call finish(c_status(array%handle, handle_of(place), status))
  end function

  !> Starts moving what is stale at `place`.
  subroutine twin_prefetch(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(c_prefetch(array%handle, handle_of(place)), stat, errmsg)
  end subroutine

  !> Also copies what is current there, if another memory has it too. To the host it waits.
  subroutine twin_force_copy_to(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(c_force_copy_to(array%handle, place%handle), stat, errmsg)
  end subroutine

  !> Pins the storage's host memory for copies with the device of `place`. `pinned` is false if the
  !> pin limit or the driver refuses. Wrapped memory is pinned only by this call, until it is
  !> detached, and should be a whole allocation. May wait.
  subroutine twin_pin(array, place, pinned, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    logical, intent(out), optional :: pinned
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: answer

    answer = 0
    call finish(c_pin(array%handle, handle_of(place), answer), stat, errmsg)
    if (present(pinned)) pinned = answer /= 0
  end subroutine

  !> Frees the storage's copy at `place`, first saving what only it holds. May wait.
  subroutine twin_release(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(c_release(array%handle, place%handle), stat, errmsg)
  end subroutine

  !> Writes the values back to the caller's memory at `place`, waits, and stops tracking it.
  subroutine twin_detach(array, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in) :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(c_detach(array%handle, place%handle), stat, errmsg)
  end subroutine

  !> Makes the caller's dense memory the whole array's copy at `place`. Its `contents` are
  !> twin_current, and become the array's values, or twin_stale. Fails as twin_wrap does, and with
  !> twin_shape_error if the array is row-major.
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

  !> Keeps the copy at `place` at one address until `keeper`, another handle, is destroyed.
  subroutine twin_keep_address(keeper, array, place, stat, errmsg)
    type(twin_array), intent(inout) :: keeper
    type(twin_array), intent(in) :: array
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (.not. vacant(keeper, stat, errmsg)) return
    call finish(c_keep_address(array%handle, handle_of(place), keeper%handle), stat, errmsg)
  end subroutine

  !> Copies between arrays of one type and shape, at `place` or else where the source is.
  subroutine copy_array(from, to, place, stat, errmsg)
    type(twin_array), intent(in) :: from, to
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call finish(c_copy(from%handle, to%handle, handle_of(place)), stat, errmsg)
  end subroutine

  !> What one storage, or else the whole program, has moved so far.
  type(twin_transfer_stats) function twin_stats(array) result(stats)
    type(twin_array), intent(in), optional :: array

    if (present(array)) then
      call finish(c_array_stats(array%handle, stats))
    else
      call finish(c_stats(stats))
    end if
  end function

  !> The passes over arrays that the library's maths has started so far, on any device.
  integer(c_int64_t) function twin_launch_count()
    twin_launch_count = c_launch_count()
  end function

  !> The library's version, as "major.minor.patch".
  function twin_version() result(text)
    character(:), allocatable :: text

    text = text_at(c_version())
  end function
end module
