#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gridloom/context.hpp>

#include "bench/case.hpp"
#include "device/runtime.hpp"
#include "kernels/host/thread_pool.hpp"

namespace gridloom::cli {

using Bytes = std::span<std::byte>;

/// The context, stream and memory of one case. It hides whether that memory is the host's or a
/// GPU's, and owns all that it hands out.
class Backend {
 public:
  explicit Backend(const Context& context);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool on_device() const { return context_.memory() == Memory::device; }
  [[nodiscard]] Stream stream() const { return device::stream_of(stream_); }
  /// As many threads as the library has.
  [[nodiscard]] kernels::ThreadPool& threads() { return threads_; }

  /// Zeroed memory of the context's kind. Collective, unless `kind` is `own`.
  Bytes allocate(std::int64_t bytes, Buffers kind = Buffers::own);
  /// Host memory that the GPU copies to and from at full speed.
  Bytes allocate_pinned(std::int64_t bytes);

  void clear(Bytes memory) const;
  void synchronize() const;

  /// Replaces `memory` by what `fill` writes into zeroed host memory.
  void write(Bytes memory, const std::function<void(Bytes)>& fill);
  /// The contents of `memory` after the work in the stream, valid until the next read or write.
  Bytes read(Bytes memory);

 private:
  Bytes keep(std::shared_ptr<std::byte> memory, std::int64_t bytes);
  Bytes mirror_of(Bytes memory);

  Context context_;
  kernels::ThreadPool threads_;
  device::OwnedStream stream_;
  std::vector<std::shared_ptr<std::byte>> allocations_;
  Bytes mirror_;
};

}  // namespace gridloom::cli
