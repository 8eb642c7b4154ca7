! What a gridloom_fft_plan tells of its modes. This is a part of gridloom_fft.f90.

  !> For each mode that this rank owns along `axis`, its periods in the domain: 0, 1, ..., -2, -1.
  !> With the domain's `length`, they are radians per unit length. `k` gets the modes' bounds.
  subroutine wavenumbers(self, axis, k, stat, errmsg, length, zero_nyquist)
    class(gridloom_fft_plan), intent(in) :: self
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: k(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    real(c_double), optional, intent(in) :: length
    logical, optional, intent(in) :: zero_nyquist
    type, bind(c) :: wavenumber_options
      integer(c_size_t) :: size
      real(c_double) :: length
      integer(c_int) :: zero_nyquist, unused
    end type
    interface
      integer(c_int) function c_get_wavenumbers(fft, axis, options, k, count) &
        bind(c, name='gridloom_fft_get_wavenumbers_with')
        import
        type(c_ptr), value :: fft
        integer(c_int), value :: axis
        type(wavenumber_options), intent(in) :: options
        real(c_double), intent(out) :: k(*)
        integer(c_int64_t), value :: count
      end function
    end interface
    type(wavenumber_options) :: options
    options = wavenumber_options(c_sizeof(options), 0, flag(zero_nyquist), 0)
    if (present(length)) then
      options%length = length
      if (.not. length > 0) call object('length must be above 0')
    end if
    call allocate_along(self%spectrum, axis, k)
    call conclude(c_get_wavenumbers(self%handle, c_axis('axis', axis, self%spectrum%axes), &
                                    options, k, size(k, kind=c_int64_t)), stat, errmsg)
  end subroutine

  !> What each of those modes counts for in a sum of squares.
  subroutine weights(self, axis, w, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: w(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    interface
      integer(c_int) function c_get_weights(fft, axis, w, count) &
        bind(c, name='gridloom_fft_get_weights')
        import
        type(c_ptr), value :: fft
        integer(c_int), value :: axis
        real(c_double), intent(out) :: w(*)
        integer(c_int64_t), value :: count
      end function
    end interface
    call allocate_along(self%spectrum, axis, w)
    call conclude(c_get_weights(self%handle, c_axis('axis', axis, self%spectrum%axes), w, &
                                size(w, kind=c_int64_t)), stat, errmsg)
  end subroutine

  subroutine allocate_along(spectrum, axis, line)
    type(gridloom_layout), intent(in) :: spectrum
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: line(:)
    if (axis >= 1 .and. axis <= spectrum%axes) then
      allocate (line(spectrum%lo(axis):spectrum%hi(axis)))
    else
      allocate (line(0))
    end if
  end subroutine
