! Reading and writing elements by arrays of indices, and by masks. `indices` is a twin_array of
! integers, or a list of them that broadcast together and index consecutive dimensions from `dim`.
! Their shape takes the place of those dimensions. Without `dim`, a list starts at the first, and
! one array counts all elements. The default `mode` is twin_index_check, which waits if only a
! device has the indices.
module twinarray_indexing
  use twinarray_positions
  implicit none (type, external)
  private
  public :: twin_take, twin_put, twin_add_at, twin_take_along_axis, twin_masked_select, &
    twin_masked_assign, twin_nonzero

  !> Some elements of an array, as C takes them, and the caller's indices with their bounds.
  type :: selection
    type(twin_array) :: array
    type(c_indices) :: lists
    type(twin_array) :: given(twin_max_rank)
    integer(c_int64_t) :: extents(twin_max_rank) = 0
  end type

contains

  !> The elements at `indices`.
  subroutine twin_take(result, a, indices, dim, mode, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a, indices(..)
    integer, intent(in), optional :: dim, mode
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(selection) :: picked

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_take", handle_of(place))
    call pick(work, a, indices, dim, mode, picked)
    if (going(work)) then
      work%code = c_take(picked%array%handle, picked%lists, work%place, made%handle)
      call explain(work, picked)
    end if
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Stores an operand, which broadcasts to the shape that twin_take would give. Where a vector of
  !> indices repeats one, the last value stays.
  subroutine twin_put(a, indices, values, dim, mode, place, stat, errmsg)
    type(twin_array), intent(in) :: a, indices(..)
    type(*), intent(in) :: values(..)
    integer, intent(in), optional :: dim, mode
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(selection) :: picked
    type(c_operand) :: operand

    work = steps("twin_put", handle_of(place))
    call read_operand(work, "values", values, operand)
    call pick(work, a, indices, dim, mode, picked)
    if (going(work)) then
      work%code = c_put(picked%array%handle, picked%lists, operand, work%place)
      call explain(work, picked)
    end if
    call conclude(work, stat, errmsg)
  end subroutine

  !> As twin_put, but adds the values, so that every repeat counts.
  subroutine twin_add_at(a, indices, values, dim, mode, place, stat, errmsg)
    type(twin_array), intent(in) :: a, indices(..)
    type(*), intent(in) :: values(..)
    integer, intent(in), optional :: dim, mode
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(selection) :: picked
    type(c_operand) :: operand

    work = steps("twin_add_at", handle_of(place))
    call read_operand(work, "values", values, operand)
    call pick(work, a, indices, dim, mode, picked)
    if (going(work)) then
      work%code = c_add_at(picked%array%handle, picked%lists, operand, work%place)
      call explain(work, picked)
    end if
    call conclude(work, stat, errmsg)
  end subroutine

  !> For each of `indices`, the element with that index along `dim`, by default the first, and its
  !> own along the others. It undoes twin_argsort.
  subroutine twin_take_along_axis(result, a, indices, dim, mode, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a, indices
    integer, intent(in), optional :: dim, mode
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, from_zero
    type(array_properties) :: info
    integer(c_int32_t) :: axis, how

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_take_along_axis", handle_of(place))
    call read_dim(work, dim, a, axis)
    call inquire_about(work, a, info)
    how = value_or(mode, twin_index_check)
    from_zero = indices
    call count_from_zero(work, from_zero, how)
    if (going(work)) then
      work%code = c_take_along_axis(a%handle, from_zero%handle, axis, how, work%place, made%handle)
      if (how == twin_index_check) call explain_indices(work, indices, info%extents(axis + 1))
    end if
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> As `pack`. A mask of a lower rank has the leading extents of `a`, and picks whole slices. Waits
  !> for their number.
  subroutine twin_masked_select(result, a, mask, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a, mask
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, turned, turned_mask

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_masked_select", handle_of(place))
    call order_by_mask(work, a, mask, turned, turned_mask)
    if (going(work)) work%code = c_masked_select(turned%handle, turned_mask%handle, work%place, &
      made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> Stores an operand, which broadcasts to the shape that twin_masked_select would give. Waits for
  !> their number, unless all get the same values.
  subroutine twin_masked_assign(a, mask, values, place, stat, errmsg)
    type(twin_array), intent(in) :: a, mask
    type(*), intent(in) :: values(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: turned, turned_mask
    type(c_operand) :: operand

    work = steps("twin_masked_assign", handle_of(place))
    call read_operand(work, "values", values, operand)
    call order_by_mask(work, a, mask, turned, turned_mask)
    if (going(work)) work%code = c_masked_assign(turned%handle, turned_mask%handle, operand, &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> A matrix with a column of subscripts for each element that is not zero. Waits for their number.
  subroutine twin_nonzero(result, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, turned, found

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_nonzero", handle_of(place))
    turned = a
    call reverse(work, turned)
    if (going(work)) work%code = c_nonzero(turned%handle, work%place, found%handle)
    call keep(work, found)
    if (going(work)) work%code = c_flip(found%handle, 1, [0], made%handle)
    call count_from_one(work, made)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  subroutine pick(work, a, indices, dim, mode, picked)
    type(steps), intent(inout) :: work
    type(twin_array), intent(in) :: a, indices(..)
    integer, intent(in), optional :: dim, mode
    type(selection), intent(out) :: picked
    type(array_properties) :: info
    type(twin_array) :: from_zero
    integer :: i

    picked%array = a
    call inquire_about(work, a, info)
    associate (lists => picked%lists)
      lists%mode = value_or(mode, twin_index_check)
      select rank (indices)
      rank (0)
        lists%count = 1
        picked%given(1) = indices
      rank (1)
        lists%count = min(size(indices), twin_max_rank)
        picked%given(:lists%count) = indices(:lists%count)
      end select
      if (rank(indices) == 0 .and. .not. present(dim)) then
        lists%axis = flat_axis
        picked%extents(1) = info%size
        call reverse(work, picked%array)
      else
        call read_dim(work, dim, a, lists%axis)
        if (lists%count == 0 .or. size(indices) > info%rank - lists%axis) call refuse(work, &
          twin_shape_error, "`indices` must be one array, or a list of no more than there are " &
          // "dimensions from `dim` on")
        picked%extents = eoshift(info%extents, lists%axis)
      end if
      do i = 1, lists%count
        from_zero = picked%given(i)
        call count_from_zero(work, from_zero, lists%mode)
        lists%arrays(i) = from_zero%handle
      end do
    end associate
  end subroutine

  subroutine explain(work, picked)
    type(steps), intent(inout) :: work
    type(selection), intent(in) :: picked
    integer :: i

    if (picked%lists%mode /= twin_index_check) return
    do i = 1, picked%lists%count
      call explain_indices(work, picked%given(i), picked%extents(i))
    end do
  end subroutine

  !> Views in which C meets the elements of the mask in array element order.
  subroutine order_by_mask(work, a, mask, turned, turned_mask)
    type(steps), intent(inout) :: work
    type(twin_array), intent(in) :: a, mask
    type(twin_array), intent(out) :: turned, turned_mask
    type(array_properties) :: info

    call inquire_about(work, mask, info)
    turned = a
    turned_mask = mask
    call reverse(work, turned, info%rank)
    call reverse(work, turned_mask)
  end subroutine
end module
