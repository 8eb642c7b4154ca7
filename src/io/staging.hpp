#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

#include "executor/resources.hpp"
#include "group/messages.hpp"

namespace gridloom::io {

/// Host buffers of one size, in which all messages start and end, and the copies that fill and
/// drain them. A copy that fails is raised only by `finish`, because peers wait for the messages.
class Staging {
 public:
  /// With `for_kernels` a GPU packs straight into the buffers, so a call takes no device memory.
  Staging(const executor::Resources& resources, int buffers, std::int64_t bytes_each,
          bool for_kernels, Stream stream);

  [[nodiscard]] std::byte* buffer(int index) const { return memory_.get() + index * bytes_each_; }
  [[nodiscard]] group::Messages messages(const group::Group& group) const {
    return {group, memory_};
  }

  // These return once the copy is done. `on_gpu` says whether either end lies there.
  void copy(const kernels::Batch& batch, kernels::Buffers ends, bool on_gpu,
            std::int64_t bytes_per_call = 0) noexcept;
  void copy(std::byte* to, const std::byte* from, std::int64_t bytes, bool on_gpu) noexcept;

  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const executor::Resources& resources_;
  std::int64_t bytes_each_;
  Stream stream_;
  device::Buffer memory_;
  std::exception_ptr failure_;
};

}  // namespace gridloom::io
