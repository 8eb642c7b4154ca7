#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace gridloom::kernels {

/// Threads that share one job at a time with the caller. They sleep between jobs.
class ThreadPool {
 public:
  /// `threads` includes the caller's thread, so 1 starts none.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] int size() const { return static_cast<int>(workers_.size()) + 1; }

  /// Calls `job(part)` for each part in [0, size()), one per thread, and returns when all have
  /// ended. It allocates nothing, and concurrent callers take turns. `job` must not throw or use
  /// this pool.
  template <class Job>
  void run(const Job& job) {
    run([](const void* erased, int part) { (*static_cast<const Job*>(erased))(part); }, &job);
  }

 private:
  using Call = void (*)(const void* job, int part);

  void run(Call call, const void* job);
  void post(Call call, const void* job);
  void work(int part);
  void stop();

  std::mutex turn_;
  Call call_ = nullptr;  ///< Null tells the workers to end.
  const void* job_ = nullptr;
  std::atomic<std::uint32_t> round_ = 0;  ///< Rises to publish `call_` and `job_`.
  std::atomic<int> busy_ = 0;             ///< Falls to publish a worker's stores.
  std::vector<std::thread> workers_;
};

}  // namespace gridloom::kernels
