! Uses each public name of 0.1.0's module, with every argument given by its keyword. It writes files
! in its working directory.

! The last arguments of a call, and a statement after it that expects success.
#define CHECKED stat=stat, errmsg=errmsg); call expect(stat == twin_ok, __LINE__

program names
  use, intrinsic :: iso_c_binding
  use twinarray
  implicit none (type, external)
  type(twin_place) :: sim
  integer :: stat
  character(200) :: errmsg = ""

  call check_sizes
  call use_places
  call use_types
  call use_arrays
  call use_state
  call use_maths
  call use_files_and_report

contains

  subroutine expect(holds, line)
    logical, intent(in) :: holds
    integer, intent(in) :: line

    if (holds) return
    print '(a, i0, 2a)', "line ", line, " does not hold; last error: ", trim(errmsg)
    error stop
  end subroutine

  type(twin_array) function matrix(values)
    integer, intent(in) :: values(4)

    call twin_from(matrix, reshape(real(values, c_double), [2, 2]))
  end function

  !> Expects these values, in column-major order, and destroys the array.
  subroutine expect_held(array, values, line)
    type(twin_array), intent(inout) :: array
    integer, intent(in) :: values(:), line
    type(twin_array) :: dense
    type(twin_scope) :: scope
    real(c_double), pointer :: found(:)

    call twin_create(dense, twin_float64, twin_shape(array=array))
    call twin_copy(from=array, to=dense, place=sim, CHECKED)
    call twin_read(array=dense, scope=scope, type=twin_float64, place=twin_host(), CHECKED)
    call c_f_pointer(scope%data, found, [scope%size])
    call expect(size(found) == size(values), line)
    call expect(all(found == values), line)
    call twin_restore(scope=scope, CHECKED)
    call twin_destroy(dense)
    call twin_destroy(array=array, CHECKED)
  end subroutine

  !> Programs allocate these, so the library may not take them to be any larger.
  subroutine check_sizes
    call expect(storage_size(twin_array()) == 64 .and. storage_size(sim) == 64, __LINE__)
    call expect(storage_size(twin_scope()) == 176 * 8, __LINE__)
    call expect(storage_size(twin_transfer_stats()) == 40 * 8, __LINE__)
    call expect(storage_size(twin_all) == 32 * 8, __LINE__)
  end subroutine

  subroutine use_places
    type(twin_place) :: device, stream

    call twin_device_named(device=sim, name="sim:1", CHECKED)
    call expect(twin_place_name(place=sim) == "sim:1", __LINE__)
    call expect(.not. twin_is_cuda(place=sim), __LINE__)
    call twin_default_device(device=device, CHECKED)
    call twin_stream_create(stream=stream, device=device, CHECKED)
    call expect(c_associated(stream%handle), __LINE__)
    call twin_synchronize(place=stream, CHECKED)
    call twin_stream_destroy(stream=stream, CHECKED)
    call twin_synchronize(stream, stat)
    call expect(stat == twin_invalid_argument, __LINE__)
    call twin_stream_borrow(stream=stream, native=c_null_ptr, stat=stat, errmsg=errmsg)
    call expect(stat == merge(twin_device_error, twin_ok, twin_cuda_count() == 0), __LINE__)
    call expect(index(twin_version(), ".") > 0, __LINE__)
    call expect(twin_error == 1 .and. twin_max_rank == 8, __LINE__)
  end subroutine

  subroutine use_types
