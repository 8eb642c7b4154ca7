target_sources(gridloom_unit_tests PRIVATE mutation_test.cpp probes.cpp)
set_source_files_properties(mutation_test.cpp probes.cpp TARGET_DIRECTORY gridloom_unit_tests
  PROPERTIES COMPILE_DEFINITIONS GRIDLOOM_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
