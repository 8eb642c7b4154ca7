// Timeouts for the waits in a GPU stream that cannot time themselves.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "executor/failure/state.hpp"
#include "executor/failure/watchdog.hpp"
#include "executor/resources.hpp"
#include "kernels/gpu/launch.hpp"

namespace gridloom::executor {

/// Tells how long a word has kept its value.
class Stopwatch {
 public:
  double seconds_at(kernels::Word value);

 private:
  kernels::Word value_ = 0;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

/// Times the stream waits of one plan's direct route, and releases them when the plan fails.
class WaitGuard {
 public:
  WaitGuard(kernels::gpu::Status& status, double timeout)
      : status_(status), timeout_(timeout), watch_([this] { look(); }) {}

  /// The peers of the route's next slice.
  void add(std::vector<kernels::MappedPeer> peers);

 private:
  void look();
  kernels::Word judge();

  kernels::gpu::Status& status_;
  double timeout_;
  std::mutex mutex_;
  std::vector<std::vector<kernels::MappedPeer>> slices_;
  Stopwatch stopwatch_;
  WaitNote wait_note_{status_};
  Watch watch_;
};

/// Gives the status its failure code, unless it has one.
void mark_failed(kernels::gpu::Status& status, kernels::FailureCode code);

/// Times a vendor's waits by the status's heartbeat. When one is overdue or its transport fails, it
/// fails the plan and aborts the transport. Where that is impossible, it ends the job.
class VendorGuard {
 public:
  /// `subject` names what waits. `abortable` may be null.
  VendorGuard(kernels::gpu::Status& status, std::string subject, int rank, double timeout,
              transport::GroupedChannel* abortable)
      : status_(status),
        subject_(std::move(subject)),
        rank_(rank),
        timeout_(timeout),
        abortable_(abortable),
        watch_([this] { look(); }) {}

 private:
  void look();
  [[noreturn]] void end_job() const;

  kernels::gpu::Status& status_;
  std::string subject_;
  int rank_;
  double timeout_;
  transport::GroupedChannel* abortable_;
  std::optional<std::chrono::steady_clock::time_point> aborted_at_;
  Stopwatch stopwatch_;
  Watch watch_;
};

/// Ends the job when a plan fails, unless that is this rank's own doing, which its call reports.
class ExitGuard {
 public:
  /// On a GPU it watches `status`, since the program may never make another call.
  ExitGuard(const Resources& resources, const kernels::gpu::Status& status,
            const std::string& plan);

  void judge(kernels::FailureCode code) const;

 private:
  int rank_;
  double timeout_;
  std::string subject_;
  std::optional<Watch> watch_;
};

}  // namespace gridloom::executor
