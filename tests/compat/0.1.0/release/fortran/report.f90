module twinarray_report
  use, intrinsic :: iso_fortran_env, only: output_unit
  use twinarray_base
  implicit none (type, external)
  private
  public :: twin_set_source_line, twin_print_report, twin_save_report, twin_reset_report
contains
  subroutine twin_set_source_line(file, line)
    character(*), intent(in) :: file
    integer, intent(in) :: line
    call c_set_source_line(c_text(file), line)
  end subroutine
  subroutine twin_print_report(unit, stat, errmsg)
    integer, intent(in), optional :: unit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    character(:), allocatable :: text
    character(200) :: message
    integer :: code, destination, first, last
    code = c_report(address)
    call finish(code, stat, errmsg)
    if (code /= twin_ok) return
    text = text_at(address)
    destination = output_unit
    if (present(unit)) destination = unit
    first = 1
    do while (first <= len(text) .and. code == 0)
      last = first + index(text(first:) // c_new_line, c_new_line) - 2
      write (destination, '(a)', iostat=code, iomsg=message) text(first:last)
      first = last + 2
    end do
    if (code == 0) return
    call fail(twin_format_error, "twin_print_report: " // trim(message), stat, errmsg)
  end subroutine
  subroutine twin_save_report(path, stat, errmsg)
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_save_report(c_text(path)), stat, errmsg)
  end subroutine
  subroutine twin_reset_report(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_reset_report(), stat, errmsg)
  end subroutine
end module
