module twinarray_maths
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_dot, twin_dot_into, twin_solve, twin_solve_into, twin_inverse, twin_sum, &
    twin_norm, twin_min, twin_max
contains
  subroutine twin_dot(product, a, b, place, stat, errmsg)
    type(twin_array), intent(inout) :: product
    type(twin_array), intent(in) :: a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(product, stat, errmsg)) return
    call finish(c_dot(a%handle, b%handle, handle_of(place), product%handle), stat, errmsg)
  end subroutine
  subroutine twin_solve(x, a, b, place, stat, errmsg)
    type(twin_array), intent(inout) :: x
    type(twin_array), intent(in) :: a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(x, stat, errmsg)) return
    call finish(c_solve(a%handle, b%handle, handle_of(place), x%handle), stat, errmsg)
  end subroutine
  subroutine twin_dot_into(out, a, b, place, stat, errmsg)
    type(twin_array), intent(in) :: out, a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_dot_into(out%handle, a%handle, b%handle, handle_of(place)), stat, errmsg)
  end subroutine
  subroutine twin_solve_into(out, a, b, place, stat, errmsg)
    type(twin_array), intent(in) :: out, a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_solve_into(out%handle, a%handle, b%handle, handle_of(place)), stat, errmsg)
  end subroutine
  subroutine twin_inverse(inverse, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: inverse
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(inverse, stat, errmsg)) return
    call finish(c_inverse(a%handle, handle_of(place), inverse%handle), stat, errmsg)
  end subroutine
  subroutine twin_sum(result, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(result, stat, errmsg)) return
    call finish(c_sum(a%handle, handle_of(place), result%handle), stat, errmsg)
  end subroutine
  subroutine twin_norm(result, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(result, stat, errmsg)) return
    call finish(c_norm(a%handle, handle_of(place), result%handle), stat, errmsg)
  end subroutine
  subroutine twin_min(result, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(result, stat, errmsg)) return
    call finish(c_min(a%handle, handle_of(place), result%handle), stat, errmsg)
  end subroutine
  subroutine twin_max(result, a, place, stat, errmsg)
    type(twin_array), intent(inout) :: result
    type(twin_array), intent(in) :: a
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. vacant(result, stat, errmsg)) return
    call finish(c_max(a%handle, handle_of(place), result%handle), stat, errmsg)
  end subroutine
end module
