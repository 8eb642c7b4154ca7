// How the bindings wait: without the GIL, and with Python's signal handlers still running.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <type_traits>

#include <gridloom/error.hpp>
#include <gridloom/process.hpp>

namespace gridloom::python {

namespace nb = nanobind;

/// Runs the handlers of the signals that have come, and says whether one has raised. Its exception
/// stays set until the call returns to Python, so every later wait of that call ends too.
inline bool is_interrupted() {
  // Only the main thread runs handlers. A wait that holds the GIL is a destructor's.
  if (gettid() != getpid() || Py_IsInitialized() == 0 || PyGILState_Check() != 0) return false;
  const nb::gil_scoped_acquire acquired;
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
}

/// Runs `action`, and then raises what a signal handler raised meanwhile.
template <class Action>
auto without_gil(const Action& action) {
  const auto run = [&] {
    const nb::gil_scoped_release released;
    return action();
  };
  const auto raise_if_interrupted = [] {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
  };
  if constexpr (std::is_void_v<decltype(action())>) {
    run();
    raise_if_interrupted();
  } else {
    auto result = run();
    raise_if_interrupted();
    return result;
  }
}

/// The mutex of a context. It throws where another would wait for ever.
class ContextMutex {
 public:
  void lock() {
    if (!mutex_.try_lock()) wait();
    holder_ = std::this_thread::get_id();
  }

  void unlock() {
    holder_ = std::thread::id();
    mutex_.unlock();
  }

 private:
  void wait() {
    if (detail::is_forked_child()) {
      throw Error(ErrorKind::invalid_state, "a forked child cannot use its parent's context");
    }
    if (holder_ == std::this_thread::get_id()) {
      throw Error(ErrorKind::invalid_state,
                  "a signal handler cannot use a context while one of its calls waits; set a "
                  "flag, and act on that after the call");
    }
    while (!mutex_.try_lock_for(std::chrono::milliseconds(100))) {
      if (is_interrupted()) throw Error(ErrorKind::invalid_state, "the wait was interrupted");
    }
  }

  std::timed_mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

}  // namespace gridloom::python
