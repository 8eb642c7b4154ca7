#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "common/program.hpp"

namespace taylor_green {

/// Keeps other jobs from a file until it is destroyed, or its process ends in any way.
class Lock {
 public:
  /// Makes the file if need be. Refuses one that another job holds, in the name of `subject`.
  Lock(const std::string& path, const std::string& subject)
      : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
    struct flock byte {};
    byte.l_type = F_WRLCK;
    byte.l_start = off_t{1} << 62;  // Never written, since locks on SMB keep the owner out too.
    byte.l_len = 1;
    if (fcntl(descriptor_, F_OFD_SETLK, &byte) == 0) return;
    if (errno == EAGAIN || errno == EACCES) {
      close(descriptor_);
      throw example::Refusal("another job is using " + subject);
    }
    std::fprintf(stderr, "%s cannot be locked, so let no other job use it\n", subject.c_str());
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace taylor_green
