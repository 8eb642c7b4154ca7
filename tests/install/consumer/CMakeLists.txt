# A user's project in one language. It builds PROGRAM against gridloom::LIBRARY, which it knows only
# as an installed package, or else as the git repository at URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGE})

if(URL)
  include(FetchContent)
  FetchContent_Declare(gridloom GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(gridloom)
else()
  find_package(gridloom 0.1 REQUIRED)
endif()

add_executable(program ${PROGRAM})
target_link_libraries(program PRIVATE gridloom::${LIBRARY})