#define SAME .eqv.
#define ELEMENT logical(c_bool)
#define CODE twin_bool
#define ZERO .false._c_bool
#define ONE .true._c_bool
#include "typed.inc"
#undef SAME
#define SAME ==
#define ELEMENT integer(c_int8_t)
#define CODE twin_int8
#define ZERO 0_c_int8_t
#define ONE 1_c_int8_t
#include "typed.inc"
#define ELEMENT integer(c_int16_t)
#define CODE twin_int16
#define ZERO 0_c_int16_t
#define ONE 1_c_int16_t
#include "typed.inc"
#define ELEMENT integer(c_int32_t)
#define CODE twin_int32
#define ZERO 0_c_int32_t
#define ONE 1_c_int32_t
#include "typed.inc"
#define ELEMENT integer(c_int64_t)
#define CODE twin_int64
#define ZERO 0_c_int64_t
#define ONE 1_c_int64_t
#include "typed.inc"
#define ELEMENT real(c_float)
#define CODE twin_float32
#define ZERO 0.0
#define ONE 1.0
#include "typed.inc"
#define ELEMENT real(c_double)
#define CODE twin_float64
#define ZERO 0d0
#define ONE 1d0
#include "typed.inc"
#define ELEMENT complex(c_float_complex)
#define CODE twin_complex64
#define ZERO (0.0, 0.0)
#define ONE (0.0, 1.0)
#include "typed.inc"
#define ELEMENT complex(c_double_complex)
#define CODE twin_complex128
#define ZERO (0d0, 0d0)
#define ONE (0d0, 1d0)
#include "typed.inc"
  end subroutine

  subroutine use_arrays
    type(twin_array) :: a, b
    type(twin_selector) :: section(2)
    real(c_double), target :: memory(2), other(2)

    a = matrix([1, 2, 3, 4])
    call expect(twin_rank(array=a) == 2, __LINE__)
    call expect(twin_size(array=a) == 4, __LINE__)
    section = [twin_range(first=2, last=1, step=-1), twin_index(i=2)]
    call twin_slice(view=b, array=a, selectors=section, CHECKED)
    call expect_held(b, [4, 3], __LINE__)
    call twin_slice(b, a, [twin_range(2_c_int64_t, 2_c_int64_t), twin_all])
    call expect_held(b, [2, 4], __LINE__)
    call twin_slice(b, a, [twin_all, twin_index(3_c_int64_t)], stat)
    call expect(stat == twin_shape_error, __LINE__)
    call twin_transposed(view=b, array=a, CHECKED)
    call expect_held(b, [1, 3, 2, 4], __LINE__)
    call twin_reshape(view=b, array=a, extents=4, CHECKED)
    call expect_held(b, [1, 2, 3, 4], __LINE__)
    call twin_share(other=b, array=a, CHECKED)
    call twin_set_label(array=b, text="shared", CHECKED)
    call expect(twin_label(array=a) == "shared", __LINE__)
    call twin_destroy(b)
    call twin_clone(clone=b, array=a, CHECKED)
    call twin_reserve(array=b, extent=4, CHECKED)
    call twin_resize(array=b, extent=3, CHECKED)
    call expect_held(b, [1, 2, 3, 4, 0, 0], __LINE__)
    call twin_destroy(a)

    memory = [5, 6]
    call twin_wrap(array=a, data=c_loc(memory), type=twin_float64, extents=2, place=twin_host(), &
      CHECKED)
    call twin_detach(array=a, place=twin_host(), CHECKED)
    call twin_attach(array=a, data=c_loc(other), type=twin_float64, place=twin_host(), &
      contents=twin_stale, CHECKED)
    call twin_detach(a, twin_host())
    call expect(all(other == [5, 6]), __LINE__)
    memory = [7, 8]
    call twin_attach(a, c_loc(memory), twin_float64, twin_host(), twin_current)
    call expect_held(a, [7, 8], __LINE__)
  end subroutine

  subroutine use_state
    type(twin_array) :: a, b
    type(twin_scope) :: scope
    type(twin_transfer_stats) :: moved

    a = matrix([1, 2, 3, 4])
    call expect(twin_status(array=a, place=sim) == twin_uninitialized, __LINE__)
    call twin_slice(b, a, [twin_all, twin_index(1)])
    call twin_prefetch(array=b, place=sim, CHECKED)
    call twin_destroy(b)
    call expect(twin_status(a, sim) == twin_partial, __LINE__)
    call twin_force_copy_to(array=a, place=sim, CHECKED)
    call expect(twin_status(a, sim) == twin_synchronized, __LINE__)
    moved = twin_stats(array=a)
    call expect(moved%bytes_to_device == 48 .and. moved%bytes_to_host == 0, __LINE__)
    call expect(moved%bytes_between_devices == 0 .and. moved%transfers >= 2, __LINE__)
    call expect(moved%host_waits >= 0, __LINE__)

    call twin_read_write(array=a, scope=scope, type=twin_float64, place=sim, CHECKED)
    call expect(scope%rank == 2 .and. scope%extents(2) == 2 .and. scope%strides(2) == 2, __LINE__)
    call expect(c_associated(scope%origin, scope%data) .and. scope%id /= 0, __LINE__)
    call expect(.not. c_associated(scope%stream), __LINE__)
    call twin_restore(scope)
    call expect(twin_status(a, twin_host()) == twin_unsynchronized, __LINE__)
    call twin_keep_address(keeper=b, array=a, place=sim, CHECKED)
    call twin_release(a, sim, stat)
    call expect(stat == twin_access_error, __LINE__)
    call twin_destroy(b)
    call twin_release(array=a, place=sim, CHECKED)
    call expect_held(a, [1, 2, 3, 4], __LINE__)

    call twin_create(array=a, type=twin_int8, extents=2_c_int64_t**55, CHECKED)
    call twin_overwrite(array=a, scope=scope, type=twin_int8, place=twin_host(), stat=stat, &
      errmsg=errmsg)
    call expect(stat == twin_out_of_memory, __LINE__)
    call twin_destroy(a)
  end subroutine

  subroutine use_maths
    type(twin_array) :: a, b, c

    a = matrix([1, 0, 2, 1])
    b = matrix([2, -4, 1, 2])
    call twin_sum(result=c, a=b, place=sim, CHECKED)
    call expect_held(c, [1], __LINE__)
    call twin_norm(result=c, a=b, place=sim, CHECKED)
    call expect_held(c, [5], __LINE__)
    call twin_min(result=c, a=b, place=sim, CHECKED)
    call expect_held(c, [-4], __LINE__)
    call twin_max(result=c, a=b, place=sim, CHECKED)
    call expect_held(c, [2], __LINE__)
    call twin_dot(product=c, a=a, b=b, place=sim, CHECKED)
    call expect_held(c, [-6, -4, 5, 2], __LINE__)
    call twin_solve(x=c, a=a, b=b, place=sim, CHECKED)
    call expect_held(c, [10, -4, -3, 2], __LINE__)
    call twin_inverse(inverse=c, a=a, place=sim, CHECKED)
    call expect_held(c, [1, 0, -2, 1], __LINE__)
    c = matrix([0, 0, 0, 0])
    call twin_solve_into(b, c, b, stat=stat)
    call expect(stat == twin_singular_matrix, __LINE__)
    call twin_dot_into(out=c, a=a, b=b, place=sim, CHECKED)
    call twin_solve_into(out=c, a=a, b=c, place=sim, CHECKED)
    call expect_held(c, [2, -4, 1, 2], __LINE__)
    call twin_destroy(a)
    call twin_destroy(b)
  end subroutine

  subroutine use_files_and_report
    type(twin_array) :: a, b
    character(400) :: line
    integer :: unit

    a = matrix([1, 2, 3, 4])
    call twin_save(path="fortran.npy", array=a, CHECKED)
    call twin_load(array=b, path="fortran.npy", type=twin_float64, rank=2, CHECKED)
    call expect_held(b, [1, 2, 3, 4], __LINE__)
    call twin_save_report("fortran.doc", stat)
    call expect(stat == twin_format_error, __LINE__)

    call twin_reset_report(CHECKED)
    call twin_set_source_line(file="named.f90", line=77)
    call twin_prefetch(a, sim)
    call twin_save_report(path="fortran.txt", CHECKED)
    open (newunit=unit, status="scratch")
    call twin_print_report(unit=unit, CHECKED)
    rewind (unit)
    line = ""
    do while (index(line, "named.f90:77") == 0)
      read (unit, '(a)') line
    end do
    close (unit)
    call twin_destroy(a)
  end subroutine
end program
