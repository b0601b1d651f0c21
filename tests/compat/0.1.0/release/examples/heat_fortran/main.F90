! Heat in a rod whose ends are held at zero. The CUDA kernel of heat_c takes the steps if there is a
! GPU, and array syntax on the host if not. The host watches one point; the rod stays where it is.
program heat
  use, intrinsic :: iso_c_binding
  use twinarray
  implicit none (type, external)

  integer, parameter :: dp = c_double, points = 1025, middle = 513, steps = 1000
  ! A sine keeps its shape, and shrinks by a known factor at each step.
  real(dp), parameter :: wave = 5 * acos(-1.0_dp) / (points - 1)
  type(twin_array) :: rod(0:1)
  type(twin_place) :: place
  type(twin_transfer_stats) :: moved
  real(dp) :: seen, expected
  integer :: i, t

  place = twin_host()
  if (twin_is_cuda()) call twin_stream_create(place)
  print '(2a)', "steps run on: ", twin_place_name(place)

  call twin_from(rod(0), sin(wave * [(i, i = 0, points - 1)]))
  call twin_create(rod(1), twin_float64, points)
  do t = 1, steps
    call step(rod(mod(t - 1, 2)), rod(mod(t, 2)))
    if (mod(t, 250) /= 0) cycle
    call twin_get(rod(mod(t, 2)), middle, seen)
    expected = sin(wave * (middle - 1)) * cos(wave / 2)**(2 * t)
    print '(a, i4, 2(a, f14.12))', "step ", t, ": ", seen, ", expected ", expected
    if (.not. abs(seen - expected) < 1e-11_dp) error stop "heat_fortran: the value is wrong"
  end do

  moved = twin_stats()
  print '(i0, a, i0, a)', moved%bytes_to_device, " bytes up, ", moved%bytes_to_host, " down"
  call twin_destroy(rod(0))
  call twin_destroy(rod(1))
  call twin_stream_destroy(place)

contains

  subroutine step(now, next)
    type(twin_array), intent(in) :: now, next

#ifdef HEAT_HAS_KERNEL
    if (twin_is_cuda(place)) then
      call step_on_gpu(now, next, place)
      return
    end if
#endif
    call step_on_host(now, next)
  end subroutine

#ifdef HEAT_HAS_KERNEL
  subroutine step_on_gpu(now, next, gpu)
    type(twin_array), intent(in) :: now, next
    type(twin_place), intent(in) :: gpu
    type(twin_scope) :: u, v
    interface
      integer(c_int) function heat_step_on_gpu(now, next, n, stream) bind(c)
        import
        type(c_ptr), value :: now, next, stream
        integer(c_int64_t), value :: n
      end function
    end interface

    call twin_read(now, u, twin_float64, gpu)
    call twin_overwrite(next, v, twin_float64, gpu)
    if (heat_step_on_gpu(u%data, v%data, v%size, v%stream) /= 0) error stop "the launch failed"
    call twin_restore(v)
    call twin_restore(u)
  end subroutine
#endif

  subroutine step_on_host(now, next)
    type(twin_array), intent(in) :: now, next
    real(dp), pointer :: u(:), v(:)

    nullify (u, v)
    call twin_read(now, u)
    call twin_overwrite(next, v)
    v([1, points]) = u([1, points])
    v(2:points - 1) = (u(:points - 2) + 2 * u(2:points - 1) + u(3:)) / 4
    call twin_restore(next, v)
    call twin_restore(now, u)
  end subroutine
end program
