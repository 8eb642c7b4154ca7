! Uses the modules as solvers do: whole, beside names of its own, and beside `class(*)`, for which
! gfortran refers to a table of each derived type that it has met in any module.
module decomp_2d_poisson
  use decomp_2d
  use decomp_2d_constants
  use decomp_2d_fft
  use decomp_2d_io
  use decomp_2d_mpi
  implicit none
  integer :: dims(2) = 0, c_int, c_text, extents_of, report, log_setup
  type(decomp_info) :: ph, sp

contains

  integer function bytes_of(value)
    class(*), intent(in) :: value
    select type (value)
    type is (real(real32))
      bytes_of = 4
    type is (real(real64))
      bytes_of = 8
    type is (decomp_info)
      bytes_of = product(value%xsz) * mytype_bytes
    class default
      bytes_of = 0
    end select
  end function
end module

program solver
  use decomp_2d_poisson
  implicit none
  real(mytype), allocatable :: y(:, :, :), z(:, :, :)
  complex(mytype), allocatable :: modes(:, :, :)
  integer :: real_bytes = 4, file_bytes, length, j, error

#ifdef DOUBLE_PREC
  real_bytes = 8
#endif
  file_bytes = real_bytes
#ifdef SAVE_SINGLE
  file_bytes = 4
#endif

  call MPI_Init(error)
  call decomp_2d_init(6, 5, 8, dims(1), dims(2))
  call decomp_info_init(6, 5, 5, sp)
  if (bytes_of(1.0_mytype) /= real_bytes .or. bytes_of(sp) /= product(sp%xsz) * real_bytes) then
    call decomp_2d_abort(1, "wrong precision")
  end if

  call alloc_y(y)
  call alloc_z(z)
  call alloc_x(modes, sp, .true.)
  do j = 1, 5
    y(:, j, :) = j
  end do
  call transpose_y_to_z(y, z)
  call decomp_2d_fft_init(PHYSICAL_IN_Z)
  call decomp_2d_fft_3d(z, modes)
  if (nrank == 0) then
    if (abs(modes(1, 1, 1) - 6 * 15 * 8) > 1e-3) call decomp_2d_abort(2, "wrong sum")
  end if

  call decomp_2d_write_one(3, z, "data", "z.bin", 0, "output")
  inquire (file="data/z.bin", size=length)
  if (length /= 6 * 5 * 8 * file_bytes) call decomp_2d_abort(3, "wrong file")
  call decomp_2d_fft_finalize()
  call decomp_2d_finalize()
  call MPI_Finalize(error)
end program
