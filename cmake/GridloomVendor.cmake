# What the transports on a vendor's library share. Nothing is linked, since the library is loaded at
# run time, and none of its device code is compiled, so any list of GPU architectures builds.
include_guard()
include(GridloomSearch)

# Acts on the option GRIDLOOM_<NAME>, and sets GRIDLOOM_HAS_<NAME>. If that is true, there are the
# target gridloom_<name>_headers and the library's folder GRIDLOOM_<NAME>_FOLDER.
function(gridloom_find_vendor name)
  string(TOUPPER ${name} NAME)
  set(GRIDLOOM_HAS_${NAME} FALSE PARENT_SCOPE)
  if(GRIDLOOM_${NAME} STREQUAL "OFF")
    gridloom_found(${NAME} "not built: GRIDLOOM_${NAME}=OFF")
    return()
  elseif(NOT GRIDLOOM_GPU STREQUAL "cuda")
    gridloom_missing(GRIDLOOM_${NAME} ${NAME} "this build has no CUDA")
    return()
  endif()

  get_filename_component(CUDA_HOME "${CUDAToolkit_BIN_DIR}" DIRECTORY)
  gridloom_search(${name} ${CUDAToolkit_VERSION_MAJOR})
  if(found_problem)
    gridloom_missing(GRIDLOOM_${NAME} ${NAME} "${found_problem}")
    return()
  endif()

  # From CUDA 13, the headers of libcu++ are in a folder of their own.
  set(includes ${found_include} ${CUDAToolkit_INCLUDE_DIRS})
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    if(EXISTS ${folder}/cccl)
      list(APPEND includes ${folder}/cccl)
    endif()
  endforeach()
  add_library(gridloom_${name}_headers INTERFACE)
  target_include_directories(gridloom_${name}_headers SYSTEM INTERFACE ${includes})

  set(GRIDLOOM_HAS_${NAME} TRUE PARENT_SCOPE)
  set(GRIDLOOM_${NAME}_FOLDER ${found_folder} PARENT_SCOPE)
  set(GRIDLOOM_${NAME}_INCLUDE ${found_include} CACHE INTERNAL "For scripts")
  gridloom_found(${NAME} "${found_version} at ${found_folder}")
endfunction()
