#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/element.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/walls.hpp>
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
  /// How many layers of ghosts to fill: one value, or one for each axis. The default is all that
  /// are stored, and an axis or a layout that stores fewer gets those.
  Extents width{};
  /// Fills the ghosts beyond the walls too. Edges and corners come out as if the array were padded
  /// along one axis after another.
  Walls walls{};
  /// Takes the place of `walls`, with one entry for each of several layouts.
  std::vector<Walls> walls_by_layout{};
};

namespace detail {

GRIDLOOM_API PlanState* plan_halo(const Context& context, const Layout& layout, Element element,
                                  const HaloOptions& options);
GRIDLOOM_API PlanState* plan_halo(const Context& context, const std::vector<Layout>& layouts,
                                  const std::vector<Element>& elements, const HaloOptions& options);
GRIDLOOM_API PlanState* plan_halo_sum(const Context& context, const Layout& layout, Element element,
                                      const HaloOptions& options);

/// The calls of `Halo` and `HaloSum`.
template <class T>
class HaloCalls : public Plan {
  static_assert(std::is_trivially_copyable_v<T>, "elements are moved as bytes");
  using Field = FieldOf<T>;
  using Spans = std::span<const std::span<T>>;

 public:
  /// On the host, returns when the field is complete. On a GPU, enqueues the exchange in `stream`.
  void run(Field field, Stream stream = {}) { run_fields({&field, 1}, {&field, 1}, stream); }

  /// Several fields at once: `run({u, v, w})`. All ranks pass the same number.
  void run(std::initializer_list<Field> fields, Stream stream = {}) {
    run_fields({fields.begin(), fields.size()}, {fields.begin(), fields.size()}, stream);
  }
  void run(Spans fields, Stream stream = {}) {
    run_fields({fields.data(), fields.size()}, {fields.data(), fields.size()}, stream);
  }

  /// Begins the call. Until `finish`, do not touch the ghosts, and do not write the cells that
  /// neighbours need or walls mirror. During a `HaloSum`, do not read those either.
  void start(Field field, Stream stream = {}) { start_fields({&field, 1}, {&field, 1}, stream); }
  void start(std::initializer_list<Field> fields, Stream stream = {}) {
    start_fields({fields.begin(), fields.size()}, {fields.begin(), fields.size()}, stream);
  }
  void start(Spans fields, Stream stream = {}) {
    start_fields({fields.data(), fields.size()}, {fields.data(), fields.size()}, stream);
  }

 protected:
  using Plan::Plan;
};

}  // namespace detail

/// Fills the ghost cells of a layout from the ranks that own them, however far away those are.
template <class T>
class Halo : public detail::HaloCalls<T> {
 public:
  /// Collective.
  Halo(const Context& context, const Layout& layout, const HaloOptions& options = {})
      : detail::HaloCalls<T>(detail::plan_halo(context, layout, detail::element_of<T>(), options)) {
  }

  /// Collective. For unlike fields: each call takes one field for each layout, and up to 16 of them
  /// share their messages and launches. The layouts must share a decomposition, as those do that
  /// are made from one by `with`, `resized` and `section`. The options go by the axes of that one,
  /// and a section keeps those of the axes that it has.
  Halo(const Context& context, const std::vector<Layout>& layouts, const HaloOptions& options = {})
      : detail::HaloCalls<T>(detail::plan_halo(
            context, layouts, std::vector(layouts.size(), detail::element_of<T>()), options)) {}
};

/// A `Halo` of unlike fields that differ in element type too.
template <class... T>
class MixedHalo : public Plan {
  static_assert((std::is_trivially_copyable_v<T> && ...), "elements are moved as bytes");
  using List = std::array<detail::Field, sizeof...(T)>;

 public:
  /// Collective. There is one layout for each type.
  MixedHalo(const Context& context, const std::vector<Layout>& layouts,
            const HaloOptions& options = {})
      : Plan(detail::plan_halo(context, layouts, {detail::element_of<T>()...}, options)) {}

  void run(detail::FieldOf<T>... fields, Stream stream = {}) {
    const List all{fields...};
    run_fields({all.data(), all.size()}, {all.data(), all.size()}, stream);
  }
  void start(detail::FieldOf<T>... fields, Stream stream = {}) {
    const List all{fields...};
    start_fields({all.data(), all.size()}, {all.data(), all.size()}, stream);
  }
};

/// The adjoint of `Halo`. It adds each ghost that a `Halo` with the same options would fill to the
/// cell that it would be filled from, and zeroes the ghost. The order of the sums depends on the
/// layout and the options alone, so their bits repeat. Integers wrap around.
template <class T>
class HaloSum : public detail::HaloCalls<T> {
  static_assert(detail::element_of<T>().kind != detail::Element::opaque,
                "elements must be integers, float, double, or complex numbers of those");

 public:
  /// Collective. It refuses `span_ghosts`, `walls` and `symmetric_only`.
  HaloSum(const Context& context, const Layout& layout, const HaloOptions& options = {})
      : detail::HaloCalls<T>(
            detail::plan_halo_sum(context, layout, detail::element_of<T>(), options)) {}
};

}  // namespace gridloom
