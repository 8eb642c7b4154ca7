#pragma once

#include <cstdint>
#include <memory>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>

namespace gridloom {

namespace executor {
class Workspace;
}

/// Where data lands when a call is in place or ends in the caller's own memory. Calls that share a
/// workspace take turns, so give a plan its own to let it overlap with others. It starts empty and
/// grows when a plan is made with it. Copies refer to the same workspace.
class GRIDLOOM_API Workspace {
 public:
  /// Collective.
  explicit Workspace(const Context& context);

  [[nodiscard]] std::int64_t bytes() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::Runtime> runtime_;
  std::shared_ptr<executor::Workspace> workspace_;
};

}  // namespace gridloom
