#include "harness.h"

int main(int argc, char** argv) {
  begin_tests(argc, argv);
  test_layouts();
  test_exchanges();
  test_errors();
  test_structs();
  test_files();
  test_tuning();
  return end_tests();
}
