#include "kernels/host/thread_pool.hpp"

namespace gridloom::kernels {

ThreadPool::ThreadPool(int threads) {
  try {
    for (int part = 1; part < threads; ++part) workers_.emplace_back([this, part] { work(part); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::run(Call call, const void* job) {
  const std::lock_guard lock(turn_);
  post(call, job);
  call(job, 0);
  while (const int busy = busy_.load()) busy_.wait(busy);
}

void ThreadPool::post(Call call, const void* job) {
  call_ = call;
  job_ = job;
  busy_ = size() - 1;
  ++round_;
  round_.notify_all();
}

void ThreadPool::work(int part) {
  // No round is missed, since the next is posted only after every worker has ended this one.
  for (std::uint32_t round = 0;; ++round) {
    round_.wait(round);
    if (call_ == nullptr) return;
    call_(job_, part);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::stop() {
  post(nullptr, nullptr);
  for (std::thread& worker : workers_) worker.join();
}

}  // namespace gridloom::kernels
