#include <stdlib.h>

#include "harness.h"

/// The thread's own variables have been destroyed by now.
static void test_after_main(void) {
  test_lifetimes();
  test_files();
  end_tests();
}

int main(int argc, char** argv) {
  begin_tests(argc, argv);
  test_layouts();
  test_exchanges();
  test_ghosts();
  test_spectrum();
  test_operators();
  test_reductions();
  test_checkpoints();
  test_errors();
  test_structs();
  test_tuning();
  EXPECT(atexit(test_after_main) == 0);
  return 0;
}
