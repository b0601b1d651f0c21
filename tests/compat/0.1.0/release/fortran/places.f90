module twinarray_places
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_host, twin_default_device, twin_device_named, twin_cuda_count, twin_is_cuda, &
    twin_place_name, twin_stream_create, twin_stream_borrow, twin_stream_destroy, twin_synchronize
contains
  type(twin_place) function twin_host()
    twin_host%handle = c_host()
  end function
  subroutine twin_default_device(device, stat, errmsg)
    type(twin_place), intent(inout) :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_default_device(device%handle), stat, errmsg)
  end subroutine
  subroutine twin_device_named(device, name, stat, errmsg)
    type(twin_place), intent(inout) :: device
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_device_named(c_text(name), device%handle), stat, errmsg)
  end subroutine
  integer function twin_cuda_count() result(count)
    call finish(c_cuda_count(count))
  end function
  logical function twin_is_cuda(place)
    type(twin_place), intent(in), optional :: place
    type(place_properties) :: info
    call finish(c_place_info(handle_of(place), info))
    twin_is_cuda = info%kind == cuda_kind
  end function
  function twin_place_name(place) result(name)
    type(twin_place), intent(in), optional :: place
    character(:), allocatable :: name
    type(place_properties), target :: info
    call finish(c_place_info(handle_of(place), info))
    name = text_at(c_loc(info%name))
  end function
  subroutine twin_stream_create(stream, device, stat, errmsg)
    type(twin_place), intent(inout) :: stream
    type(twin_place), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_stream_create(handle_of(device), stream%handle), stat, errmsg)
  end subroutine
  subroutine twin_stream_borrow(stream, native, stat, errmsg)
    type(twin_place), intent(inout) :: stream
    type(c_ptr), value :: native
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_stream_borrow(native, stream%handle), stat, errmsg)
  end subroutine
  subroutine twin_stream_destroy(stream, stat, errmsg)
    type(twin_place), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_stream_destroy(stream%handle), stat, errmsg)
  end subroutine
  subroutine twin_synchronize(place, stat, errmsg)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_synchronize(handle_of(place)), stat, errmsg)
  end subroutine
end module
