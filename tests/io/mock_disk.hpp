#pragma once

namespace gridloom::testing {

/// While it lives, this process's `fsync` and `statfs` answer as another kind of storage would.
class MockDisk {
 public:
  struct Traits {
    double first_flush_seconds = 0;
    bool is_nfs = false;
  };

  explicit MockDisk(const Traits& traits);
  MockDisk(const MockDisk&) = delete;
  MockDisk& operator=(const MockDisk&) = delete;
  ~MockDisk();

  /// Whether one that was opened with O_DSYNC has been flushed since the last constructor.
  static bool has_flushed_a_synchronous_file();
};

}  // namespace gridloom::testing
