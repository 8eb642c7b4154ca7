#pragma once

#include <functional>
#include <optional>
#include <string>

#include <gridloom/context.hpp>

#include "api/runtime.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"

namespace gridloom::io {

/// One collective call on one file, in steps that each fail on all ranks or on none.
class Call {
 public:
  /// Agrees on the path, and on what `check` adds.
  Call(const Context& context, const char* name, const std::string& path,
       const std::function<void(group::Shared&)>& check);

  [[nodiscard]] detail::Runtime& runtime() const { return runtime_; }
  [[nodiscard]] group::Group& world() const { return runtime_.world(); }

  void on_all(const std::function<void()>& step) const;

  /// For a step that waits for storage, which may take any time. It runs on another thread, so it
  /// must not call MPI or the GPU. This one keeps answering the peers, and only a rank that falls
  /// silent makes them time out.
  void on_storage(const std::function<void()>& step) const;
  /// The same, with a step for rank 0 alone.
  void on_root(const std::function<void()>& step) const;

 private:
  detail::Runtime& runtime_;
  std::optional<device::Selected> selected_;
  std::string subject_;
  mutable group::Interrupts interrupts_;
};

}  // namespace gridloom::io
