module twinarray
  use twinarray_c_interface, only: twin_ok, twin_error, twin_shape_error, twin_access_error, &
    twin_out_of_memory, twin_device_error, twin_format_error, twin_singular_matrix, &
    twin_invalid_argument, twin_bool, twin_int8, twin_int16, twin_int32, twin_int64, twin_float32, &
    twin_float64, twin_complex64, twin_complex128, twin_uninitialized, twin_unsynchronized, &
    twin_partial, twin_synchronized, twin_current, twin_stale, twin_max_rank, twin_scope, &
    twin_transfer_stats
  use twinarray_base, only: twin_array, twin_place
  use twinarray_places
  use twinarray_arrays
  use twinarray_views
  use twinarray_scopes
  use twinarray_state
  use twinarray_maths
  use twinarray_report
  use twinarray_bool
  use twinarray_int8
  use twinarray_int16
  use twinarray_int32
  use twinarray_int64
  use twinarray_float32
  use twinarray_float64
  use twinarray_complex64
  use twinarray_complex128
  implicit none (type, external)
end module
