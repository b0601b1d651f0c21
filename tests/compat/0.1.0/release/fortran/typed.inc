  use twinarray_base
  use twinarray_untyped
  implicit none (type, external)
  private
  public :: twin_read, twin_read_write, twin_overwrite, twin_restore, twin_get, twin_set, &
    twin_fill, twin_from, twin_wrap, twin_copy
  interface twin_read
    module procedure read_pointer
  end interface
  interface twin_read_write
    module procedure read_write_pointer
  end interface
  interface twin_overwrite
    module procedure overwrite_pointer
  end interface
  interface twin_restore
    module procedure restore_pointer
  end interface
  interface twin_get
    module procedure get_element
  end interface
  interface twin_set
    module procedure set_element
  end interface
  interface twin_fill
    module procedure fill_elements
  end interface
  interface twin_from
    module procedure from_values
  end interface
  interface twin_wrap
    module procedure wrap_values
  end interface
  interface twin_copy
    module procedure copy_from_values, copy_to_values
  end interface
  interface
    logical(c_bool) function aim(values, array, scope, writes) &
        bind(c, name="twin_fortran_aim_" // TYPE_NAME)
      import
      ELEMENT, pointer, intent(inout) :: values(..)
      type(c_ptr), value :: array
      type(twin_scope), intent(in), optional :: scope
      logical(c_bool), value :: writes
    end function
  end interface
contains
  subroutine read_pointer(array, values, stat, errmsg)
    type(twin_array), intent(in) :: array
    ELEMENT, pointer, intent(out) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call lend(c_read, .false., array, values, stat, errmsg)
  end subroutine
  subroutine read_write_pointer(array, values, stat, errmsg)
    type(twin_array), intent(in) :: array
    ELEMENT, pointer, intent(out) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call lend(c_read_write, .true., array, values, stat, errmsg)
  end subroutine
  subroutine overwrite_pointer(array, values, stat, errmsg)
    type(twin_array), intent(in) :: array
    ELEMENT, pointer, intent(out) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call lend(c_overwrite, .true., array, values, stat, errmsg)
  end subroutine
  subroutine lend(open, writes, array, values, stat, errmsg)
    procedure(c_read) :: open
    logical, intent(in) :: writes
    type(twin_array), intent(in) :: array
    ELEMENT, pointer, intent(out) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(twin_scope) :: scope
    call disassociate(values)
    if (.not. opened_on_host(open, array, TYPE_CODE, rank(values), scope, stat, errmsg)) return
    if (aim(values, array%handle, scope, logical(writes, c_bool))) return
    call finish(c_restore(scope))
    call disassociate(values)
    call fail(twin_out_of_memory, "twin: the pointer could not be set", stat, errmsg)
  end subroutine
  subroutine disassociate(values)
    ELEMENT, pointer, intent(inout) :: values(..)
    if (aim(values, c_null_ptr, writes=.false._c_bool)) return
    error stop "twin: a pointer could not be disassociated"
  end subroutine
  subroutine restore_pointer(array, values, stat, errmsg)
    type(twin_array), intent(in) :: array
    ELEMENT, pointer, intent(inout) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (restored(array, values, stat, errmsg)) call disassociate(values)
  end subroutine
  subroutine get_element(array, at, value, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(*), intent(in), optional :: at(..)
    ELEMENT, intent(out), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call move_element(c_get, array, at, TYPE_CODE, c_loc(value), stat, errmsg)
  end subroutine
  subroutine set_element(array, at, value, stat, errmsg)
    type(twin_array), intent(in) :: array
    type(*), intent(in), optional :: at(..)
    ELEMENT, intent(in), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call move_element(c_set, array, at, TYPE_CODE, c_loc(value), stat, errmsg)
  end subroutine
  subroutine fill_elements(array, value, place, stat, errmsg)
    type(twin_array), intent(in) :: array
    ELEMENT, intent(in), target :: value
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_fill(array%handle, TYPE_CODE, c_loc(value), handle_of(place)), stat, errmsg)
  end subroutine
  subroutine from_values(array, values, place, stat, errmsg)
    type(twin_array), intent(inout) :: array
    ELEMENT, intent(in), target, contiguous :: values(..)
    type(twin_place), intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(raw_memory) :: raw
    if (.not. vacant(array, stat, errmsg)) return
    raw = raw_of(values, TYPE_CODE)
    call finish(c_from(TYPE_CODE, raw%rank, raw%extents, column_major, raw%data, handle_of(place), &
      array%handle), stat, errmsg)
  end subroutine
  subroutine wrap_values(array, values, stat, errmsg)
    type(twin_array), intent(inout) :: array
    ELEMENT, pointer, intent(in) :: values(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    ELEMENT :: one
    call wrap_on_host(array, TYPE_CODE, c_sizeof(one), values, stat, errmsg)
  end subroutine
  subroutine copy_from_values(from, to, stat, errmsg)
    ELEMENT, intent(in), target, contiguous :: from(..)
    type(twin_array), intent(in) :: to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_copy_from_raw(raw_of(from, TYPE_CODE), to%handle, c_null_ptr), stat, errmsg)
  end subroutine
  subroutine copy_to_values(from, to, stat, errmsg)
    type(twin_array), intent(in) :: from
    ELEMENT, intent(inout), target, contiguous :: to(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_copy_to_raw(from%handle, raw_of(to, TYPE_CODE), c_null_ptr), stat, errmsg)
  end subroutine
#undef ELEMENT
#undef TYPE_CODE
#undef TYPE_NAME
