# The drop-in for 2DECOMP&FFT. Its files have that library's names, so each precision has a prefix of
# its own, where no compiler or linker looks unless it is told to. The build folder has the same.
if(NOT GRIDLOOM_HAS_FORTRAN)
  return()
endif()

# All precisions share the C++ code, which finds the element's size in each array's descriptor.
file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(gridloom_decomp2d_engine STATIC ${sources})
gridloom_compile_by_folder(gridloom_decomp2d_engine)
gridloom_add_fortran_binding(gridloom_decomp2d_engine)
target_link_libraries(gridloom_decomp2d_engine
  PRIVATE gridloom::gridloom fmt::fmt gridloom_warnings)

# Makes and installs the variant NAME, whose modules are compiled with the further arguments defined.
#
# Programs give the linker `-ldecomp2d` and no run path. So libdecomp2d.so is a linker script that
# names the library, and the library has no soname: the program then records its whole path.
function(gridloom_add_decomp2d name)
  set(target gridloom_decomp2d_${name})
  set(built ${PROJECT_BINARY_DIR}/lib/gridloom/decomp2d/${name})
  set(home ${CMAKE_INSTALL_LIBDIR}/gridloom/decomp2d/${name})

  add_library(${target} SHARED modules/decomp2d.F90)
  target_compile_definitions(${target} PRIVATE ${ARGN})
  target_compile_options(${target} PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-std=f2018 -Wno-unused-dummy-argument>)
  target_include_directories(${target} INTERFACE ${built}/include)
  target_link_libraries(${target}
    PUBLIC MPI::MPI_Fortran PRIVATE gridloom_decomp2d_engine gridloom_warnings)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES NO_SONAME ON INSTALL_RPATH $ORIGIN/../../../..
    LIBRARY_OUTPUT_DIRECTORY ${built}/lib Fortran_MODULE_DIRECTORY ${built}/include)
  file(MAKE_DIRECTORY ${built}/include)
  file(CONFIGURE OUTPUT ${built}/lib/libdecomp2d.so CONTENT "INPUT(lib${target}.so)\n")
  configure_file(decomp2d-config.cmake ${built}/lib/decomp2d/decomp2d-config.cmake COPYONLY)

  install(TARGETS ${target} DESTINATION ${home}/lib)
  install(FILES ${built}/lib/libdecomp2d.so DESTINATION ${home}/lib)
  install(FILES decomp2d-config.cmake DESTINATION ${home}/lib/decomp2d)
  install(DIRECTORY ${built}/include DESTINATION ${home} FILES_MATCHING PATTERN *.mod)
endfunction()

gridloom_add_decomp2d(double DOUBLE_PREC)
gridloom_add_decomp2d(single)
gridloom_add_decomp2d(save_single DOUBLE_PREC SAVE_SINGLE)
