#include "kernels/tile_kernel.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "geometry/boxes.hpp"

namespace gridloom::kernels {
namespace {

/// Cosines and sines are done while a real field is real, and the real axis next to them.
std::vector<Operation> operations_of(const KernelCache& cache, const Task& task) {
  std::vector<Operation> operations;
  const auto add = [&](int axis) {
    operations.push_back({{axis}, cache.problem().bases[axis], task.is_forward});
  };
  for (const int axis : task.axes) {
    if (!cache.problem().is_fourier(axis)) add(axis);
  }
  for (const int axis : task.axes) {
    if (!cache.problem().is_fourier(axis)) continue;
    const bool joins = !operations.empty() && operations.back().basis == Basis::fourier &&
                       operations.back().axes.size() < cache.engine().most_axes();
    joins ? operations.back().axes.push_back(axis) : add(axis);
  }
  if (task.from.is_complex && !task.to.is_complex)
    std::reverse(operations.begin(), operations.end());
  return operations;
}

/// The modes that have twice the energy of the rest. An orthonormal transform divides them by the
/// root of 2, and its inverse first multiplies them again.
Ends weighted_ends(Basis basis) {
  return {basis == Basis::dct1 || basis == Basis::dct2,
          basis == Basis::dct1 || basis == Basis::dst2};
}

bool is_aligned(const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) % Kernel::alignment == 0;
}

}  // namespace

TileKernel::TileKernel(KernelCache& cache, const Task& tile, bool direct)
    : cache_(cache), at_{source, tile.from} {
  const bool has_target = !tile.to.strides.empty();
  const bool is_orthonormal = cache.problem().scaling == Scaling::orthonormal;
  const std::vector<Operation> operations = operations_of(cache, tile);
  for (const Operation& operation : operations) {
    const Basis basis = operation.is_forward ? operation.basis : inverse_of(operation.basis);
    if (is_orthonormal)
      add_weights(tile, operation.axes[0], weighted_ends(inverse_of(basis)), std::numbers::sqrt2);
    add_kernel(tile, operation, direct, direct && has_target && &operation == &operations.back());
    if (is_orthonormal)
      add_weights(tile, operation.axes[0], weighted_ends(basis), 1 / std::numbers::sqrt2);
  }
  if (tile.factor != 1) try_kernel(tile, {.factor = tile.factor}, at_, at_);
  if (has_target && at_.place != target) add_copy({target, tile.to}, tile.bytes_per_call);
}

TileKernel::Position TileKernel::buffer(const Task& tile, bool is_complex) const {
  const bool is_last = is_complex == tile.to.is_complex;
  return {is_last ? last_buffer : first_buffer,
          cache_.buffer_for(tile.axes, (is_last ? tile.to : tile.from).extents, is_complex)};
}

void TileKernel::add_kernel(const Task& tile, const Operation& operation, bool may_read,
                            bool may_write) {
  const bool is_complex =
      operation.axes[0] == cache_.problem().real_axis ? tile.to.is_complex : at_.block.is_complex;
  const auto try_from = [&](const Position& from) {
    return (may_write && try_kernel(tile, operation, from, {target, tile.to})) ||
           try_kernel(tile, operation, from, buffer(tile, is_complex));
  };
  if (at_.place == source) {
    if (may_read && try_from(at_)) return;
    add_copy(buffer(tile, at_.block.is_complex), 0);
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
  std::unique_ptr<Kernel> kernel = cache_.engine().plan(operation);
  if (!kernel) return false;
  reads_source_ |= operation.reads_array;
  writes_target_ |= operation.writes_array;
  append({from.place, to.place, nullptr, std::move(kernel)}, to);
  return true;
}

void TileKernel::add_weights(const Task& tile, int axis, Ends ends, double factor) {
  const auto weigh = [&](std::int64_t plane) {
    if (at_.place == source) add_copy(buffer(tile, at_.block.is_complex), 0);
    Box part = geometry::whole(at_.block.extents);
    part.lo[axis] = plane;
    part.hi[axis] = plane + 1;
    try_kernel(tile, {.factor = factor, .part = part}, at_, at_);
  };
  if (ends.first) weigh(0);
  if (ends.last) weigh(at_.block.extents[axis] - 1);
}

void TileKernel::add_copy(const Position& to, std::int64_t bytes_per_call) {
  append({at_.place, to.place, cache_.copy(at_.block, to.block, bytes_per_call), nullptr}, to);
}

void TileKernel::append(Action action, const Position& to) {
  if (to.place != target) cache_.tiles[to.place].need(to.block.bytes());
  actions_.push_back(std::move(action));
  at_ = to;
}

bool TileKernel::accepts(const std::byte* from, const std::byte* to) const {
  return (!reads_source_ || is_aligned(from)) && (!writes_target_ || is_aligned(to));
}

void TileKernel::run(const std::byte* from, std::byte* to, int thread, Stream stream) const {
  const std::array<std::byte*, 4> places{cache_.tiles[last_buffer].data(thread),
                                         cache_.tiles[first_buffer].data(thread),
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
