! The generic routines, for elements of the type ELEMENT, which has the constant CODE. ZERO and ONE
! are two of its values, and SAME compares them.
block
  ELEMENT, target :: memory(2)
  ELEMENT, pointer :: p(:)
  ELEMENT :: x, copied(2)
  type(twin_array) :: a

  memory = ZERO
  call twin_from(array=a, values=memory, place=sim, CHECKED)
  call expect(twin_type(array=a) == CODE, __LINE__)
  call twin_fill(array=a, value=ONE, place=sim, CHECKED)
  call twin_set(array=a, at=2, value=ZERO, CHECKED)
  call twin_get(array=a, at=1, value=x, CHECKED)
  call twin_read(array=a, values=p, CHECKED)
  call expect(logical((x SAME ONE) .and. all(p SAME [ONE, ZERO])), __LINE__)
  call twin_restore(array=a, values=p, CHECKED)
  call twin_overwrite(array=a, values=p, CHECKED)
  p = ZERO
  call twin_restore(a, p)
  call twin_read_write(array=a, values=p, CHECKED)
  p(2) = ONE
  call twin_restore(a, p)
  call twin_copy(from=a, to=copied, CHECKED)
  call twin_destroy(a)
  call twin_wrap(array=a, values=memory, CHECKED)
  call twin_copy(from=copied, to=a, CHECKED)
  call twin_destroy(a)
  call expect(logical(all(memory SAME [ZERO, ONE])), __LINE__)
end block
#undef ELEMENT
#undef CODE
#undef ZERO
#undef ONE
