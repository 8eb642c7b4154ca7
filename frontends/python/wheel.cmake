# What makes the module `${module}` a wheel, which needs only MPI from outside.

# A wheel has every transport that was not turned off by name. The backend supplies their headers.
set(lacking "")
if(GRIDLOOM_UCX_ABSENCE)
  list(APPEND lacking UCX)
endif()
foreach(NAME NVSHMEM NCCL)
  if(GRIDLOOM_GPU STREQUAL "cuda" AND NOT GRIDLOOM_HAS_${NAME})
    list(APPEND lacking ${NAME})
  endif()
endforeach()
foreach(NAME IN LISTS lacking)
  if(NOT GRIDLOOM_${NAME} STREQUAL "OFF")
    gridloom_print_summary()
    message(FATAL_ERROR "The wheel would lack ${NAME}, for the reason above. Supply its headers, "
                        "or leave it out with CMAKE_ARGS=-DGRIDLOOM_${NAME}=OFF")
  endif()
endforeach()

# pip builds in temporary folders. A library must not be looked for there at run time, when they are
# gone and anyone could make them again.
foreach(name nvshmem nccl)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/transport/${name}/finder.cpp
    TARGET_DIRECTORY gridloom_common PROPERTY COMPILE_DEFINITIONS
    GRIDLOOM_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR} GRIDLOOM_FOLDER_AT_BUILD="")
endforeach()
if(GRIDLOOM_UCX_INCLUDE_DIR MATCHES "-packages/libucx/")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/transport/ucx/library.cpp
    TARGET_DIRECTORY gridloom_common PROPERTY COMPILE_DEFINITIONS GRIDLOOM_UCX_FOLDER="")
endif()

# A wheel cannot hold links, so the library's file takes the name that the loader asks for.
set_property(TARGET gridloom PROPERTY VERSION)
# These find cuFFT's wheel, which has a folder of its own up to CUDA 12.
set_target_properties(${module} gridloom PROPERTIES INSTALL_RPATH
  "$ORIGIN;$ORIGIN/../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib;$ORIGIN/../nvidia/cufft/lib"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${module} gridloom LIBRARY DESTINATION gridloom COMPONENT python NAMELINK_SKIP)

# The copies get names of their own, so that neither they nor another version which the process
# loads can stand in for the other.
foreach(name fmt hwy)
  get_target_property(type ${name}::${name} TYPE)
  if(NOT type STREQUAL "SHARED_LIBRARY")
    continue()
  endif()
  find_program(GRIDLOOM_PATCHELF patchelf REQUIRED)
  set(copy libgridloom_${name}.so)
  install(PROGRAMS $<TARGET_FILE:${name}::${name}> DESTINATION gridloom RENAME ${copy}
          COMPONENT python)
  install(CODE "
    execute_process(WORKING_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}/gridloom\" COMMAND_ERROR_IS_FATAL ANY
      COMMAND \"${GRIDLOOM_PATCHELF}\" --set-soname ${copy} ${copy}
      COMMAND \"${GRIDLOOM_PATCHELF}\" --replace-needed $<TARGET_SONAME_FILE_NAME:${name}::${name}>
              ${copy} $<TARGET_FILE_NAME:gridloom> $<TARGET_FILE_NAME:${module}>)"
    COMPONENT python)
endforeach()
