! The convolutions of a gridloom_fft_plan. This is a part of gridloom_fft.f90.

  !> `forward`, a product and `backward` in one, without a spectrum in memory. `result` has the
  !> field's layout, and may be the field.
  subroutine convolve(self, field, multiplier, result, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..)
    type(gridloom_multiplier), intent(in) :: multiplier
    type(*), target, intent(inout) :: result(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%convolve_several(field, [multiplier], [field_of(result)], stream, stat, errmsg)
  end subroutine

  !> With a real or complex array in the spectrum.
  subroutine convolve_array(self, field, values, result, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..), values(..)
    type(*), target, intent(inout) :: result(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    interface
      integer(c_int) function c_convolve_array(fft, field, field_count, type, values, value_count, &
                                               out, out_count, stream) &
        bind(c, name='gridloom_fft_convolve_array')
        import
        type(c_ptr), value :: fft, field, values, out, stream
        integer(c_int), value :: type
        integer(c_int64_t), value :: field_count, value_count, out_count
      end function
    end interface
    type(gridloom_field) :: in, by, out
    in = field_of(field)
    by = field_of(values)
    out = field_of(result)
    call require_fit('the input', in, self%field)
    call require_fit('values', by, outline_of(self%spectrum, by))
    call require_fit('the output', out, self%field)
    call conclude(c_convolve_array(self%handle, in%address, in%count, floating_type('values', by), &
                                   by%address, by%count, out%address, out%count, &
                                   c_stream(stream)), stat, errmsg)
  end subroutine

  !> Several multipliers share one forward transform. None of their results may be the field.
  subroutine convolve_several(self, field, multipliers, results, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..)
    type(gridloom_multiplier), intent(in) :: multipliers(:)
    type(gridloom_field), intent(in) :: results(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    interface
      integer(c_int) function c_convolve(fft, field, field_count, count, multipliers, out, &
                                         out_count, stream) &
        bind(c, name='gridloom_fft_convolve_several')
        import
        type(c_ptr), value :: fft, field, stream
        integer(c_int), value :: count
        type(c_ptr), intent(in) :: multipliers(*), out(*)
        integer(c_int64_t), value :: field_count, out_count
      end function
    end interface
    type(gridloom_field) :: in
    type(c_ptr) :: handles(size(multipliers)), addresses(size(results))
    integer :: f
    if (size(multipliers) /= size(results)) then
      call object('there are '//text(size(multipliers))//' multipliers, but '// &
                  text(size(results))//' results')
    end if
    in = field_of(field)
    call require_fit('the input', in, self%field)
    do f = 1, size(results)
      call require_fit('the output', results(f), self%field)
    end do
    handles = multipliers%handle
    addresses = results%address
    call conclude(c_convolve(self%handle, in%address, in%count, size(handles, kind=c_int), &
                             handles, addresses, minval(results%count), c_stream(stream)), &
                  stat, errmsg)
  end subroutine

  !> Collective. Plans now what the first convolution with such multipliers would.
  subroutine plan_convolve(self, multipliers, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_multiplier), intent(in) :: multipliers(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    interface
      integer(c_int) function c_plan_convolve(fft, count, multipliers) &
        bind(c, name='gridloom_fft_plan_convolve')
        import
        type(c_ptr), value :: fft
        integer(c_int), value :: count
        type(c_ptr), intent(in) :: multipliers(*)
      end function
    end interface
    type(c_ptr) :: handles(size(multipliers))
    handles = multipliers%handle
    call conclude(c_plan_convolve(self%handle, size(handles, kind=c_int), handles), stat, errmsg)
  end subroutine
