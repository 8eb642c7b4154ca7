function(gridloom_fortran_example name)
  add_executable(fortran_${name} ${name}.f90)
  target_link_libraries(fortran_${name} PRIVATE gridloom::fortran gridloom_warnings ${ARGN})
endfunction()

if(MPI_Fortran_HAVE_F08_MODULE)
  gridloom_fortran_example(diffusion)
endif()

# Whether these offload is up to the compiler and CMAKE_Fortran_FLAGS. If not, they run on the host.
find_package(OpenACC QUIET)
if(TARGET OpenACC::OpenACC_Fortran)
  gridloom_fortran_example(with_openacc OpenACC::OpenACC_Fortran)
endif()
find_package(OpenMP QUIET COMPONENTS Fortran)
if(OpenMP_Fortran_FOUND)
  gridloom_fortran_example(with_openmp OpenMP::OpenMP_Fortran)
endif()
