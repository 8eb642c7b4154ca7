#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include <gridloom/plan.hpp>

#include "api/report.hpp"
#include "api/runtime.hpp"

namespace gridloom::detail {

/// What stands behind a Plan or an FftPlan. The retire list holds the executor too, so this only
/// retires it. In each call the plan's GPU is current, and a profiler sees the plan's name.
struct PlanState {
  /// Collective.
  PlanState(std::shared_ptr<Runtime> owner, executor::PlanRequest request);
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;
  ~PlanState() { executor->retire(std::uncaught_exceptions() > exceptions_at_birth); }

  void run(std::size_t schedule, Fields in, Fields out, Stream stream);
  void start(std::size_t schedule, Fields in, Fields out, Stream stream);
  void finish(std::optional<Stream> stream);
  [[noreturn]] void refuse(std::size_t schedule, std::size_t fields, const Error& error,
                           Stream stream) const;

  /// Of the first schedule. Peers are the most of any exchange.
  [[nodiscard]] PlanInfo info() const;
  [[nodiscard]] std::string describe() const;

  std::shared_ptr<Runtime> runtime;
  std::shared_ptr<executor::Executor> executor;
  Report report;
  /// The schedule that a Plan's calls run, which restriding changes.
  std::size_t striding = 0;
  /// The arrays of the call that has been started.
  std::vector<std::shared_ptr<const void>> held;
  int exceptions_at_birth = std::uncaught_exceptions();
};

}  // namespace gridloom::detail
