#include "mock_disk.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace {

std::atomic<double> flush_seconds = 0;
std::atomic<bool> is_nfs = false;
std::atomic<bool> saw_synchronous = false;

}  // namespace

extern "C" int fsync(int descriptor) {
  if ((fcntl(descriptor, F_GETFL) & O_DSYNC) != 0) saw_synchronous = true;
  std::this_thread::sleep_for(std::chrono::duration<double>(flush_seconds.exchange(0)));
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

extern "C" int statfs(const char* path, struct statfs* system) noexcept {
  const auto result = static_cast<int>(syscall(SYS_statfs, path, system));
  if (is_nfs) system->f_type = NFS_SUPER_MAGIC;
  return result;
}

namespace gridloom::testing {

MockDisk::MockDisk(const Traits& traits) {
  flush_seconds = traits.first_flush_seconds;
  is_nfs = traits.is_nfs;
  saw_synchronous = false;
}

MockDisk::~MockDisk() {
  flush_seconds = 0;
  is_nfs = false;
}

bool MockDisk::has_flushed_a_synchronous_file() { return saw_synchronous; }

}  // namespace gridloom::testing
