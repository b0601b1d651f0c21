! Checks what a routine of the maths gives against a Fortran array.
module fortran_values
  use, intrinsic :: iso_c_binding
  use fortran_harness
  implicit none (type, external)

  !> The array has these values and their shape, and is dense in column-major order unless it is a
  !> `view`. Then it is destroyed.
  interface gives
    module procedure gives_reals, gives_integers
  end interface

contains

  subroutine gives_reals(array, expected, what, view)
    type(twin_array), intent(inout) :: array
    real(dp), intent(in), target, contiguous :: expected(..)
    character(*), intent(in) :: what
    logical, intent(in), optional :: view
    real(dp), pointer :: flat(:)

    call c_f_pointer(c_loc(expected), flat, [size(expected)])
    call compare(array, shape(expected), flat, what, present(view))
  end subroutine

  subroutine gives_integers(array, expected, what, view)
    type(twin_array), intent(inout) :: array
    integer, intent(in), target, contiguous :: expected(..)
    character(*), intent(in) :: what
    logical, intent(in), optional :: view
    integer, pointer :: flat(:)

    call c_f_pointer(c_loc(expected), flat, [size(expected)])
    call compare(array, shape(expected), real(flat, dp), what, present(view))
  end subroutine

  subroutine compare(array, extents, expected, what, is_view)
    type(twin_array), intent(inout) :: array
    integer, intent(in) :: extents(:)
    real(dp), intent(in) :: expected(:)
    character(*), intent(in) :: what
    logical, intent(in) :: is_view
    type(twin_array) :: doubles
    type(twin_scope) :: scope
    real(dp), pointer :: seen(:)
    logical :: fits

    fits = twin_rank(array) == size(extents)
    if (fits) fits = all(twin_shape(array) == extents)
    call check(fits, what // ": the shape")
    if (fits) then
      call twin_read(array, scope, twin_type(array), twin_host())
      call check(is_view .or. c_associated(scope%data), what // ": the layout")
      call twin_restore(scope)
      call twin_create(doubles, twin_float64, extents)
      call twin_assign(doubles, array)
      call twin_read(doubles, scope, twin_float64, twin_host())
      call c_f_pointer(scope%data, seen, shape(expected))
      call check(all(abs(seen - expected) <= 1e-13_dp * abs(expected)), what // ": the values")
      call twin_restore(scope)
      call twin_destroy(doubles)
    end if
    call twin_destroy(array)
  end subroutine

  !> Destroys each.
  subroutine drop(arrays)
    type(twin_array), intent(in) :: arrays(:)
    type(twin_array) :: each
    integer :: i

    do i = 1, size(arrays)
      each = arrays(i)
      call twin_destroy(each)
    end do
  end subroutine
end module
