# The C API. Its FFTs have a header and a library of their own.

add_library(gridloom_c_headers INTERFACE)
target_include_directories(gridloom_c_headers INTERFACE include ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gridloom_c_headers INTERFACE MPI::MPI_CXX fmt::fmt gridloom_warnings)

# Makes and installs gridloom::NAME. Users get neither the C++ headers nor their C++ standard.
function(gridloom_add_c_library name header)
  set(target gridloom_${name})
  add_library(${target} SHARED ${ARGN})
  add_library(gridloom::${name} ALIAS ${target})
  target_link_libraries(${target}
    PUBLIC MPI::MPI_CXX PRIVATE $<BUILD_INTERFACE:gridloom_c_headers> gridloom::gridloom)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS ${target} EXPORT gridloom)
  install(FILES include/gridloom/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridloom)
endfunction()

# The tests link the same objects to an emulated GPU.
add_library(gridloom_c_objects OBJECT arguments.cpp array.cpp boundary.cpp checkpoint.cpp
  context.cpp file.cpp fortran_arrays.cpp fortran_support.cpp handles.cpp layout.cpp options.cpp
  plan.cpp reduce.cpp tuner.cpp)
target_link_libraries(gridloom_c_objects PRIVATE gridloom_c_headers)
gridloom_add_fortran_descriptor(gridloom_c_objects)
gridloom_add_c_library(c gridloom.h $<TARGET_OBJECTS:gridloom_c_objects>)
install(DIRECTORY include/gridloom/c DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridloom)

gridloom_add_c_library(c_fft gridloom_fft.h convolve.cpp fft.cpp)
target_link_libraries(gridloom_c_fft PUBLIC gridloom::c)
