! The maths of the Fortran module, used wrongly.
module fortran_maths_misuse
  use fortran_values
  implicit none (type, external)

contains

  subroutine fortran_refuses_bad_maths(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, zero, negative, four, ones, never, wide, r
    integer :: stat
    character(200) :: errmsg

    call twin_from(a, counting(2, 3), gpu)
    call twin_from(zero, [1, 0])
    call twin_from(negative, [-1_c_int8_t], gpu)
    call twin_from(four, [1, 4], gpu)
    call twin_from(ones, reshape([1, 3], [1, 2]))

    call twin_put(a, zero, 9, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "twin_put: index 0 is outside 1:6")
    call twin_add_at(a, negative, 9, 1, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "index -1 is outside 1:2")
    call twin_take(r, a, four, 2, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "index 4 is outside 1:3")
    call twin_take(r, a, [four, four, four], stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "no more than there are dimensions")
    call twin_take(r, a, a, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "indices must be signed integers")
    call twin_take_along_axis(r, four, four, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "index 4 is outside 1:2")
    call twin_put(a, ones, four, 2, 7, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "`mode` is 7")
    call twin_put(a, ones, a, 2, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "2 x 3")
    call twin_bincount(r, zero, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "index 0 is outside")

    call twin_reduce(r, twin_reduce_sum, a, 0, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "twin_reduce: there is no dimension 0 at rank 2")
    call twin_sort_into(a, a, -1, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "no dimension -1")
    call twin_stack(r, [a, a], 4, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "no dimension 4 at rank 3")
    call twin_permute(r, a, [2, 2], stat, errmsg)
    call refused(twin_shape_error, "dimension 2 is named twice")
    call twin_flip(r, a, 1.0, stat, errmsg)
    call refused(twin_invalid_argument, "`dim` must be an integer")
    call twin_roll(r, a, [1, 1], 1, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "differ in size")
    call twin_reduce(r, 99, a, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "99 is not a twin_reduction")
    call twin_reduce_into(a, twin_reduce_argmin, a, 1, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "float64")

    call twin_apply(r, twin_fn_add, a, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "add takes 2 operands, not 1")
    call twin_apply(r, twin_fn_add, a, [1, 2, 3], stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "`b` must be a twin_array, or one logical")
    call twin_apply(r, twin_fn_add, "1", a, stat=stat)
    call check(stat == twin_invalid_argument, "a text is not an operand")
    call twin_apply(r, twin_fn_add, a, c=a, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "without `b`")
    call twin_apply(r, twin_fn_add, a, gpu, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "never made")
    call twin_apply_into(a, twin_fn_add, a, four, stat=stat, errmsg=errmsg)
    call refused(twin_shape_error, "2 x 3")
    call twin_bincount(r, four, weights=never, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "never made")
    call twin_unique(r, a, counts=four, stat=stat, errmsg=errmsg)
    call refused(twin_invalid_argument, "holds an array already")
    call twin_broadcast_to(wide, four, [2, 2])
    call twin_put(wide, four, 0, stat=stat, errmsg=errmsg)
    call refused(twin_access_error, "read-only")

    ! Resizing fails while there is a view, so this shows that no call has left one behind.
    call twin_resize(a, 2)
    call gives(a, counting(2, 2), "no failure changes the array")
    call drop([zero, negative, four, ones, wide])

  contains

    subroutine refused(code, words)
      integer, intent(in) :: code
      character(*), intent(in) :: words

      call check(stat == code .and. index(errmsg, words) > 0, words // ", not " // trim(errmsg))
      call check(.not. c_associated(r%handle), words // ": no result")
      errmsg = ""
    end subroutine
  end subroutine
end module
