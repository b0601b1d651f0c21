! Products of arrays of any rank and numeric type. None conjugates.
module twinarray_products
  use twinarray_steps
  implicit none (type, external)
  private
  public :: twin_matmul, twin_matmul_into, twin_outer, twin_tensordot

contains

  !> The products of the matrices in the last two dimensions, while the others broadcast. A vector
  !> is a row on the left, and a column on the right.
  subroutine twin_matmul(product, a, b, place, stat, errmsg)
    type(twin_array), intent(inout) :: product
    type(twin_array), intent(in) :: a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made

    if (.not. vacant(product, stat, errmsg)) return
    work = steps("twin_matmul", handle_of(place))
    work%code = c_matmul(a%handle, b%handle, work%place, made%handle)
    call deliver(work, made, product, stat, errmsg)
  end subroutine

  !> twin_matmul, written to an array that exists.
  subroutine twin_matmul_into(out, a, b, place, stat, errmsg)
    type(twin_array), intent(in) :: out, a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work

    work = steps("twin_matmul_into", handle_of(place))
    work%code = c_matmul_into(out%handle, a%handle, b%handle, work%place)
    call conclude(work, stat, errmsg)
  end subroutine

  !> The matrix of `a(i) * b(j)`. Arrays of a higher rank count as vectors.
  subroutine twin_outer(product, a, b, place, stat, errmsg)
    type(twin_array), intent(inout) :: product
    type(twin_array), intent(in) :: a, b
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made, left, right

    if (.not. vacant(product, stat, errmsg)) return
    work = steps("twin_outer", handle_of(place))
    left = a
    right = b
    call reverse(work, left)
    call reverse(work, right)
    if (going(work)) work%code = c_outer(left%handle, right%handle, work%place, made%handle)
    call deliver(work, made, product, stat, errmsg)
  end subroutine

  !> Sums the products over pairs of dimensions. The others of `a` come first, then those of `b`.
  subroutine twin_tensordot(product, a, b, dim_a, dim_b, place, stat, errmsg)
    type(twin_array), intent(inout) :: product
    type(twin_array), intent(in) :: a, b
    type(*), intent(in) :: dim_a(..), dim_b(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(steps) :: work
    type(twin_array) :: made
    integer(c_int32_t) :: left(twin_max_rank), right(twin_max_rank), count, others

    if (.not. vacant(product, stat, errmsg)) return
    work = steps("twin_tensordot", handle_of(place))
    call read_dims(work, dim_a, a, left, count)
    call read_dims(work, dim_b, b, right, others)
    if (count /= others) call refuse(work, twin_shape_error, "`dim_a` and `dim_b` differ in size")
    if (going(work)) work%code = c_tensordot(a%handle, b%handle, count, left, right, work%place, &
      made%handle)
    call deliver(work, made, product, stat, errmsg)
  end subroutine
end module
