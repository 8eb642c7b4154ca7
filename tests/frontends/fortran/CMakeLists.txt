if(NOT GRIDLOOM_HAS_FORTRAN)
  return()
endif()

add_compile_options($<$<Fortran_COMPILER_ID:GNU>:-fcheck=bounds,pointer>)

function(gridloom_add_fortran_tests target)
  add_executable(${target} harness.f90 ${ARGN})
  target_link_libraries(${target} PRIVATE gridloom_warnings)
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${target}_modules)
endfunction()

set(suite layout_test.f90 exchange_test.f90 error_test.f90 array_test.f90 spectrum_test.f90
  ghost_test.f90 operator_test.f90 reduce_test.f90 checkpoint_test.f90 main.f90)
gridloom_add_fortran_tests(fortran_tests ${suite})
target_link_libraries(fortran_tests PRIVATE gridloom::fortran_fft)
gridloom_add_frontend_test(fortran.host fortran_tests SETTINGS GRIDLOOM_RANKS_PER_NODE=3)

# Only rank 2 makes a mistake, and the others would wait for a minute.
gridloom_add_frontend_test(fortran.unchecked_error fortran_tests ARGUMENTS unchecked)
set_tests_properties(fortran.unchecked_error PROPERTIES
  PASS_REGULAR_EXPRESSION "gridloom: .* rank 2: axis = 4 must be from 1 to 3"
  FAIL_REGULAR_EXPRESSION "failed:|timed out|waited")

# This compiles the module's source itself, as the user of another compiler does.
gridloom_add_fortran_tests(fortran_standin_tests ${suite}
  ${PROJECT_SOURCE_DIR}/frontends/fortran/source/gridloom.F90
  ${PROJECT_SOURCE_DIR}/frontends/fortran/source/gridloom_fft.f90
  $<TARGET_OBJECTS:gridloom_c_objects> $<TARGET_OBJECTS:gridloom_c_fft>)
target_link_libraries(fortran_standin_tests PRIVATE gridloom_standin MPI::MPI_Fortran)
set_target_properties(fortran_standin_tests PROPERTIES LINKER_LANGUAGE Fortran)
gridloom_add_frontend_test(fortran.standin fortran_standin_tests
  ARGUMENTS device SETTINGS GRIDLOOM_TRANSPORT=mpi)

gridloom_add_fortran_tests(fortran_fft_tests fft_test.f90)
target_link_libraries(fortran_fft_tests PRIVATE gridloom::fortran_fft)
gridloom_add_frontend_test(fortran.fft fortran_fft_tests)

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  add_test(NAME fortran.temporaries COMMAND ${CMAKE_Fortran_COMPILER} -fsyntax-only
    -I$<TARGET_PROPERTY:gridloom_fortran,Fortran_MODULE_DIRECTORY>
    ${CMAKE_CURRENT_SOURCE_DIR}/temporaries.f90)
  set_tests_properties(fortran.temporaries PROPERTIES
    PASS_REGULAR_EXPRESSION "f90:7:.*Non-variable.*f90:8:.*vector subscript.*f90:9:.*Error")

  add_executable(fortran_wide_defaults wide_defaults.f90)
  target_link_libraries(fortran_wide_defaults PRIVATE gridloom::fortran_fft_source)
  target_compile_options(fortran_wide_defaults PRIVATE -fdefault-integer-8 -fdefault-real-8 -O0)
  set_target_properties(fortran_wide_defaults PROPERTIES Fortran_MODULE_DIRECTORY wide_modules)
  gridloom_add_frontend_test(fortran.wide_defaults fortran_wide_defaults)
endif()

foreach(example diffusion with_openacc with_openmp)
  if(TARGET fortran_${example})
    gridloom_add_frontend_test(fortran.example.${example} fortran_${example}
      SETTINGS OMP_NUM_THREADS=1 OMP_TARGET_OFFLOAD=disabled CUDA_VISIBLE_DEVICES=)
  endif()
endforeach()
