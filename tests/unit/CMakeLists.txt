# Tests of single layers, which need no MPI. The GPU kernel runs on the stand-in.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridloom_unit_tests ${sources})
gridloom_compile_by_folder(gridloom_unit_tests)
target_compile_options(gridloom_unit_tests PRIVATE -O1)
target_include_directories(gridloom_unit_tests PRIVATE ..)
target_link_libraries(gridloom_unit_tests PRIVATE gridloom_trials gridloom_standin GTest::gtest_main)
add_test(NAME unit COMMAND gridloom_unit_tests)
