#pragma once

#include <functional>
#include <optional>
#include <string>

#include <gridloom/context.hpp>

#include "api/runtime.hpp"
#include "executor/footprint.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"

namespace gridloom::io {

/// One collective call that blocks, in steps that each fail on all ranks or on none.
class Call {
 public:
  /// Agrees on what `check` adds.
  Call(const Context& context, const char* name, const std::function<void(group::Shared&)>& check);
  /// For a call on a file. Agrees on the path too.
  Call(const Context& context, const char* name, const std::string& path,
       const std::function<void(group::Shared&)>& check);

  [[nodiscard]] detail::Runtime& runtime() const { return runtime_; }
  [[nodiscard]] group::Group& world() const { return runtime_.world(); }

  void on_all(const std::function<void()>& step) const;

  /// For a step that sends or receives on the world. One that throws may leave messages that a
  /// later call would take for its own, so it breaks the group, as a collective that fails does.
  void exchange(const std::function<void()>& step) const;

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

// For the checks of a call. None communicates.

/// Returns once the work in `stream`, and on a GPU all started calls, are done.
void await_stream(detail::Runtime& runtime, Stream stream);

/// Checks memory that may lie on the host or on the context's GPU, and says whether it lies on the
/// GPU. Waits for started calls that use it; on a GPU, `await_stream` then does.
bool check_memory(detail::Runtime& runtime, const char* name, const executor::Use& use,
                  Stream stream);

/// How many items of `bytes` each of so many `buffers` holds. Refuses if that is none.
std::int64_t items_per_buffer(std::int64_t staging_bytes, int buffers, std::int64_t bytes);

void check_rank(const char* name, int rank, const group::Group& world);

}  // namespace gridloom::io
