! The modules of 2DECOMP&FFT 2.0, in one file so that each precision costs one run of the compiler.
! DOUBLE_PREC and SAVE_SINGLE choose the precision, as they do for programs.
!
! Programs use these modules without `only`, so each one exports the interface's names and no other.

#include "constants.inc"
#include "bindings.inc"
#include "mpi.inc"
#include "grids.inc"

! Fortran merges the generic names of these two.
module gridloom_decomp2d_real
#define ELEMENT real(mytype)
#include "typed.inc"
#undef ELEMENT
end module

module gridloom_decomp2d_complex
#define ELEMENT complex(mytype)
#include "typed.inc"
#undef ELEMENT
end module

#include "main.inc"
#include "fft.inc"
#include "io.inc"
