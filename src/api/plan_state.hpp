#pragma once

#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "api/report.hpp"
#include "api/runtime.hpp"

namespace gridloom::detail {

/// What stands behind a Plan. The ledger holds the executor too, so this only retires it.
struct PlanState {
  PlanState(std::shared_ptr<Runtime> owner, const exchange::Request& request)
      : runtime(std::move(owner)),
        executor(runtime->make_plan(request)),
        report(runtime->site(), request.name, executor->plan().info.sent_bytes) {
    held.reserve(std::size_t{2} * copy::max_fields);
  }
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;
  ~PlanState() { executor->retire(std::uncaught_exceptions() > exceptions_at_birth); }

  std::shared_ptr<Runtime> runtime;
  std::shared_ptr<exchange::Executor> executor;
  Report report;
  /// The arrays of the call that has been started.
  std::vector<std::shared_ptr<const void>> held;
  int exceptions_at_birth = std::uncaught_exceptions();
};

}  // namespace gridloom::detail
