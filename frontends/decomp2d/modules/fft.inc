module decomp_2d_fft
  use decomp_2d_constants, only: mytype, D2D_FFT_BACKEND_GENERIC, DECOMP_2D_FFT_BACKWARD, &
                                 DECOMP_2D_FFT_FORWARD, PHYSICAL_IN_X
  use gridloom_decomp2d_bindings
  use gridloom_decomp2d_grids
  implicit none
  private
  public :: decomp_2d_fft_init, decomp_2d_fft_3d, decomp_2d_fft_finalize
  public :: decomp_2d_fft_get_size, decomp_2d_fft_get_ph, decomp_2d_fft_get_sp

  integer, parameter, public :: D2D_FFT_BACKEND = D2D_FFT_BACKEND_GENERIC

  type(decomp_info), target, save :: field_info, spectrum_info

  interface decomp_2d_fft_init
    module procedure init_in_x, init_on_main_grid, init_on_grid
  end interface

  interface decomp_2d_fft_3d
    module procedure real_to_complex, complex_to_real, complex_to_complex
  end interface

contains

  subroutine init_in_x()
    call init_on_main_grid(PHYSICAL_IN_X)
  end subroutine

  subroutine init_on_main_grid(pencil)
    integer, intent(in) :: pencil
    call c_fft_init(c_text("decomp_2d_fft_init"), pencil, extents_of())
  end subroutine

  subroutine init_on_grid(pencil, nx, ny, nz)
    integer, intent(in) :: pencil, nx, ny, nz
    call c_fft_init(c_text("decomp_2d_fft_init"), pencil, [nx, ny, nz])
  end subroutine

  subroutine decomp_2d_fft_finalize()
    call c_fft_finalize()
  end subroutine

  subroutine real_to_complex(in_r, out_c)
    real(mytype), intent(in) :: in_r(:, :, :)
    complex(mytype), intent(out) :: out_c(:, :, :)
    call c_fft(c_text("decomp_2d_fft_3d"), DECOMP_2D_FFT_FORWARD, in_r, out_c)
  end subroutine

  subroutine complex_to_real(in_c, out_r)
    complex(mytype), intent(in) :: in_c(:, :, :)
    real(mytype), intent(out) :: out_r(:, :, :)
    call c_fft(c_text("decomp_2d_fft_3d"), DECOMP_2D_FFT_BACKWARD, in_c, out_r)
  end subroutine

  subroutine complex_to_complex(in, out, isign)
    complex(mytype), intent(in) :: in(:, :, :)
    complex(mytype), intent(out) :: out(:, :, :)
    integer, intent(in) :: isign
    call c_fft(c_text("decomp_2d_fft_3d"), isign, in, out)
  end subroutine

  subroutine decomp_2d_fft_get_size(istart, iend, isize)
    integer, dimension(3), intent(out) :: istart, iend, isize
    character(*), parameter :: routine = "decomp_2d_fft_get_size"
    integer :: extents(3), pencil
    call c_fft_grid(c_text(routine), .true._c_bool, extents, pencil)
    call c_box(c_text(routine), extents, 0, pencil, istart, iend)
    isize = iend - istart + 1
  end subroutine

  function decomp_2d_fft_get_ph() result(info)
    type(decomp_info), pointer :: info
    info => field_info
    call refresh("decomp_2d_fft_get_ph", .false._c_bool, info)
  end function

  function decomp_2d_fft_get_sp() result(info)
    type(decomp_info), pointer :: info
    info => spectrum_info
    call refresh("decomp_2d_fft_get_sp", .true._c_bool, info)
  end function

  subroutine refresh(routine, of_spectrum, info)
    character(*), intent(in) :: routine
    logical(c_bool), intent(in) :: of_spectrum
    type(decomp_info), intent(inout) :: info
    integer :: extents(3), pencil
    call c_fft_grid(c_text(routine), of_spectrum, extents, pencil)
    info = info_of(routine, extents)
  end subroutine
end module
