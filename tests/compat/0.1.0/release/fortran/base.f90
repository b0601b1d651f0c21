module twinarray_base
  use, intrinsic :: iso_c_binding
  use twinarray_c_interface
  implicit none (type, external)
  type, bind(c) :: twin_array
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, bind(c) :: twin_place
    type(c_ptr) :: handle = c_null_ptr
  end type
contains
  subroutine fail(code, message, stat, errmsg)
    integer(c_int32_t), intent(in) :: code
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call c_set_source_line(line=0)
    if (.not. present(stat)) error stop message
    stat = code
    if (present(errmsg)) errmsg = message
  end subroutine
  subroutine finish(code, stat, errmsg)
    integer(c_int32_t), intent(in) :: code
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (code /= twin_ok) then
      call fail(code, text_at(c_last_error()), stat, errmsg)
    else if (present(stat)) then
      stat = twin_ok
    end if
  end subroutine
  logical function described(array, info, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(array_properties), intent(out) :: info
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    described = c_info(array%handle, info) == twin_ok
    if (described) return
    call fail(twin_invalid_argument, "twin: this array was destroyed, or never made", stat, errmsg)
  end function
  logical function laid_out_by_columns(array, routine, stat, errmsg) result(passes)
    type(twin_array), intent(in) :: array
    character(*), intent(in) :: routine
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_properties) :: info
    passes = described(array, info, stat, errmsg)
    if (.not. passes) return
    passes = info%layout == column_major .or. info%rank < 2
    if (passes) return
    call fail(twin_shape_error, routine // ": this array is row-major; copy it to one from " &
      // "twin_create", stat, errmsg)
  end function
  logical function vacant(array, stat, errmsg)
    type(twin_array), intent(in) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_properties) :: info
    vacant = .not. c_associated(array%handle)
    if (.not. vacant) vacant = c_info(array%handle, info) /= twin_ok
    if (vacant) return
    call fail(twin_invalid_argument, &
      "twin: the variable for the result holds an array already; destroy that first", stat, errmsg)
  end function
  logical function listed(list, values, count, stat, errmsg)
    type(*), intent(in) :: list(..)
    integer(c_int64_t), intent(out) :: values(twin_max_rank)
    integer(c_int32_t), intent(out) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    count = c_integers(list, values)
    listed = count >= 0
    if (listed) return
    call fail(twin_invalid_argument, &
      "twin: extents and indices must be an integer or a list of known size, of 32 or 64 bits", &
      stat, errmsg)
  end function
  pure logical function is_column_major(elements)
    type(twin_scope), intent(in) :: elements
    integer :: d
    associate (extents => elements%extents(:min(elements%rank, twin_max_rank)))
      is_column_major = any(extents == 0) .or. all([(extents(d) == 1 .or. &
        elements%strides(d) == product(extents(:d - 1)), d = 1, size(extents))])
    end associate
  end function
  type(c_ptr) function handle_of(place)
    type(twin_place), intent(in), optional :: place
    handle_of = c_null_ptr
    if (present(place)) handle_of = place%handle
  end function
  function text_at(address) result(text)
    type(c_ptr), value :: address
    character(c_strlen(address)) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [len(text)])
    text = transfer(letters, text)
  end function
  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: c_text
    c_text = trim(text) // c_null_char
  end function
  pure character(20) function digits_of(number)
    integer(c_int64_t), intent(in) :: number
    write (digits_of, '(i0)') number
  end function
end module
