"""Calls the library as another language's FFI would, with no header.

usage: ffi.py LIBTWIN VERSION
"""

import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_double, c_int32, c_int64, c_void_p

library, version = sys.argv[1:]

twin = CDLL(library)
twin.twin_last_error.restype = c_char_p
FLOAT64, ROW_MAJOR = 11, 0
extents, values = (c_int64 * 1)(3), (c_double * 3)(1, 2, 3)
x, product, result = c_void_p(), c_void_p(), c_double()

status = (
    twin.twin_from(FLOAT64, 1, extents, ROW_MAJOR, values, None, byref(x))
    or twin.twin_dot(x, x, None, byref(product))
    or twin.twin_get(product, 0, None, FLOAT64, byref(result))
)
twin.twin_destroy(x)
twin.twin_destroy(product)
if status != 0:
    sys.exit(twin.twin_last_error().decode())

twin.twin_version.restype = c_char_p
assert result.value == 1 + 4 + 9
assert twin.twin_version().decode() == version


class Operand(Structure):
    _fields_ = (
        ("array", c_void_p),
        ("type", c_int32),
        ("integer", c_int64),
        ("real", c_double),
        ("imaginary", c_double),
    )


hypot, lengths = c_int32(), c_void_p()
status = (
    twin.twin_from(FLOAT64, 1, extents, ROW_MAJOR, values, None, byref(x))
    or twin.twin_function_named(b"hypot", byref(hypot))
    or twin.twin_apply(
        hypot, 2, (Operand * 2)(Operand(x), Operand(type=FLOAT64, real=4)), None, byref(lengths)
    )
    or twin.twin_get(lengths, 1, (c_int64 * 1)(2), FLOAT64, byref(result))
)
twin.twin_destroy(x)
twin.twin_destroy(lengths)
assert status == 0, twin.twin_last_error().decode()
assert result.value == 5
