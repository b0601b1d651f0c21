! Views that reorder, repeat, add or drop dimensions. Each is a handle to destroy, and copies
! nothing.
module twinarray_dimensions
  use twinarray_steps
  implicit none (type, external)
  private
  public :: twin_permute, twin_broadcast_to, twin_flip, twin_diagonal, twin_expand_dims, &
    twin_squeeze

contains

  !> Dimension `i` of the view is dimension `dim(i)` of `a`.
  subroutine twin_permute(view, a, dim, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: dim(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axes(twin_max_rank), count

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_permute")
    call read_dims(work, dim, a, axes, count)
    if (going(work)) work%code = c_permute(a%handle, count, axes, view%handle)
    call conclude(work, stat, errmsg)
  end subroutine

  !> `a` repeated to a shape, whose last extents it matches. The view is read-only.
  subroutine twin_broadcast_to(view, a, extents, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: extents(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int64_t) :: list(twin_max_rank)
    integer(c_int32_t) :: count

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_broadcast_to")
    call read_list(work, "extents", extents, list, count)
    if (going(work)) work%code = c_broadcast_to(a%handle, count, list, view%handle)
    call conclude(work, stat, errmsg)
  end subroutine

  !> The elements in reverse order along some dimensions, by default all.
  subroutine twin_flip(view, a, dim, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: dim(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axes(twin_max_rank), count

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_flip")
    if (present(dim)) then
      call read_dims(work, dim, a, axes, count)
      if (going(work)) work%code = c_flip(a%handle, count, axes, view%handle)
    else
      work%code = c_flip(a%handle, 0, view=view%handle)
    end if
    call conclude(work, stat, errmsg)
  end subroutine

  !> The elements (i, i + offset) of two dimensions, by default the last two. They become the last
  !> dimension.
  subroutine twin_diagonal(view, a, offset, dim, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: offset(..), dim(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axes(twin_max_rank), count
    integer(c_int64_t) :: shift

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_diagonal")
    call read_integer(work, "offset", offset, shift)
    if (present(dim)) then
      call read_dims(work, dim, a, axes, count)
      if (count /= 2) call refuse(work, twin_shape_error, "`dim` must name two dimensions")
    else
      axes(:2) = [-2, -1]
    end if
    if (going(work)) work%code = c_diagonal(a%handle, shift, axes(1), axes(2), view%handle)
    call conclude(work, stat, errmsg)
  end subroutine

  !> Adds dimensions of extent 1, which have these numbers in the view.
  subroutine twin_expand_dims(view, a, dim, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: dim(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axes(twin_max_rank), count

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_expand_dims")
    call read_dims(work, dim, a, axes, count, new=.true.)
    if (going(work)) work%code = c_expand_dims(a%handle, count, axes, view%handle)
    call conclude(work, stat, errmsg)
  end subroutine

  !> Drops dimensions, which must have extent 1.
  subroutine twin_squeeze(view, a, dim, stat, errmsg)
    type(twin_array), intent(inout) :: view
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: dim(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axes(twin_max_rank), count

    if (.not. vacant(view, stat, errmsg)) return
    work = steps("twin_squeeze")
    call read_dims(work, dim, a, axes, count)
    if (going(work)) work%code = c_squeeze(a%handle, count, axes, view%handle)
    call conclude(work, stat, errmsg)
  end subroutine
end module
