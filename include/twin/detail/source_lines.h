// Has each function of twin.h that uses a source line name its caller's. As in the C library, the
// macro hides a real function: `(twin_read)(...)` and `&twin_read` reach that.

#ifndef TWIN_DETAIL_SOURCE_LINES_H
#define TWIN_DETAIL_SOURCE_LINES_H

#define TWIN_HERE_(call) (twin_set_source_line(__FILE__, __LINE__), call)

#define twin_synchronize(...) TWIN_HERE_(twin_synchronize(__VA_ARGS__))
#define twin_create(...) TWIN_HERE_(twin_create(__VA_ARGS__))
#define twin_from(...) TWIN_HERE_(twin_from(__VA_ARGS__))
#define twin_wrap(...) TWIN_HERE_(twin_wrap(__VA_ARGS__))
#define twin_wrap_const(...) TWIN_HERE_(twin_wrap_const(__VA_ARGS__))
#define twin_wrap_strided(...) TWIN_HERE_(twin_wrap_strided(__VA_ARGS__))
#define twin_clone(...) TWIN_HERE_(twin_clone(__VA_ARGS__))
#define twin_resize(...) TWIN_HERE_(twin_resize(__VA_ARGS__))
#define twin_reserve(...) TWIN_HERE_(twin_reserve(__VA_ARGS__))
#define twin_read(...) TWIN_HERE_(twin_read(__VA_ARGS__))
#define twin_read_write(...) TWIN_HERE_(twin_read_write(__VA_ARGS__))
#define twin_overwrite(...) TWIN_HERE_(twin_overwrite(__VA_ARGS__))
#define twin_get(...) TWIN_HERE_(twin_get(__VA_ARGS__))
#define twin_set(...) TWIN_HERE_(twin_set(__VA_ARGS__))
#define twin_exchange(...) TWIN_HERE_(twin_exchange(__VA_ARGS__))
#define twin_fill(...) TWIN_HERE_(twin_fill(__VA_ARGS__))
#define twin_prefetch(...) TWIN_HERE_(twin_prefetch(__VA_ARGS__))
#define twin_force_copy_to(...) TWIN_HERE_(twin_force_copy_to(__VA_ARGS__))
#define twin_release(...) TWIN_HERE_(twin_release(__VA_ARGS__))
#define twin_attach(...) TWIN_HERE_(twin_attach(__VA_ARGS__))
#define twin_detach(...) TWIN_HERE_(twin_detach(__VA_ARGS__))
#define twin_copy(...) TWIN_HERE_(twin_copy(__VA_ARGS__))
#define twin_copy_from_raw(...) TWIN_HERE_(twin_copy_from_raw(__VA_ARGS__))
#define twin_copy_to_raw(...) TWIN_HERE_(twin_copy_to_raw(__VA_ARGS__))
#define twin_copy_raw(...) TWIN_HERE_(twin_copy_raw(__VA_ARGS__))
#define twin_dot(...) TWIN_HERE_(twin_dot(__VA_ARGS__))
#define twin_dot_into(...) TWIN_HERE_(twin_dot_into(__VA_ARGS__))
#define twin_gemm(...) TWIN_HERE_(twin_gemm(__VA_ARGS__))
#define twin_axpy(...) TWIN_HERE_(twin_axpy(__VA_ARGS__))
#define twin_solve(...) TWIN_HERE_(twin_solve(__VA_ARGS__))
#define twin_solve_into(...) TWIN_HERE_(twin_solve_into(__VA_ARGS__))
#define twin_inverse(...) TWIN_HERE_(twin_inverse(__VA_ARGS__))
#define twin_sum(...) TWIN_HERE_(twin_sum(__VA_ARGS__))
#define twin_norm(...) TWIN_HERE_(twin_norm(__VA_ARGS__))
#define twin_min(...) TWIN_HERE_(twin_min(__VA_ARGS__))
#define twin_max(...) TWIN_HERE_(twin_max(__VA_ARGS__))
#define twin_load(...) TWIN_HERE_(twin_load(__VA_ARGS__))
#define twin_save(...) TWIN_HERE_(twin_save(__VA_ARGS__))

#endif
