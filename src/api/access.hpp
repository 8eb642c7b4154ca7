#pragma once

#include <memory>
#include <utility>

#include <gridloom/array.hpp>
#include <gridloom/context.hpp>
#include <gridloom/fft.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/workspace.hpp>

#include "geometry/placement.hpp"
#include "symmetric/heap.hpp"

namespace gridloom::detail {

struct Allocation::Owner {
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner();

  std::shared_ptr<Runtime> runtime;
  std::shared_ptr<symmetric::HeapBlock> block;
  std::int64_t bytes = 0;
  int serial = 0;
};

/// Keeps alive the array that `address` lies in, of whichever context. Null if there is none.
std::shared_ptr<const void> hold_array_at(const void* address);

/// The library's way into the private parts of its public classes.
struct Access {
  static PlanState& state(const Plan& plan) { return plan.state(); }
  static FftState& state(const FftPlan& plan) { return plan.state(); }

  static const std::shared_ptr<Runtime>& runtime(const Context& context) {
    if (!context.runtime_) fail(ErrorKind::invalid_state, "the context has been moved from");
    return context.runtime_;
  }
  static const std::shared_ptr<Runtime>& runtime(const Workspace& w) { return w.runtime_; }
  static const std::shared_ptr<executor::Workspace>& workspace(const Workspace& w) {
    return w.workspace_;
  }
  static const Allocation::Owner& owner(const Allocation& allocation) {
    if (!allocation.owner_) fail(ErrorKind::invalid_state, "the array has been moved from");
    return *allocation.owner_;
  }
  static const geometry::Placement& placement(const Layout& layout) {
    if (!layout.placement_) fail(ErrorKind::invalid_state, "the layout has been moved from");
    return *layout.placement_;
  }
  static Layout layout(geometry::Placement placement) {
    return Layout(std::make_shared<geometry::Placement>(std::move(placement)));
  }
};

}  // namespace gridloom::detail
