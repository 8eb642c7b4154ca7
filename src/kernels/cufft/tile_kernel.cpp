#include "kernels/cufft/tile_kernel.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "geometry/boxes.hpp"
#include "kernels/gpu/gpu_copy.hpp"

namespace gridloom::kernels {
namespace {

using schedule::inverse_of;
using schedule::weighted_ends;

/// Cosines and sines are done while a real field is real, and the real axis next to them.
std::vector<Operation> operations_of(const TileResources& shared, const Task& task) {
  std::vector<Operation> operations;
  const auto add = [&](int axis) {
    operations.push_back({{axis}, shared.problem.bases[axis], task.is_forward});
  };
  for (const int axis : task.axes) {
    if (!shared.problem.is_fourier(axis)) add(axis);
  }
  for (const int axis : task.axes) {
    if (!shared.problem.is_fourier(axis)) continue;
    const bool joins = !operations.empty() && operations.back().basis == Basis::fourier;
    joins ? operations.back().axes.push_back(axis) : add(axis);
  }
  if (task.from.is_complex && !task.to.is_complex)
    std::reverse(operations.begin(), operations.end());
  return operations;
}

bool is_aligned(const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) % Kernel::alignment == 0;
}

}  // namespace

TileKernel::TileKernel(TileResources& shared, const Task& tile, bool direct)
    : shared_(shared), at_{source, tile.from} {
  const bool is_orthonormal = shared.problem.scaling == Scaling::orthonormal;
  const std::vector<Operation> operations = operations_of(shared, tile);
  for (const Operation& operation : operations) {
    const Basis basis = operation.is_forward ? operation.basis : inverse_of(operation.basis);
    if (is_orthonormal)
      add_weights(tile, operation.axes[0], weighted_ends(inverse_of(basis)), std::numbers::sqrt2);
    add_kernel(tile, operation, direct, direct && &operation == &operations.back());
    if (is_orthonormal)
      add_weights(tile, operation.axes[0], weighted_ends(basis), 1 / std::numbers::sqrt2);
  }
  if (tile.factor != 1) try_kernel(tile, {.factor = tile.factor}, at_, at_);
  if (at_.place != target) add_copy({target, tile.to});
}

TileKernel::Position TileKernel::buffer(const Task& tile, bool is_complex) const {
  const bool is_last = is_complex == tile.to.is_complex;
  const Extents& extents = (is_last ? tile.to : tile.from).extents;
  const geometry::View view = geometry::dense_view(extents, shared_.problem.order_for(tile.axes));
  return {is_last ? last_buffer : first_buffer,
          {extents, view.strides, tile.to.real_bytes, is_complex}};
}

void TileKernel::add_kernel(const Task& tile, const Operation& operation, bool may_read,
                            bool may_write) {
  const bool is_complex =
      operation.axes[0] == shared_.problem.real_axis ? tile.to.is_complex : at_.block.is_complex;
  const auto try_from = [&](const Position& from) {
    return (may_write && try_kernel(tile, operation, from, {target, tile.to})) ||
           try_kernel(tile, operation, from, buffer(tile, is_complex));
  };
  if (at_.place == source) {
    if (may_read && try_from(at_)) return;
    add_copy(buffer(tile, at_.block.is_complex));
  }
  if (!try_from(at_)) {
    fail(ErrorKind::unsupported, "no {} transform could be planned along axes {} of {} cells",
         schedule::name_of(operation.basis), gridloom::to_string(operation.axes),
         gridloom::to_string(at_.block.extents));
  }
}

bool TileKernel::try_kernel(const Task& tile, Operation operation, const Position& from,
                            const Position& to) {
  operation.from = from.block;
  operation.to = to.block;
  operation.in_place = from.place == to.place;
  operation.reads_array = from.place == source;
  operation.writes_array = to.place == target;
  operation.preserves = operation.reads_array && tile.preserves;
  std::unique_ptr<Kernel> kernel = shared_.engine->plan(operation);
  if (!kernel) return false;
  reads_source_ |= operation.reads_array;
  writes_target_ |= operation.writes_array;
  append({from.place, to.place, nullptr, std::move(kernel)}, to);
  return true;
}

void TileKernel::add_weights(const Task& tile, int axis, schedule::Ends ends, double factor) {
  const auto weigh = [&](std::int64_t plane) {
    if (at_.place == source) add_copy(buffer(tile, at_.block.is_complex));
    Box part = geometry::whole(at_.block.extents);
    part.lo[axis] = plane;
    part.hi[axis] = plane + 1;
    try_kernel(tile, {.factor = factor, .part = part}, at_, at_);
  };
  if (ends.first) weigh(0);
  if (ends.last) weigh(at_.block.extents[axis] - 1);
}

void TileKernel::add_copy(const Position& to) {
  const TypedView& from = at_.block;
  const std::vector<Batch> batches{
      {{from.extents, from.view(), to.block.view(), from.element_bytes()}}};
  append({at_.place, to.place, std::make_unique<GpuCopy>(batches, nullptr), nullptr}, to);
}

void TileKernel::append(Action action, const Position& to) {
  if (to.place != target) {
    shared_.bytes[to.place] = std::max(shared_.bytes[to.place], to.block.bytes());
  }
  actions_.push_back(std::move(action));
  at_ = to;
}

bool TileKernel::accepts(const std::byte* from, const std::byte* to) const {
  return (!reads_source_ || is_aligned(from)) && (!writes_target_ || is_aligned(to));
}

void TileKernel::run(const std::byte* from, std::byte* to, Stream stream) const {
  const std::array<std::byte*, 4> places{shared_.buffers[last_buffer].get(),
                                         shared_.buffers[first_buffer].get(),
                                         const_cast<std::byte*>(from), to};
  for (const Action& action : actions_) {
    const Buffers buffers{places[action.from], places[action.to]};
    if (action.kernel) {
      action.kernel->run(buffers.from, buffers.to, stream);
    } else {
      action.copy->run(0, {&buffers, 1}, stream);
    }
  }
}

}  // namespace gridloom::kernels
