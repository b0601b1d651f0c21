! Sorting, searching and counting. Sorts are stable, and NaN is the greatest value. Positions and
! counts are twin_int64. With `weights`, a bin holds their sum in double precision.
module twinarray_sorting
  use twinarray_positions
  implicit none (type, external)
  private
  public :: twin_sort, twin_sort_into, twin_argsort, twin_searchsorted, twin_unique, &
    twin_histogram, twin_histogram_between, twin_bincount

contains

  !> The values in order along a dimension, by default the first.
  subroutine twin_sort(result, a, dim, descending, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: descending
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: axis

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_sort", handle_of(place))
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_sort(a%handle, axis, flag_of(descending), work%place, &
      made%handle)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> twin_sort, written to an array that exists.
  subroutine twin_sort_into(out, a, dim, descending, place, stat, errmsg)
    type(twin_array), intent(in) :: out, a
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: descending
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    integer(c_int32_t) :: axis

    work = steps("twin_sort_into", handle_of(place))
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_sort_into(out%handle, a%handle, axis, flag_of(descending), &
      work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> The positions from which twin_sort takes its values.
  subroutine twin_argsort(result, a, dim, descending, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: descending
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: axis

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_argsort", handle_of(place))
    call read_dim(work, dim, a, axis)
    if (going(work)) work%code = c_argsort(a%handle, axis, flag_of(descending), work%place, &
      made%handle)
    call count_from_one(work, made)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> The position that each value of an operand would take in an ascending vector: before those that
  !> equal it, or with `right` after them.
  subroutine twin_searchsorted(result, sorted, values, right, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: sorted
    type(*), intent(in) :: values(..)
    logical, intent(in), optional :: right
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_operand) :: operand

    if (.not. vacant(result, stat, errmsg)) return
    work = steps("twin_searchsorted", handle_of(place))
    call read_operand(work, "values", values, operand)
    if (going(work)) work%code = c_searchsorted(sorted%handle, operand, flag_of(right), &
      work%place, made%handle)
    call count_from_one(work, made)
    call deliver(work, made, result, stat, errmsg)
  end subroutine

  !> The distinct values in ascending order, where each first occurs, which of them each element is,
  !> and how often each occurs. Waits for their number.
  subroutine twin_unique(values, a, indices, inverse, counts, place, stat, errmsg)
    type(twin_array), intent(inout) :: values
    type(twin_array), intent(in) :: a
    type(twin_array), intent(inout), optional :: indices, inverse, counts
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: turned, made, firsts, which, tally

    if (.not. vacant(values, stat, errmsg)) return
    work = steps("twin_unique", handle_of(place))
    if (.not. wanted_vacant(indices, stat, errmsg)) return
    if (.not. wanted_vacant(inverse, stat, errmsg)) return
    if (.not. wanted_vacant(counts, stat, errmsg)) return
    turned = a
    call reverse(work, turned)
    if (present(indices) .or. present(inverse) .or. present(counts)) then
      if (going(work)) work%code = c_unique(turned%handle, work%place, made%handle, &
        firsts%handle, which%handle, tally%handle)
      call keep(work, firsts)
      call keep(work, which)
      call keep(work, tally)
    else if (going(work)) then
      work%code = c_unique(turned%handle, work%place, made%handle)
    end if
    call keep(work, made)
    if (present(indices)) call count_from_one(work, firsts)
    if (present(inverse)) then
      call reverse(work, which)
      call count_from_one(work, which)
      call hand_over(work, which, inverse)
    end if
    if (present(indices)) call hand_over(work, firsts, indices)
    if (present(counts)) call hand_over(work, tally, counts)
    call hand_over(work, made, values)
    call conclude(work, stat, errmsg)
  end subroutine

  !> Counts in equal bins over `range`. Without one they span the values, and it waits for those.
  subroutine twin_histogram(counts, a, bins, range, weights, edges, place, stat, errmsg)
    type(twin_array), intent(inout) :: counts
    type(twin_array), intent(in) :: a
    type(*), intent(in) :: bins(..)
    real(c_double), intent(in), optional :: range(2)
    type(twin_array), intent(in), optional :: weights
    type(twin_array), intent(inout), optional :: edges
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, bounds
    type(c_ptr) :: weighted_by
    integer(c_int64_t) :: number

    if (.not. vacant(counts, stat, errmsg)) return
    work = steps("twin_histogram", handle_of(place))
    if (.not. wanted_vacant(edges, stat, errmsg)) return
    call read_integer(work, "bins", bins, number)
    call read_weights(work, weights, weighted_by)
    if (going(work)) work%code = c_histogram(a%handle, number, range, weighted_by, work%place, &
      made%handle, bounds%handle)
    call keep(work, bounds)
    if (present(edges)) call hand_over(work, bounds, edges)
    call deliver(work, made, counts, stat, errmsg)
  end subroutine

  !> Counts between ascending `edges`. Checking them may wait if a device has them.
  subroutine twin_histogram_between(counts, a, edges, weights, place, stat, errmsg)
    type(twin_array), intent(inout) :: counts
    type(twin_array), intent(in) :: a, edges
    type(twin_array), intent(in), optional :: weights
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    type(c_ptr) :: weighted_by

    if (.not. vacant(counts, stat, errmsg)) return
    work = steps("twin_histogram_between", handle_of(place))
    call read_weights(work, weights, weighted_by)
    if (going(work)) work%code = c_histogram_between(a%handle, edges%handle, weighted_by, &
      work%place, made%handle)
    call deliver(work, made, counts, stat, errmsg)
  end subroutine

  !> How often each of 1, 2, 3 ... occurs in a vector. Waits for the greatest value.
  subroutine twin_bincount(counts, a, least_bins, weights, place, stat, errmsg)
    type(twin_array), intent(inout) :: counts
    type(twin_array), intent(in) :: a
    type(*), intent(in), optional :: least_bins(..)
    type(twin_array), intent(in), optional :: weights
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, from_zero
    type(c_ptr) :: weighted_by
    integer(c_int64_t) :: least

    if (.not. vacant(counts, stat, errmsg)) return
    work = steps("twin_bincount", handle_of(place))
    call read_integer(work, "least_bins", least_bins, least)
    call read_weights(work, weights, weighted_by)
    from_zero = a
    call count_from_zero(work, from_zero, twin_index_check)
    if (going(work)) then
      work%code = c_bincount(from_zero%handle, least, weighted_by, work%place, made%handle)
      call explain_indices(work, a, huge(least))
    end if
    call deliver(work, made, counts, stat, errmsg)
  end subroutine

  !> `vacant`, for a result that the caller need not ask for.
  logical function wanted_vacant(array, stat, errmsg)
    type(twin_array), intent(in), optional :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    wanted_vacant = .true.
    if (present(array)) wanted_vacant = vacant(array, stat, errmsg)
  end function

  !> C would take the handle of weights that were never made for no weights.
  subroutine read_weights(work, weights, handle)
    type(steps), intent(inout) :: work
    type(twin_array), intent(in), optional :: weights
    type(c_ptr), intent(out) :: handle
    type(array_properties) :: info

    handle = c_null_ptr
    if (.not. present(weights)) return
    call inquire_about(work, weights, info)
    handle = weights%handle
  end subroutine
end module
