#pragma once

#include <memory>
#include <utility>

#include <gridloom/context.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/workspace.hpp>

#include "geometry/placement.hpp"

namespace gridloom::detail {

/// The library's way into the private parts of its public classes.
struct Access {
  static const std::shared_ptr<Runtime>& runtime(const Context& context) {
    if (!context.runtime_) fail(ErrorKind::invalid_state, "the context has been moved from");
    return context.runtime_;
  }
  static const std::shared_ptr<Runtime>& runtime(const Workspace& w) { return w.runtime_; }
  static const std::shared_ptr<exchange::Workspace>& workspace(const Workspace& w) {
    return w.workspace_;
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
