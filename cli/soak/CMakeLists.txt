# Random cases, oracles and checked calls, which the soak command shares with the test suites.
# Whoever links these also links the library, on a real GPU or on the stand-in.
add_library(gridloom_trials STATIC fft/draws.cpp fft/fft_trial.cpp fft/oracle.cpp
  support/field.cpp support/oracle.cpp support/trial.cpp)
target_include_directories(gridloom_trials PUBLIC .)
target_link_libraries(gridloom_trials PRIVATE gridloom_headers)

if(GRIDLOOM_BUILD_CLI)
  add_library(gridloom_soak STATIC episode.cpp soak.cpp transforms.cpp)
  target_include_directories(gridloom_soak PRIVATE ..)
  target_link_libraries(gridloom_soak PRIVATE gridloom_trials gridloom_headers)
endif()
