cmake_minimum_required(VERSION 3.20)

# Runs PROGRAM with any further arguments. It must succeed, and leaves its standard output in
# `output`.
function(run)
  execute_process(COMMAND ${PROGRAM} ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE text)
  message("${text}")
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "the exit status is ${status}")
  endif()
  set(output "${text}" PARENT_SCOPE)
endfunction()

function(require)
  if(NOT (${ARGV}))
    list(JOIN ARGV " " condition)
    message(FATAL_ERROR "this does not hold: ${condition}")
  endif()
endfunction()

# CMake's parser ignores whatever follows a JSON value, but not inside an array.
function(require_only_json text)
  string(JSON values LENGTH "[${text}]")
  require(${values} EQUAL 1)
endfunction()
