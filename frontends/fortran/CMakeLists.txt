# The Fortran modules. Their source is installed in any case, for compilers that cannot read ours.

set(installed_source ${CMAKE_INSTALL_DATADIR}/gridloom/fortran)
install(DIRECTORY source/ DESTINATION ${installed_source})
if(NOT GRIDLOOM_HAS_FORTRAN)
  return()
endif()

set(CMAKE_Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/gridloom/fortran)
file(MAKE_DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY})
install(DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY}/ DESTINATION ${installed_modules}
        FILES_MATCHING PATTERN *.mod)

# Makes and installs gridloom::NAME.
function(gridloom_add_fortran_library name source)
  set(target gridloom_${name})
  add_library(${target} SHARED ${source})
  add_library(gridloom::${name} ALIAS ${target})
  target_link_libraries(${target}
    INTERFACE MPI::MPI_Fortran PRIVATE $<BUILD_INTERFACE:gridloom_warnings>)
  target_compile_options(${target} PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2018>)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}> $<INSTALL_INTERFACE:${installed_modules}>)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${target} EXPORT gridloom)
endfunction()

gridloom_add_fortran_library(fortran source/gridloom.F90)
target_link_libraries(gridloom_fortran PRIVATE gridloom::c)
gridloom_add_fortran_source(fortran_source source/gridloom.F90 ${installed_source} gridloom::c)

gridloom_add_fortran_library(fortran_fft source/gridloom_fft.f90)
target_link_libraries(gridloom_fortran_fft PUBLIC gridloom::fortran PRIVATE gridloom::c_fft)
gridloom_add_fortran_source(fortran_fft_source source/gridloom_fft.f90 ${installed_source}
  gridloom::c_fft)
target_link_libraries(gridloom_fortran_fft_source INTERFACE gridloom::fortran_source)
