module twinarray_bool
#define ELEMENT logical(c_bool)
#define TYPE_CODE twin_bool
#define TYPE_NAME "bool"
#include "typed.inc"
end module
module twinarray_int8
#define ELEMENT integer(c_int8_t)
#define TYPE_CODE twin_int8
#define TYPE_NAME "int8"
#include "typed.inc"
end module
module twinarray_int16
#define ELEMENT integer(c_int16_t)
#define TYPE_CODE twin_int16
#define TYPE_NAME "int16"
#include "typed.inc"
end module
module twinarray_int32
#define ELEMENT integer(c_int32_t)
#define TYPE_CODE twin_int32
#define TYPE_NAME "int32"
#include "typed.inc"
end module
module twinarray_int64
#define ELEMENT integer(c_int64_t)
#define TYPE_CODE twin_int64
#define TYPE_NAME "int64"
#include "typed.inc"
end module
module twinarray_float32
#define ELEMENT real(c_float)
#define TYPE_CODE twin_float32
#define TYPE_NAME "float32"
#include "typed.inc"
end module
module twinarray_float64
#define ELEMENT real(c_double)
#define TYPE_CODE twin_float64
#define TYPE_NAME "float64"
#include "typed.inc"
end module
module twinarray_complex64
#define ELEMENT complex(c_float_complex)
#define TYPE_CODE twin_complex64
#define TYPE_NAME "complex64"
#include "typed.inc"
end module
module twinarray_complex128
#define ELEMENT complex(c_double_complex)
#define TYPE_CODE twin_complex128
#define TYPE_NAME "complex128"
#include "typed.inc"
end module
