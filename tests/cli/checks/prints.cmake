# The output matches the pattern EXPECT.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run()
if(NOT output MATCHES "${EXPECT}")
  message(FATAL_ERROR "the output does not match: ${EXPECT}")
endif()
