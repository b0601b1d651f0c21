! harness.h, for the cases in Fortran.
module fortran_harness
  use, intrinsic :: iso_c_binding
  use twinarray
  implicit none (type, external)

  integer, parameter :: dp = c_double

  interface
    subroutine expect_true(holds, text, file, line) bind(c)
      import
      integer(c_int), value :: holds, line
      character(kind=c_char), intent(in) :: text(*), file(*)
    end subroutine
    integer(c_int64_t) function bytes_moved(bytes) bind(c)
      import
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int64_t) function bytes_pinned() bind(c)
      import
    end function
    subroutine late_add(place, data, count, amount) bind(c)
      import
      type(c_ptr), value :: place, data
      integer(c_int64_t), value :: count
      real(c_double), value :: amount
    end subroutine
  end interface

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    call expect_true(merge(1, 0, holds), what // c_null_char, "Fortran" // c_null_char, -1)
  end subroutine

  !> Adds to every element in a kernel that starts late.
  subroutine add_at(place, array, amount)
    type(twin_place), intent(in) :: place
    type(twin_array), intent(in) :: array
    real(dp), intent(in) :: amount
    type(twin_scope) :: scope

    call twin_read_write(array, scope, twin_float64, place)
    call late_add(place%handle, scope%data, scope%size, amount)
    call twin_restore(scope)
  end subroutine

  !> 1, 2, 3, ... down the columns.
  pure function counting(rows, columns) result(values)
    integer, intent(in) :: rows, columns
    real(dp) :: values(rows, columns)
    integer :: k

    values = reshape([(k, k = 1, rows * columns)], shape(values))
  end function
end module
