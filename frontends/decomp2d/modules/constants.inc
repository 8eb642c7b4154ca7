module decomp_2d_constants
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi
  implicit none

#ifdef DOUBLE_PREC
  integer, parameter :: mytype = real64, real_type = MPI_DOUBLE_PRECISION
  integer, parameter :: real2_type = MPI_2DOUBLE_PRECISION, complex_type = MPI_DOUBLE_COMPLEX
#else
  integer, parameter :: mytype = real32, real_type = MPI_REAL
  integer, parameter :: real2_type = MPI_2REAL, complex_type = MPI_COMPLEX
#endif

#ifdef SAVE_SINGLE
  integer, parameter :: mytype_single = real32, real_type_single = MPI_REAL
#else
  integer, parameter :: mytype_single = mytype, real_type_single = real_type
#endif

  integer, parameter :: PHYSICAL_IN_X = 1, PHYSICAL_IN_Z = 3
  integer, parameter :: DECOMP_2D_FFT_FORWARD = -1, DECOMP_2D_FFT_BACKWARD = 1
  integer, parameter :: D2D_LOG_QUIET = 0, D2D_LOG_STDOUT = 1
  integer, parameter :: D2D_LOG_TOFILE = 2, D2D_LOG_TOFILE_FULL = 3
  integer, parameter :: D2D_MAJOR = 2, D2D_MINOR = 0
  integer, parameter :: D2D_FFT_BACKEND_GENERIC = 0, D2D_FFT_BACKEND_FFTW3 = 1
  integer, parameter :: D2D_FFT_BACKEND_FFTW3_F03 = 2, D2D_FFT_BACKEND_MKL = 3
  integer, parameter :: D2D_FFT_BACKEND_CUFFT = 4
end module
