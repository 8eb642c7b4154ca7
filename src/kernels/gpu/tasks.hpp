// Turns shapes into the tasks that the kernel reads.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "device/runtime.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/shape.hpp"

namespace gridloom::kernels::gpu {

struct CopyRequest {
  Shape shape;
  /// Where the block goes instead if the receiver buffers it.
  std::optional<geometry::View> buffered{};
  int peer = -1;
  FieldPlace from{};
  FieldPlace to{};
};

/// Groups of requests in device memory, each of which one launch copies.
class TaskTable {
 public:
  explicit TaskTable(const std::vector<std::vector<CopyRequest>>& groups);

  /// `work`, set to write group `index`.
  [[nodiscard]] Launch launch_for(std::size_t index, Launch work = {}) const;

  /// How many blocks copy `work` fastest.
  [[nodiscard]] int blocks_for(const Launch& work) const;

 private:
  struct Group {
    std::size_t first_task = 0;
    std::uint32_t task_count = 0;
    std::uint32_t tiles = 0;
    std::uint32_t tile_bytes = 0;
    std::uint32_t element = 0;
    bool is_unlike = false;
    std::array<std::uint32_t, near_tasks> first_ends{};
  };

  std::vector<Group> groups_;
  device::Buffer tasks_;
  int multiprocessors_;
};

/// A copy of `values` in device memory, complete on return.
device::Buffer upload(const void* values, std::size_t bytes);

}  // namespace gridloom::kernels::gpu
