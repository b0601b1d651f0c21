! The Fortran module, used properly. Fortran's own arrays and intrinsics are the reference.
module fortran_cases
  use fortran_harness
  implicit none (type, external)

contains

  subroutine fortran_moves_only_what_is_stale(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a
    type(twin_place) :: stream
    type(twin_transfer_stats) :: stats
    real(dp), pointer :: p(:, :), q(:, :)
    real(dp) :: x

    call twin_device_named(stream, twin_place_name(gpu))
    call check(c_associated(stream%handle, gpu%handle), "a device by its name")
    call check(twin_is_cuda(gpu) .eqv. twin_place_name(gpu) == "cuda:0", "is CUDA")
    call twin_create(a, twin_float64, [10, 100])
    call twin_overwrite(a, p)
    call check(all(lbound(p) == 1) .and. all(ubound(p) == [10, 100]), "bounds")
    call check(is_contiguous(p), "a whole array is contiguous")
    p = counting(10, 100)
    call twin_restore(a, p)
    call check(.not. associated(p), "restore disassociates")
    call add_at(gpu, a, 1.0_dp)
    call check(twin_status(a, gpu) == twin_synchronized, "status")

    call twin_read(a, p)
    call twin_read(a, q)
    call twin_restore(a, p)
    call check(all(q == counting(10, 100) + 1), "the kernel's values")
    call twin_restore(a, q)
    call twin_set(a, [4, 8], -5.0_dp)
    call twin_stream_create(stream, gpu)
    call add_at(stream, a, 1.0_dp)
    call twin_stream_destroy(stream)
    stats = twin_stats(a)
    call check(stats%bytes_to_device == bytes_moved(8008_c_int64_t), "bytes up")
    call check(stats%bytes_to_host == bytes_moved(8000_c_int64_t), "bytes down")
    call twin_get(a, [4_c_int64_t, 8_c_int64_t], x)
    call check(x == -4, "the element that was set")
    call twin_get(a, [10, 100], x)
    call check(x == 1002, "the last element")
    call twin_destroy(a)
  end subroutine

  subroutine fortran_exchanges_elements(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, flag
    real(dp) :: old
    integer(c_int8_t) :: small

    call twin_from(a, counting(10, 100))
    call add_at(gpu, a, 1.0_dp)
    call twin_exchange(a, [4, 8], -5.0_dp, old)
    call check(old == 75, "the old element")
    call add_at(gpu, a, 1.0_dp)
    call twin_get(a, [4, 8], old)
    call check(old == -4, "the kernel saw the new one")
    call twin_from(flag, 3_c_int8_t, gpu)
    call twin_exchange(flag, value=4_c_int8_t, old=small)
    call check(small == 3, "rank 0")
    call twin_get(flag, value=small)
    call check(small == 4, "the new value of rank 0")
    call twin_destroy(flag)
    call twin_destroy(a)
  end subroutine

  subroutine fortran_pins_when_asked(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a
    real(dp), allocatable, target :: values(:)
    integer(c_int64_t) :: before
    logical :: pinned

    allocate (values(2**20), source=1.0_dp)
    call twin_wrap(a, values)
    before = bytes_pinned()
    call twin_pin(a, gpu, pinned)
    call check(pinned .eqv. bytes_moved(1_c_int64_t) == 1, "pinned for a device with memory")
    call check(bytes_pinned() - before >= bytes_moved(8 * size(values, kind=c_int64_t)), "bytes")
    call twin_pin(a)
    call add_at(gpu, a, 2.0_dp)
    call twin_destroy(a)
    call check(all(values == 3), "written back")
  end subroutine

  subroutine fortran_copies_out_only_a_view(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, part
    type(twin_transfer_stats) :: stats
    real(dp), allocatable :: plain(:, :)
    real(dp) :: found(10, 10)

    allocate (plain, source=counting(100, 100))
    call twin_from(a, plain, gpu)
    call twin_set(a, [11, 20], -5.0_dp)
    plain(11, 20) = -5
    call twin_slice(part, a, [twin_range(1, 100, 10), twin_range(100, 1, -10)])
    call twin_copy(part, found)
    call check(all(found == plain(1:100:10, 100:1:-10)), "the section")
    stats = twin_stats(a)
    call check(stats%bytes_to_host <= bytes_moved(800_c_int64_t), "bytes down")
    call twin_destroy(part)
    call twin_destroy(a)
  end subroutine

  !> Every triplet of rows, with bounds inside and outside the array, beside a backward one.
  subroutine fortran_slices_as_fortran_does(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, part
    real(dp) :: plain(4, 5)
    real(dp), pointer :: p(:, :), v(:)
    integer :: first, last, step, stat, i

    plain = counting(4, 5)
    call twin_from(a, plain, gpu)
    do first = 0, 5
      do last = -1, 6
        do step = -3, 3
          if (step == 0) cycle
          call twin_slice(part, a, [twin_range(first, last, step), twin_range(5, 1, -2)], stat)
          call check((stat == 0) .eqv. all([(i >= 1 .and. i <= 4, i = first, last, step)]), "fit")
          if (stat /= 0) cycle
          call twin_read_write(part, p)
          call check(associated(p), "associated, even if empty")
          call check(all(shape(p) == shape(plain(first:last:step, 5:1:-2))), "shape")
          call check(all(p == plain(first:last:step, 5:1:-2)), "section")
          p = p + 1
          plain(first:last:step, 5:1:-2) = plain(first:last:step, 5:1:-2) + 1
          call twin_restore(part, p)
          call twin_destroy(part)
        end do
      end do
    end do

    call add_at(gpu, a, 1.0_dp)
    call twin_slice(part, a, [twin_index(3), twin_all])
    call twin_read(part, v)
    call check(all(v == plain(3, :) + 1), "a row")
    call check(total(5, v) == sum(plain(3, :) + 1), "a row, as an explicit-shape argument")
    call twin_restore(part, v)
    call twin_destroy(part)

    call twin_transposed(part, a)
    call twin_read(part, p)
    call check(all(p == transpose(plain) + 1), "transposed")
    call twin_restore(part, p)
    call twin_destroy(part)

    call twin_reshape(part, a, [2, 10])
    call twin_read(part, p)
    call check(all(p == reshape(plain, [2, 10]) + 1), "reshaped")
    call twin_restore(part, p)
    call twin_destroy(part)
    call twin_destroy(a)
  end subroutine

  pure real(dp) function total(n, values)
    integer, intent(in) :: n
    real(dp), intent(in) :: values(n)

    total = sum(values)
  end function

  subroutine fortran_takes_every_type_and_rank(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a(9)
    logical(c_bool), pointer :: flags(:)
    integer(c_int8_t), pointer :: deep(:, :, :, :, :, :, :, :)
    integer(c_int16_t), pointer :: short(:)
    integer(c_int32_t), pointer :: cube(:, :, :)
    integer(c_int64_t), pointer :: one
    real(c_float), pointer :: none(:, :)
    complex(c_float_complex), pointer :: z(:)
    complex(c_double_complex) :: w
    integer :: i

    nullify (one)
    call twin_from(a(1), logical([.true., .false.], c_bool), gpu)
    call twin_read(a(1), flags)
    call check(logical(flags(1) .and. .not. flags(2)), "logical")
    call twin_restore(a(1), flags)

    call twin_create(a(2), twin_int8, [2, 2, 2, 2, 2, 2, 2, 3])
    call twin_fill(a(2), 1_c_int8_t, gpu)
    call twin_set(a(2), [2, 1, 1, 1, 1, 1, 2, 3], 9_c_int8_t)
    call twin_read(a(2), deep)
    call check(all(maxloc(deep) == [2, 1, 1, 1, 1, 1, 2, 3]) .and. count(deep == 1) == 383, "int8")
    call twin_restore(a(2), deep)

    call twin_from(a(3), int([1, -300], c_int16_t), gpu)
    call twin_resize(a(3), 3)
    call twin_read(a(3), short)
    call check(all(short == [1, -300, 0]), "int16, resized")
    call twin_restore(a(3), short)

    call twin_from(a(4), reshape([(i, i = 1, 24)], [2, 3, 4]), gpu)
    call twin_read(a(4), cube)
    call check(cube(2, 1, 3) == 14, "int32")
    call twin_restore(a(4), cube)
    call check(all(twin_shape(a(4)) == [2, 3, 4]), "shape")
    call check(twin_size(a(4)) == 24, "size")

    call twin_create(a(5), twin_int64)
    call twin_set(a(5), value=2_c_int64_t**53 + 1)
    call twin_read(a(5), one)
    call check(one == 9007199254740993_c_int64_t, "int64 at rank 0")
    call twin_restore(a(5), one)

    call twin_create(a(6), twin_float32, [0, 3])
    call twin_overwrite(a(6), none)
    call check(all(shape(none) == [0, 3]), "empty")
    call twin_restore(a(6), none)

    call twin_from(a(7), [(1.0, 2.0), (3.0, 4.0)], gpu)
    call twin_read(a(7), z)
    call check(z(2) == (3.0, 4.0), "complex64")
    call twin_restore(a(7), z)

    call twin_from(a(8), [(0.0_dp, 1.0_dp), (2.0_dp, 0.0_dp)], gpu)
    call twin_dot(a(9), a(8), a(8), gpu)
    call twin_get(a(9), value=w)
    call check(w == (3, 0), "complex128")
    call check(twin_type(a(9)) == twin_complex128, "type")
    call check(twin_rank(a(9)) == 0, "rank")
    do i = 1, 9
      call twin_destroy(a(i))
    end do
  end subroutine

  subroutine fortran_wraps_and_copies(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, b
    real(dp), target :: mine(4, 6), other(2, 3)
    real(dp) :: expected(4, 6)

    mine = counting(4, 6)
    expected = mine
    call twin_wrap(a, mine(1:3:2, 6:1:-2))
    call twin_clone(b, a)
    call twin_fill(a, 0.0_dp, gpu)
    call twin_destroy(a)
    expected(1:3:2, 6:1:-2) = 0
    call check(all(mine == expected), "a wrapped section is written back, and its gaps are not")

    call twin_copy(b, mine(3:1:-2, 1:3))
    expected = counting(4, 6)
    call check(all(mine(3:1:-2, 1:3) == expected(1:3:2, 6:1:-2)), "a copy to a section")
    call twin_copy(expected(2:4:2, 4:6), b)
    call twin_attach(b, c_loc(other), twin_float64, twin_host(), twin_stale)
    call twin_detach(b, twin_host())
    call check(all(other == expected(2:4:2, 4:6)), "a copy from a section")

    call twin_wrap(a, c_loc(other), twin_float64, shape(other), twin_host())
    call add_at(gpu, b, 1.0_dp)
    call twin_copy(b, a)
    call twin_destroy(a)
    call check(all(other == expected(2:4:2, 4:6) + 1), "a wrapped address")
    call twin_force_copy_to(b, gpu)
    call twin_release(b, gpu)
    call twin_prefetch(b, gpu)
    call twin_copy(b, other)
    call check(all(other == expected(2:4:2, 4:6) + 1), "released and fetched")
    call twin_destroy(b)
  end subroutine

  !> A dimension is empty however far its upper bound is below its lower one.
  subroutine fortran_takes_empty_sections(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a
    real(dp), target :: mine(6, 6)
    integer :: last

    mine = 1
    do last = 1, 4
      call twin_from(a, mine(5:last, :), gpu)
      call check(all(twin_shape(a) == [0, 6]), "from an empty section")
      call twin_copy(a, mine(5:last, :))
      call twin_destroy(a)
      call twin_wrap(a, mine(5:last, 5:1))
      call check(all(twin_shape(a) == [0, 0]), "a wrapped empty section")
      call twin_destroy(a)
    end do
  end subroutine

  !> The strides of `points%y` are a multiple of its element's size.
  subroutine fortran_takes_components(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type :: point
      real(dp) :: x, y, z
    end type
    type(point), target :: points(3)
    real(dp), pointer :: heights(:)
    real(dp) :: seen(3)
    type(twin_array) :: a, b
    integer :: stat

    points = [point(1, 2, 3), point(4, 5, 6), point(7, 8, 9)]
    heights => points%z
    call twin_wrap(a, heights)
    call twin_copy(a, seen)
    call check(all(seen == [3, 6, 9]), "wrapped through a pointer")
    call twin_destroy(a)
    ! Some compilers cannot pass this, and then it must be refused.
    call twin_wrap(a, points%y, stat)
    heights => points%y
    if (stat /= 0) call twin_wrap(a, heights)
    heights => points%z
    call twin_from(b, points%x, gpu)
    call twin_copy(b, a)
    call twin_destroy(a)
    call check(all(points%y == [1, 4, 7]) .and. all(points%z == [3, 6, 9]), "wrapped")
    call twin_copy(b, heights)
    call check(all(points%z == [1, 4, 7]) .and. all(points%x == [1, 4, 7]), "copied to")
    call twin_destroy(b)
    call twin_from(b, heights, gpu)
    call twin_copy(b, seen)
    call check(all(seen == [1, 4, 7]), "copied from")
    call twin_destroy(b)
  end subroutine

  subroutine fortran_does_maths(gpu) bind(c)
    type(twin_place), intent(in) :: gpu
    type(twin_array) :: a, b, c, x, r
    type(twin_scope) :: scope
    real(dp) :: left(3, 3), right(3, 2), seen(3, 2), value

    left = reshape([4, 1, 0, 2, 5, 1, -1, 3, 7], [3, 3])
    right = counting(3, 2)
    call twin_from(a, left)
    call twin_from(b, right)
    call twin_dot(c, a, b, gpu)
    call twin_copy(c, seen)
    call check(all(seen == matmul(left, right)), "dot")
    call twin_solve(x, a, c)
    call twin_read(x, scope, twin_float64)
    call check(c_associated(scope%data) .and. scope%strides(2) == 3, "results are column-major")
    call twin_restore(scope)
    call twin_copy(x, seen)
    call check(maxval(abs(seen - right)) < 1e-13_dp, "solve")

    call twin_inverse(r, a)
    call twin_dot_into(x, r, b)
    call twin_solve_into(x, r, x)
    call twin_copy(x, seen)
    call check(maxval(abs(seen - right)) < 1e-13_dp, "inverse")
    call twin_destroy(r)
    call twin_sum(r, a)
    call take()
    call check(value == sum(left), "sum")
    call twin_norm(r, a)
    call take()
    call check(abs(value - norm2(left)) < 1e-13_dp, "norm")
    call twin_min(r, a)
    call take()
    call check(value == minval(left), "min")
    call twin_max(r, a)
    call take()
    call check(value == maxval(left), "max")
    call twin_destroy(a)
    call twin_destroy(b)
    call twin_destroy(c)
    call twin_destroy(x)
  contains
    subroutine take()
      call twin_get(r, value=value)
      call twin_destroy(r)
    end subroutine
  end subroutine

  subroutine fortran_saves_and_loads(letters, length) bind(c)
    integer(c_int), value :: length
    character(kind=c_char), intent(in) :: letters(length)
    character(length + 9) :: padded
    type(twin_array) :: a, b
    real(c_float) :: seen(2, 3)
    integer :: unit

    padded = transfer(letters, padded(:length))
    call twin_from(a, counting(2, 3))
    call twin_save(padded, a)
    call twin_load(b, padded, twin_float32, 2)
    call twin_copy(b, seen)
    call check(all(seen == counting(2, 3)), "loaded")
    call twin_set_label(b, "mass  ")
    call check(twin_label(b) // "|" == "mass|", "label")
    call twin_destroy(b)
    call twin_create_npy(b, trim(padded) // ".npy", twin_float32, [2, 3])
    call twin_copy(seen, b)
    call twin_flush(b)
    call twin_destroy(b)
    call twin_map_npy(b, trim(padded) // ".npy", twin_float32, 2)
    seen = 0
    call twin_copy(b, seen)
    call check(all(seen == counting(2, 3)), "mapped")
    open (newunit=unit, file=trim(padded) // ".npy", status="old")
    close (unit, status="delete")
    call twin_destroy(a)
    call twin_destroy(b)
  end subroutine

  !> Works on another language's row-major matrix.
  subroutine fortran_negates_a_column(handle, column) bind(c)
    type(c_ptr), value :: handle
    integer(c_int), value :: column
    type(twin_scope) :: scope
    real(dp), pointer :: p(:, :)

    nullify (p)
    call twin_read_write(twin_array(handle), p)
    p(:, column) = -p(:, column)
    call twin_restore(twin_array(handle), p)
    call twin_read(twin_array(handle), scope, twin_float64, twin_host())
    call check(.not. c_associated(scope%data), "row-major memory is not offered as dense")
    call twin_restore(scope)
  end subroutine
end module
