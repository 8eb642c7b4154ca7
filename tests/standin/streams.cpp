#include "standin/streams.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "device/runtime.hpp"
#include "standin/hooks.hpp"
#include "standin/memory.hpp"
#include "support/fail.hpp"

namespace gridloom::standin {
namespace {

/// The work of one stream. Its thread ends when it has been idle for a moment.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  void push(Work work) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(work));
    ++pushed_;
    if (!std::exchange(served_, true)) {
      std::thread([self = shared_from_this()] { self->serve(); }).detach();
    }
    changed_.notify_all();
  }

  std::uint64_t pushed() {
    const std::lock_guard lock(mutex_);
    return pushed_;
  }

  bool has_reached(std::uint64_t count) {
    const std::lock_guard lock(mutex_);
    return done_ >= count;
  }

  void await(std::uint64_t count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ >= count; });
  }

  std::uint64_t capture = 0;
  /// The steps of the capture that this stream's next one comes after.
  std::set<std::size_t> after;

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (
        changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return !waiting_.empty(); })) {
      const Work work = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      work();
      lock.lock();
      ++done_;
      changed_.notify_all();
    }
    served_ = false;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> waiting_;
  std::uint64_t pushed_ = 0;
  std::uint64_t done_ = 0;
  bool served_ = false;
};

struct Mark {
  std::shared_ptr<Queue> queue;
  std::uint64_t count = 0;
  std::uint64_t capture = 0;
  std::set<std::size_t> after;
};

/// Only the program's thread touches this.
struct Gpu {
  std::shared_ptr<Queue> default_stream = std::make_shared<Queue>();
  std::vector<std::weak_ptr<Queue>> streams{default_stream};
  std::int64_t launches = 0;
  std::uint64_t captures = 0;
  std::vector<Work> captured;
};

Gpu& gpu() {
  static auto* const only = new Gpu;
  return *only;
}

Queue& queue_of(Stream stream) {
  return stream.handle() != nullptr ? *static_cast<Queue*>(stream.handle()) : *gpu().default_stream;
}

Queue& live_queue_of(Stream stream) {
  if (queue_of(stream).capture != 0) fail(ErrorKind::system, "the stream is capturing");
  return queue_of(stream);
}

template <class Visit>
void each_queue(const Visit& visit) {
  std::erase_if(gpu().streams, [](const auto& stream) { return stream.expired(); });
  for (const auto& stream : gpu().streams) {
    if (const auto queue = stream.lock()) visit(*queue);
  }
}

}  // namespace

std::int64_t launches() { return gpu().launches; }

void enqueue(Stream stream, Work work) {
  ++gpu().launches;
  Queue& queue = queue_of(stream);
  if (queue.capture == 0) return queue.push(std::move(work));
  queue.after.insert(gpu().captured.size());
  gpu().captured.push_back(std::move(work));
}

void sleep_until(const std::function<bool()>& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(20));
}

// A graph replays in the order of its capture, as a GPU with one hardware queue would run it.
std::function<void(Stream)> capture(Stream stream, const Work& body) {
  const auto end = [] {
    each_queue([](Queue& queue) {
      queue.capture = 0;
      queue.after.clear();
    });
    return std::exchange(gpu().captured, {});
  };
  queue_of(stream).capture = ++gpu().captures;
  try {
    body();
  } catch (...) {
    end();
    throw;
  }
  const std::size_t joined = queue_of(stream).after.size();
  const std::vector<Work> steps = end();
  if (joined != steps.size()) fail(ErrorKind::system, "the capture has work that was not joined");
  return [steps](Stream into) {
    for (const Work& step : steps) enqueue(into, step);
  };
}

}  // namespace gridloom::standin

void gridloom_standin_enqueue(void* stream, const std::function<void()>& work) {
  gridloom::standin::enqueue(gridloom::Stream::from_handle(stream), work);
}

bool gridloom_standin_is_capturing(void* stream) {
  return gridloom::device::capture_id(gridloom::Stream::from_handle(stream)) != 0;
}

namespace gridloom::device {

using standin::Mark;
using standin::Queue;

OwnedStream make_stream() {
  standin::each_queue([](Queue&) {});
  auto queue = std::make_shared<Queue>();
  standin::gpu().streams.push_back(queue);
  return queue;
}

Event make_event() { return std::make_shared<Mark>(); }

void record(const Event& event, Stream stream) {
  Queue& queue = standin::queue_of(stream);
  *static_cast<Mark*>(event.get()) = {queue.shared_from_this(), queue.pushed(), queue.capture,
                                      queue.after};
}

void wait(Stream stream, const Event& event) {
  const Mark& mark = *static_cast<Mark*>(event.get());
  Queue& queue = standin::queue_of(stream);
  if (mark.capture != 0) {
    if (mark.queue->capture != mark.capture) fail(ErrorKind::system, "the event's capture is over");
    queue.capture = mark.capture;
    queue.after.insert(mark.after.begin(), mark.after.end());
  } else if (mark.queue) {
    if (queue.capture != 0) fail(ErrorKind::system, "a capture cannot wait for work outside it");
    if (mark.queue.get() != &queue) queue.push([mark] { mark.queue->await(mark.count); });
  }
}

bool is_complete(const Event& event) {
  const Mark& mark = *static_cast<Mark*>(event.get());
  return !mark.queue || mark.queue->has_reached(mark.count);
}

bool is_idle(Stream stream) {
  Queue& queue = standin::live_queue_of(stream);
  return queue.has_reached(queue.pushed());
}

void synchronize(Stream stream) {
  Queue& queue = standin::live_queue_of(stream);
  queue.await(queue.pushed());
}

void synchronize_device() {
  standin::each_queue([](Queue& queue) { queue.await(queue.pushed()); });
}

std::uint64_t capture_id(Stream stream) { return standin::queue_of(stream).capture; }

void wait_until_set(Stream stream, const std::uint64_t* word) {
  standin::check_read(word);
  standin::enqueue(stream, [word] {
    standin::sleep_until([&] { return std::atomic_ref(*const_cast<std::uint64_t*>(word)) != 0; });
  });
}

}  // namespace gridloom::device
