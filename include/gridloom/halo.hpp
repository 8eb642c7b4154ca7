#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>

#include <gridloom/context.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/workspace.hpp>

namespace gridloom {

struct HaloOptions {
  /// By global axis. The default is walls, and ghosts beyond a wall are left alone.
  AxisList<bool> periodic{};
  /// The axes to exchange along. The default is all of them.
  AxisList<int> axes{};
  /// By global axis, the ghosts to fill. The default is both sides.
  AxisList<Side> sides{};
  /// Leaves edges and corners alone.
  bool faces_only = false;
  /// Extends each block over the ghosts of the axes that are not exchanged, and copies whatever the
  /// neighbour holds there. Exchanging one axis after another then fills edges and corners.
  bool span_ghosts = false;
  /// Needs no workspace, and refuses fields that are not in an `Array`.
  bool symmetric_only = false;
  /// Takes the place of the context's workspace.
  std::optional<Workspace> workspace{};
  /// Sizes the workspace so that this many fields, at most 16, always share one round of signals.
  int fields = 1;
};

namespace detail {
GRIDLOOM_API PlanState* plan_halo(const Context& context, const Layout& layout,
                                  std::int64_t element_bytes, const HaloOptions& options);
}

/// Fills the ghost cells of a layout from the ranks that own them, however far away those are.
template <class T>
class Halo : public Plan {
  static_assert(std::is_trivially_copyable_v<T>, "elements are moved as bytes");
  using Field = detail::FieldOf<T>;
  using Spans = std::span<const std::span<T>>;

 public:
  /// Collective.
  Halo(const Context& context, const Layout& layout, const HaloOptions& options = {})
      : Plan(detail::plan_halo(context, layout, sizeof(T), options)) {}

  /// On the host, returns when the ghosts are filled. On a GPU, enqueues the exchange in `stream`.
  void run(Field field, Stream stream = {}) { run_fields({&field, 1}, {&field, 1}, stream); }

  /// Several fields at once: `run({u, v, w})`. All ranks pass the same number.
  void run(std::initializer_list<Field> fields, Stream stream = {}) {
    run_fields({fields.begin(), fields.size()}, {fields.begin(), fields.size()}, stream);
  }
  void run(Spans fields, Stream stream = {}) {
    run_fields({fields.data(), fields.size()}, {fields.data(), fields.size()}, stream);
  }

  /// Begins the call. Until `finish`, do not touch the ghosts and do not write the cells that
  /// neighbours need.
  void start(Field field, Stream stream = {}) { start_fields({&field, 1}, {&field, 1}, stream); }
  void start(std::initializer_list<Field> fields, Stream stream = {}) {
    start_fields({fields.begin(), fields.size()}, {fields.begin(), fields.size()}, stream);
  }
  void start(Spans fields, Stream stream = {}) {
    start_fields({fields.data(), fields.size()}, {fields.data(), fields.size()}, stream);
  }
};

}  // namespace gridloom
