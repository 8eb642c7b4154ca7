! The module `gridloom`, in standard Fortran 2018 over the C library. Compiling this one file, with
! the preprocessor, makes all of it; it needs neither MPI's modules nor its headers. The library
! has gridloom_descriptor.c for the compiler that built it, and any other needs its own.
!
! Axes and cells count from 1, bounds are inclusive, and ranks count from 0 as in MPI. Procedures
! that can fail take optional `stat` and `errmsg`. Without `stat`, an error ends the job.

#include "parts/constants.f90"
#include "parts/checks.f90"
#include "parts/contexts.f90"
#include "parts/layouts.f90"
#include "parts/fields.f90"
#include "parts/plans.f90"
#include "parts/halos.f90"
#include "parts/reductions.f90"
#include "parts/memory.f90"
#include "parts/files.f90"
#include "parts/checkpoints.f90"
#include "parts/tuners.f90"

module gridloom_real32_part
#define ELEMENT real(c_float)
#define FILE_TYPE gridloom_float32
#include "parts/typed.inc"
end module

module gridloom_real64_part
#define ELEMENT real(c_double)
#define FILE_TYPE gridloom_float64
#include "parts/typed.inc"
end module

module gridloom_complex32_part
#define ELEMENT complex(c_float_complex)
#define FILE_TYPE gridloom_complex64
#include "parts/typed.inc"
end module

module gridloom_complex64_part
#define ELEMENT complex(c_double_complex)
#define FILE_TYPE gridloom_complex128
#include "parts/typed.inc"
end module

module gridloom_int32_part
#define ELEMENT integer(c_int32_t)
#define FILE_TYPE gridloom_int32
#include "parts/typed.inc"
end module

module gridloom_int64_part
#define ELEMENT integer(c_int64_t)
#define FILE_TYPE gridloom_int64
#include "parts/typed.inc"
end module

module gridloom
  use gridloom_constants_part
  use gridloom_checks_part, only: gridloom_last_error, gridloom_version
  use gridloom_contexts_part, only: gridloom_context, gridloom_context_options, gridloom_workspace
  use gridloom_layouts_part, only: gridloom_layout, gridloom_pencils
  use gridloom_fields_part, only: gridloom_field
  use gridloom_plans_part, only: gridloom_plan, gridloom_transpose
  use gridloom_halos_part, only: gridloom_halo, gridloom_halo_sum, gridloom_mixed_halo
  use gridloom_reductions_part, only: gridloom_reduce
  use gridloom_memory_part, only: gridloom_copy_from_host, gridloom_copy_to_host
  use gridloom_files_part, only: gridloom_inspect_file
  use gridloom_checkpoints_part, only: gridloom_checkpoint
  use gridloom_tuners_part, only: gridloom_tuner, gridloom_tuning
  ! These add up to gridloom_allocate, _deallocate, _view, _save and _load.
  use gridloom_real32_part
  use gridloom_real64_part
  use gridloom_complex32_part
  use gridloom_complex64_part
  use gridloom_int32_part
  use gridloom_int64_part
  implicit none
end module
