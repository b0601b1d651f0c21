! The constants of the maths. Those of functions and reductions come from the library's tables.
module twinarray_constants
  use, intrinsic :: iso_c_binding, only: c_int32_t
  implicit none (type, external)
  public
  private :: c_int32_t

#define TWIN_FUNCTION(number, name, constant, numpy, operands, domain, result, description) \
  integer(c_int32_t), parameter :: constant = number
#include "twin/detail/functions.inc"

#define TWIN_REDUCTION(number, name, constant, numpy, domain, result, description) \
  integer(c_int32_t), parameter :: constant = number
#include "twin/detail/reductions.inc"

  !> Types that an array may hold and compute in, though no Fortran pointer can be aimed at them.
  integer(c_int32_t), parameter :: twin_uint8 = 6, twin_uint16 = 7, twin_uint32 = 8, &
    twin_uint64 = 9, twin_float16 = 14, twin_bfloat16 = 15

  !> An index that is not from 1 to the extent fails, wraps round, or becomes the nearest that is.
  integer(c_int32_t), parameter :: twin_index_check = 0, twin_index_wrap = 1, twin_index_clip = 2

  !> What twin_pad puts beyond the ends, as in twin/maths.h.
  integer(c_int32_t), parameter :: twin_pad_constant = 0, twin_pad_edge = 1, twin_pad_wrap = 2, &
    twin_pad_reflect = 3, twin_pad_symmetric = 4
end module
