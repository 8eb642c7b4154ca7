// Marks what a thread is doing for a profiler: NVTX ranges in a CUDA build, and nothing in others.
#pragma once

namespace gridloom::device {

/// Lasts while it lives. Ranges nest, and cost about ten nanoseconds while no profiler listens.
class Range {
 public:
  explicit Range(const char* name) noexcept { push(name); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { pop(); }

 private:
  static void push(const char* name) noexcept;
  static void pop() noexcept;
};

}  // namespace gridloom::device
