module twinarray_views
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_selector, twin_all, twin_range, twin_index, twin_slice, twin_transposed, &
    twin_reshape
  type :: twin_selector
    private
    integer(c_int32_t) :: kind = all_kind
    integer(c_int64_t) :: first = 1, last = 1, step = 1
  end type
  type(twin_selector), parameter :: twin_all = twin_selector()
  interface twin_range
    module procedure range_32, range_64
  end interface
  interface twin_index
    module procedure index_32, index_64
  end interface
contains
  pure type(twin_selector) function range_32(first, last, step) result(selector)
    integer(c_int32_t), intent(in) :: first, last
    integer(c_int32_t), intent(in), optional :: step
    selector = twin_selector(range_kind, first, last)
    if (present(step)) selector%step = step
  end function
  pure type(twin_selector) function range_64(first, last, step) result(selector)
    integer(c_int64_t), intent(in) :: first, last
    integer(c_int64_t), intent(in), optional :: step
    selector = twin_selector(range_kind, first, last)
    if (present(step)) selector%step = step
  end function
  pure type(twin_selector) function index_32(i)
    integer(c_int32_t), intent(in) :: i
    index_32 = twin_selector(index_kind, i, i)
  end function
  pure type(twin_selector) function index_64(i)
    integer(c_int64_t), intent(in) :: i
    index_64 = twin_selector(index_kind, i, i)
  end function
  logical function fits(given, extent, converted)
    type(twin_selector), intent(in) :: given
    integer(c_int64_t), intent(in) :: extent
    type(c_selector), intent(out) :: converted
    integer(c_int64_t) :: last
    converted = c_selector(given%kind, 0, 0, 1)
    fits = given%step /= 0
    if (given%kind == all_kind .or. .not. fits) return
    if (merge(given%last < given%first, given%last > given%first, given%step > 0)) return
    fits = given%first >= 1 .and. given%first <= extent
    if (.not. fits) return
    last = max(given%last, given%first - huge(last))
    last = given%first + (last - given%first) / given%step * given%step
    fits = last >= 1 .and. last <= extent
    if (.not. fits) return
    converted = c_selector(given%kind, given%first - 1, merge(last, last - 2, given%step > 0), &
      given%step)
  end function
  subroutine twin_slice(view, array, selectors, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: array
    type(twin_selector), intent(in) :: selectors(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_properties) :: info
    type(c_selector) :: converted(twin_max_rank)
    character(200) :: message
    integer :: d
    if (.not. vacant(view, stat, errmsg)) return
    if (.not. described(array, info, stat, errmsg)) return
    do d = 1, min(size(selectors), info%rank)
      if (fits(selectors(d), info%extents(d), converted(d))) cycle
      write (message, '(*(g0))') "twin_slice: ", selectors(d)%first, ":", selectors(d)%last, ":", &
        selectors(d)%step, " does not fit dimension ", d, ", which is 1:", info%extents(d)
      call fail(twin_shape_error, trim(message), stat, errmsg)
      return
    end do
    call finish(c_slice(array%handle, size(selectors), converted, view%handle), stat, errmsg)
  end subroutine
  subroutine twin_transposed(view, array, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(view, stat, errmsg)) return
    call finish(c_transposed(array%handle, view%handle), stat, errmsg)
  end subroutine
  subroutine twin_reshape(view, array, extents, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: array
    type(*), intent(in) :: extents(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(twin_array) :: turned, reshaped
    integer(c_int64_t) :: list(twin_max_rank)
    integer(c_int32_t) :: rank, code
    if (.not. vacant(view, stat, errmsg)) return
    if (.not. listed(extents, list, rank, stat, errmsg)) return
    if (rank <= twin_max_rank) list(:rank) = list(rank:1:-1)
    code = c_transposed(array%handle, turned%handle)
    if (code == twin_ok) code = c_reshape(turned%handle, rank, list, reshaped%handle)
    if (code == twin_ok) code = c_transposed(reshaped%handle, view%handle)
    call finish(c_destroy(turned%handle))
    call finish(c_destroy(reshaped%handle))
    if (code == twin_shape_error .and. rank <= twin_max_rank) then
      call fail(code, "twin_reshape: the sizes differ, or the elements are not evenly spaced in " &
        // "column-major order", stat, errmsg)
    else
      call finish(code, stat, errmsg)
    end if
  end subroutine
end module
