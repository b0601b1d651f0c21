! The Fortran module, used wrongly.
module fortran_misuse
  use fortran_harness
  implicit none (type, external)

  integer :: stat
  character(300) :: errmsg

contains

  subroutine failed(code, words)
    integer, intent(in) :: code
    character(*), intent(in) :: words

    call check(stat == code .and. index(errmsg, words) > 0, words // ", but: " // trim(errmsg))
    errmsg = ""
  end subroutine

  logical function in_report(words)
    character(*), intent(in) :: words
    character(200) :: line
    integer :: unit, status

    open (newunit=unit, status="scratch")
    call twin_print_report(unit)
    rewind (unit)
    in_report = .false.
    do
      read (unit, '(a)', iostat=status) line
      if (status /= 0) exit
      in_report = in_report .or. index(line, words) > 0
    end do
    close (unit)
  end function

  subroutine create_from_assumed_size(array, extents)
    type(twin_array), intent(inout) :: array
    integer, intent(in) :: extents(*)

    call twin_create(array, twin_int8, extents, stat, errmsg)
  end subroutine

  subroutine fortran_reports_through_stat(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, copy, made
    type(twin_place) :: place
    type(twin_scope) :: scope
    real(dp), pointer :: p(:, :), q(:, :), v(:)
    real(c_float), pointer :: single(:, :)
    real(dp) :: x, seen(2, 3), wrong(3, 2)

    call twin_from(a, counting(2, 3), gpu)
    errmsg = "untouched"
    call twin_prefetch(a, gpu, stat, errmsg)
    call failed(twin_ok, "untouched")

    call twin_overwrite(a, v, stat, errmsg)
    call failed(twin_shape_error, "rank 2, but the pointer has rank 1")
    call twin_overwrite(a, single, stat, errmsg)
    call failed(twin_shape_error, "holds float64, not float32")
    call check(.not. (associated(v) .or. associated(single)), "no pointer after a failure")
    call twin_get(a, [0, 1], x, stat, errmsg)
    call failed(twin_shape_error, "index 0 is outside dimension 1, which is 1:2")
    call twin_set(a, [2, 4], 1.0_dp, stat, errmsg)
    call failed(twin_shape_error, "index 4 is outside dimension 2, which is 1:3")
    call twin_exchange(a, [3, 1], 1.0_dp, x, stat, errmsg)
    call failed(twin_shape_error, "index 3 is outside dimension 1, which is 1:2")
    call twin_get(a, 1, x, stat, errmsg)
    call failed(twin_shape_error, "rank 2, not 1")
    call twin_get(a, [1.0, 1.0], x, stat, errmsg)
    call failed(twin_invalid_argument, "must be an integer")
    call create_from_assumed_size(made, [2, 3])
    call failed(twin_invalid_argument, "must be an integer")
    call twin_create(made, twin_int8, [1, 1, 1, 1, 1, 1, 1, 1, 1], stat, errmsg)
    call failed(twin_shape_error, "it is 9")
    call twin_slice(made, a, [twin_all, twin_range(2, 4)], stat, errmsg)
    call failed(twin_shape_error, "2:4:1 does not fit dimension 2, which is 1:3")
    call twin_slice(made, a, [twin_all, twin_range(1, 2, 0)], stat, errmsg)
    call failed(twin_shape_error, "1:2:0")
    call twin_slice(made, a, [twin_all], stat, errmsg)
    call failed(twin_shape_error, "rank 2, not 1")
    call twin_reshape(made, a, [4, 2], stat, errmsg)
    call failed(twin_shape_error, "sizes differ")
    call twin_copy(a, wrong, stat, errmsg)
    call failed(twin_shape_error, "shapes differ")
    call twin_dot(made, a, a, gpu, stat, errmsg)
    call failed(twin_shape_error, "twin_dot: inner extents differ")
    call twin_create(a, twin_int8, 1, stat, errmsg)
    call failed(twin_invalid_argument, "holds an array already")
    call twin_read(made, p, stat, errmsg)
    call failed(twin_invalid_argument, "never made")
    call twin_wrap(made, p, stat, errmsg)
    call failed(twin_invalid_argument, "not associated")
    call twin_device_named(place, "tpu", stat, errmsg)
    call failed(twin_device_error, "names no device")

    call twin_read(a, p)
    call twin_read_write(a, q)
    call twin_restore(a, p)
    call twin_read(a, scope, twin_float64, gpu, stat, errmsg)
    call failed(twin_access_error, "overlaps read_write(host)")
    call twin_destroy(a, stat, errmsg)
    call failed(twin_access_error, "restore this array's pointer first")
    p => q
    call twin_restore(a, p)
    call twin_restore(a, p, stat, errmsg)
    call failed(twin_access_error, "not open")
    call twin_restore(a, q, stat, errmsg)
    call failed(twin_access_error, "not open")

    call twin_set_source_line("model.F90", 12)
    call twin_read_write(a, scope, twin_float64, gpu)
    call twin_read(a, scope, twin_float64, gpu, stat, errmsg)
    call failed(twin_access_error, "open already")
    call twin_set_source_line("model.F90", 34)
    call twin_read(a, p, stat, errmsg)
    call check(index(errmsg, "model.F90:34") > 0, "the later line")
    call failed(twin_access_error, "open since model.F90:12")
    call twin_restore(scope)
    call twin_set_source_line("model.F90", 56)
    call twin_force_copy_to(a, twin_host())
    if (bytes_moved(1_c_int64_t) > 0) call check(in_report("model.F90:56"), "the report")
    call twin_reset_report()
    call check(.not. in_report("model.F90:56"), "the report, once reset")
    call twin_restore(scope, stat, errmsg)
    call failed(twin_access_error, "not open")

    call twin_copy(a, seen)
    call check(all(seen == counting(2, 3)), "no failure changed a value")
    copy = a
    call twin_destroy(a)
    call twin_destroy(a)
    call twin_destroy(copy, stat, errmsg)
    call failed(twin_invalid_argument, "not a live handle")
  end subroutine

  !> These would change its first extent, and read the memory by rows.
  subroutine fortran_refuses_a_row_major_array(handle) bind(c)
    type(c_ptr), value :: handle
    real(dp), target :: mine(2, 3)

    mine = 0
    call twin_resize(twin_array(handle), 5, stat, errmsg)
    call failed(twin_shape_error, "twin_resize: this array is row-major")
    call twin_reserve(twin_array(handle), 5, stat, errmsg)
    call failed(twin_shape_error, "twin_reserve: this array is row-major")
    call twin_attach(twin_array(handle), c_loc(mine), twin_float64, twin_host(), twin_current, &
      stat, errmsg)
    call failed(twin_shape_error, "twin_attach: this array is row-major")
  end subroutine

  subroutine fortran_stops_without_stat() bind(c)
    type(twin_array) :: a

    call twin_create(a, twin_float64, -1)
  end subroutine
end module
