# Looks for UCX, and defines gridloom_add_ucx(TARGET), which compiles the transport or its absence.
# Only the headers are used now. The library is loaded at run time, and its folder is a hint.

gridloom_optional(GRIDLOOM_UCX "Build the UCX transport")
set(GRIDLOOM_UCX_ABSENCE "")

if(GRIDLOOM_UCX STREQUAL "OFF")
  set(GRIDLOOM_UCX_ABSENCE "GRIDLOOM_UCX=OFF")
else()
  # One that is named comes before the prefix path, where a wheel's build has PyPI's.
  find_path(GRIDLOOM_UCX_INCLUDE_DIR ucp/api/ucp.h NO_DEFAULT_PATH
            HINTS ${UCX_ROOT} ENV UCX_ROOT ENV UCX_HOME ENV HPCX_UCX_DIR PATH_SUFFIXES include)
  find_path(GRIDLOOM_UCX_INCLUDE_DIR ucp/api/ucp.h PATH_SUFFIXES include)
  if(NOT GRIDLOOM_UCX_INCLUDE_DIR)
    set(GRIDLOOM_UCX_ABSENCE "ucp/api/ucp.h is not in UCX_ROOT or a system folder")
  else()
    file(STRINGS ${GRIDLOOM_UCX_INCLUDE_DIR}/ucp/api/ucp_version.h ucx_minor
         REGEX "^#define UCP_API_MINOR ")
    string(REGEX MATCH "[0-9]+" ucx_minor "${ucx_minor}")
    if(ucx_minor LESS 13)
      set(GRIDLOOM_UCX_ABSENCE "UCX 1.13 is needed, and this is 1.${ucx_minor}")
    endif()
  endif()
endif()

if(GRIDLOOM_UCX_ABSENCE)
  gridloom_missing(GRIDLOOM_UCX UCX "${GRIDLOOM_UCX_ABSENCE}")
else()
  gridloom_found(UCX "1.${ucx_minor} at ${GRIDLOOM_UCX_INCLUDE_DIR}")
endif()

function(gridloom_add_ucx target)
  set(folder ${PROJECT_SOURCE_DIR}/src/transport/ucx)
  if(GRIDLOOM_UCX_ABSENCE)
    target_sources(${target} PRIVATE ${folder}/absent.cpp)
    set_source_files_properties(${folder}/absent.cpp PROPERTIES
      COMPILE_DEFINITIONS GRIDLOOM_UCX_ABSENCE="${GRIDLOOM_UCX_ABSENCE}")
    return()
  endif()

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${folder}/absent.cpp)
  target_sources(${target} PRIVATE ${sources})
  gridloom_include_ucx(${sources})
  cmake_path(GET GRIDLOOM_UCX_INCLUDE_DIR PARENT_PATH prefix)
  set_source_files_properties(${folder}/library.cpp PROPERTIES
    COMPILE_DEFINITIONS GRIDLOOM_UCX_FOLDER="${prefix}/lib")
endfunction()

# Shows UCX's headers to these sources only, since its prefix may hold other packages too.
function(gridloom_include_ucx)
  if(NOT GRIDLOOM_UCX_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    set_source_files_properties(${ARGN} PROPERTIES
      COMPILE_OPTIONS "-isystem;${GRIDLOOM_UCX_INCLUDE_DIR}")
  endif()
endfunction()
