# The drop-in for cuDecomp. Its files have cuDecomp's names, so they are installed under a prefix of
# their own, where no compiler or linker looks unless it is told to.
set(home ${CMAKE_INSTALL_LIBDIR}/gridloom/cudecomp)

# Makes and installs libNAME, as gridloom::NAME.
function(gridloom_add_cudecomp_library name)
  add_library(gridloom_${name} SHARED ${ARGN})
  add_library(gridloom::${name} ALIAS gridloom_${name})
  target_include_directories(gridloom_${name} INTERFACE $<INSTALL_INTERFACE:${home}/include>)
  # With this in the soname, the loader cannot take a real cuDecomp for this one, or the reverse.
  set_target_properties(gridloom_${name} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name}
    SOVERSION gridloom.${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")
  install(TARGETS gridloom_${name} EXPORT gridloom DESTINATION ${home}/lib)
endfunction()

# The tests link the same objects to an emulated GPU.
add_library(gridloom_cudecomp_objects OBJECT
  api.cpp boundary.cpp buffers.cpp configuration.cpp descriptor.cpp fortran.cpp grid.cpp handles.cpp
  team.cpp tuning.cpp)
gridloom_add_fortran_descriptor(gridloom_cudecomp_objects)
target_include_directories(gridloom_cudecomp_objects PRIVATE include ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gridloom_cudecomp_objects PRIVATE MPI::MPI_CXX fmt::fmt gridloom_warnings)

gridloom_add_cudecomp_library(cudecomp $<TARGET_OBJECTS:gridloom_cudecomp_objects>)
target_include_directories(gridloom_cudecomp INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gridloom_cudecomp PUBLIC MPI::MPI_CXX PRIVATE gridloom::gridloom fmt::fmt)
target_link_options(gridloom_cudecomp PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(FILES include/cudecomp.h include/cudecomp_version.h cudecomp.F90 cudecomp_bindings.inc
  cudecomp_types.inc DESTINATION ${home}/include)

if(GRIDLOOM_HAS_FORTRAN)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
  gridloom_add_cudecomp_library(cudecomp_fort cudecomp.F90)
  set_target_properties(gridloom_cudecomp_fort PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
  target_include_directories(gridloom_cudecomp_fort INTERFACE $<BUILD_INTERFACE:${modules}>)
  target_link_libraries(gridloom_cudecomp_fort
    PUBLIC gridloom::cudecomp PRIVATE $<BUILD_INTERFACE:gridloom_warnings>)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "NVHPC" AND GRIDLOOM_GPU STREQUAL "cuda")
    target_compile_options(gridloom_cudecomp_fort PUBLIC $<$<COMPILE_LANGUAGE:Fortran>:-cuda>)
    target_link_options(gridloom_cudecomp_fort PUBLIC $<$<LINK_LANGUAGE:Fortran>:-cuda>)
  endif()
  install(FILES ${modules}/cudecomp.mod ${modules}/cudecomp_c.mod DESTINATION ${home}/include)
  gridloom_add_fortran_source(cudecomp_fort_source cudecomp.F90 ${home}/include gridloom::cudecomp)
endif()
