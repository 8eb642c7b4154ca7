// Timeouts for the waits in a GPU stream that cannot time themselves.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "copy/gpu/launch.hpp"
#include "exchange/health.hpp"
#include "exchange/site.hpp"
#include "exchange/watchdog.hpp"

namespace gridloom::exchange {

/// Tells how long a word has kept its value.
class Stopwatch {
 public:
  double seconds_at(copy::Word value);

 private:
  copy::Word value_ = 0;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

/// Times the stream waits of one plan's direct route, and releases them when the plan fails.
class WaitGuard {
 public:
  WaitGuard(copy::gpu::Status& status, const std::vector<copy::Port>& ports, double timeout)
      : status_(status), ports_(ports), timeout_(timeout), watch_([this] { look(); }) {}

 private:
  void look();
  copy::Word judge();

  copy::gpu::Status& status_;
  const std::vector<copy::Port>& ports_;
  double timeout_;
  Stopwatch stopwatch_;
  HoldupNote holdup_{status_};
  Watch watch_;
};

/// Gives the status its verdict, unless it has one.
void mark_failed(copy::gpu::Status& status, copy::Verdict verdict);

/// Times a vendor's waits by the status's beacon. When one is overdue or its transport fails, it
/// fails the plan and aborts the transport. Where that is impossible, it ends the job.
class VendorGuard {
 public:
  /// `subject` names what waits. `abortable` may be null.
  VendorGuard(copy::gpu::Status& status, std::string subject, int rank, double timeout,
              transport::Convoy* abortable)
      : status_(status),
        subject_(std::move(subject)),
        rank_(rank),
        timeout_(timeout),
        abortable_(abortable),
        watch_([this] { look(); }) {}

 private:
  void look();
  [[noreturn]] void end_job() const;

  copy::gpu::Status& status_;
  std::string subject_;
  int rank_;
  double timeout_;
  transport::Convoy* abortable_;
  std::optional<std::chrono::steady_clock::time_point> aborted_at_;
  Stopwatch stopwatch_;
  Watch watch_;
};

/// Ends the job when a plan fails, unless that is this rank's own doing, which its call reports.
class ExitGuard {
 public:
  /// On a GPU it watches `status`, since the program may never make another call.
  ExitGuard(const Site& site, const copy::gpu::Status& status, const std::string& plan);

  void judge(copy::Verdict verdict) const;

 private:
  int rank_;
  double timeout_;
  std::string subject_;
  std::optional<Watch> watch_;
};

}  // namespace gridloom::exchange
