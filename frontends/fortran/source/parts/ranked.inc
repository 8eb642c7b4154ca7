  ! The procedures for pointers to ELEMENT with the dimensions COLONS. The pointers get the bounds
  ! of the layout: global indices, ghosts and padding included, in the order of memory.

  !> Collective. Points `array` at zeroed symmetric memory, which peers write straight into.
  subroutine ALLOCATE_N(array, context, layout, stat, errmsg)
    ELEMENT, pointer, intent(out) :: array(COLONS)
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: layout
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    ELEMENT, pointer :: flat(:)
    type(gridloom_field) :: field
    nullify (array)
    call c_require_layout(layout%handle, int(rank(array), c_int))
    call allocate_flat(flat, context, layout%size, stat, errmsg)
    if (.not. associated(flat)) return
    field = field_of(flat)
    call c_set_layout(field%address, info_of(layout))
    call VIEW_N(array, flat, layout, stat, errmsg)
  end subroutine

  !> Not collective. A null pointer is left as it is.
  subroutine DEALLOCATE_N(array, stat, errmsg)
    ELEMENT, pointer, intent(inout) :: array(COLONS)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: field
    integer(c_int) :: status
    if (associated(array)) field = field_of(array)
    status = c_free(field%address)
    call conclude(status, stat, errmsg)
    if (status == gridloom_success) nullify (array)
  end subroutine

  !> Not collective. Points `array` at the start of `memory`, a pointer or target of any type.
  subroutine VIEW_N(array, memory, layout, stat, errmsg)
    ELEMENT, pointer, intent(out) :: array(COLONS)
    class(*), target :: memory(..)
    type(gridloom_layout), intent(in) :: layout
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    ELEMENT, pointer :: flat(:)
    type(gridloom_field) :: field
    integer(c_int) :: status
    field = gridloom_field(memory)
    nullify (array)
    call c_require_layout(layout%handle, int(rank(array), c_int))
    status = c_view(field, info_of(layout), element_bytes)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    call c_f_pointer(field%address, flat, [layout%size])
    associate (lo => layout%lower, hi => layout%upper)
      array(BOUNDS) => flat
    end associate
  end subroutine

#undef ALLOCATE_N
#undef DEALLOCATE_N
#undef VIEW_N
#undef COLONS
#undef BOUNDS
