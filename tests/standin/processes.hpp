// What the stand-ins for vendors' libraries need to work across processes.
#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <utility>

namespace gridloom::standin {

/// Ends the process, as a vendor's library or a network would.
template <class... Args>
[[noreturn]] void die(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "stand-in: {}\n", fmt::format(format, std::forward<Args>(args)...));
  std::abort();
}

inline std::string text_of(const char* variable, const char* fallback = "") {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : fallback;
}

/// The number in an environment variable.
inline int setting(const char* variable, int fallback) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : fallback;
}

/// Sleeps until `done`.
template <class Condition>
void await(const Condition& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

/// Lets other processes open a job's memory, which has no name and ends with the last of them.
struct Ticket {
  int process;
  int descriptor;

  /// The memory is sparse, and zero.
  static Ticket issue(std::size_t bytes) {
    const int descriptor = memfd_create("stand-in", MFD_CLOEXEC);
    if (descriptor < 0 || ftruncate(descriptor, bytes) != 0) {
      die("cannot create the job's memory: {}", std::strerror(errno));
    }
    return {getpid(), descriptor};
  }

  [[nodiscard]] std::byte* map(std::size_t bytes) const {
    const std::string path = fmt::format("/proc/{}/fd/{}", process, descriptor);
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) die("cannot open the job's memory, {}: {}", path, std::strerror(errno));
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) die("cannot map the job's memory: {}", std::strerror(errno));
    madvise(memory, bytes, MADV_DONTDUMP);
    close(file);
    return static_cast<std::byte*>(memory);
  }
};

}  // namespace gridloom::standin
