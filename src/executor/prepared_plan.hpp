// Planning: everything that a plan allocates and prepares before its first call.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executor/arguments.hpp"
#include "executor/direct/direct.hpp"
#include "executor/failure/guards.hpp"
#include "executor/failure/state.hpp"
#include "executor/route.hpp"
#include "executor/streams.hpp"
#include "executor/workspace.hpp"
#include "kernels/gpu_fft/transform.hpp"
#include "kernels/host_fft/transform.hpp"
#include "schedule/plan.hpp"

namespace gridloom::executor {

/// What to plan. The ranks have already agreed on it.
struct PlanRequest {
  std::string name{};
  std::deque<schedule::Schedule> schedules{};
  schedule::FieldLimits fields{};
  Sync sync = Sync::signal;
  /// Null for a plan that is symmetric only.
  std::shared_ptr<Workspace> workspace{};
  /// If the schedules have arithmetic.
  std::optional<schedule::FftProblem> fft{};
  bool exit_on_failure = false;
  /// The schedules are halo exchanges, one for each field of a call.
  bool is_unlike = false;
};

/// One route's part in a turn.
struct Work {
  Route* route = nullptr;
  const schedule::Slice* slice = nullptr;
  std::size_t number = 0;  ///< As the route numbered it.
  bool reads_slice_buffer = false;
};

/// What the routes do side by side. The next turn begins when all are done.
struct Turn {
  static constexpr int most_work = 3;

  const schedule::Step* step = nullptr;
  /// The network's comes first, then the direct route's, and then a local transform.
  std::vector<Work> work;
  /// The slice whose messages the last work stores, as the network numbered it.
  std::optional<std::size_t> stored_slice{};

  /// Whether its last work transforms a slice, while the rest sends the one before.
  [[nodiscard]] bool overlaps() const {
    return step->is_pipelined() && work.size() > 1 && !work.back().reads_slice_buffer;
  }
};

struct PreparedSchedule {
  /// The batches of `copy_out`, which take buffered blocks to the output.
  enum Blocks { direct_blocks, all_blocks };

  const schedule::Schedule& planned;
  Requirements requirements;
  std::vector<Turn> turns;
  std::unique_ptr<kernels::Batches> copy_out;
  bool uses_workspace = false;   ///< Even if nothing is buffered.
  std::size_t shared_turns = 0;  ///< Those of `planned.shared_steps`.
  /// What the next round of unlike fields runs, if there is one.
  const PreparedSchedule* next = nullptr;
};

class PreparedPlan {
 public:
  /// Collective.
  PreparedPlan(Resources& resources, PlanRequest request);

  /// Refuses placements that differ from the planned ones by more than peers can ignore. Otherwise
  /// returns the schedule for them, if there is one yet.
  [[nodiscard]] std::optional<std::size_t> find_schedule(const geometry::Placement& from,
                                                         const geometry::Placement& to) const;
  /// Not collective. Adds that schedule. If it throws, the plan is of no more use.
  std::size_t add_schedule(const geometry::Placement& from, const geometry::Placement& to);

  /// A convolution multiplies by it from now on, in stream order.
  void use(const kernels::Multiplier& multiplier, Stream stream) const;

  /// Where the transforms put what is sent of a slice in the next turn.
  [[nodiscard]] std::byte* slice_buffer(const schedule::Step& step, const schedule::Slice& slice,
                                        int field) const;
  /// Whether a call needs the host until it is complete.
  [[nodiscard]] bool needs_host() const {
    return !sizes.network.empty() && sizes.drive == schedule::Drive::polled;
  }

  std::string name;
  FailureState state;
  std::optional<ExitGuard> exit_guard;
  schedule::Plan sizes;
  std::shared_ptr<Workspace> workspace;
  std::optional<schedule::FftProblem> fft;
  /// An FFT has one of these two.
  std::unique_ptr<kernels::Transforms> host_kernels;
  std::unique_ptr<kernels::gpu_fft::Transforms> gpu_kernels;
  std::unique_ptr<Route> network;  ///< Null if no rank has a network peer.
  std::unique_ptr<Route> direct;
  std::unique_ptr<Route> local;  ///< Null but for an FFT.
  /// None is ever dropped: enqueued calls and graphs read their tables, and freeing GPU memory
  /// would wait for the device.
  std::deque<PreparedSchedule> schedules;
  std::unique_ptr<Streams> streams;  ///< Null on the host.
  std::int64_t staging_bytes = 0;    ///< Of slots, slices and tiles.

 private:
  void make_direct_routes(MappedPeers peers);
  void prepare_schedule(const schedule::Schedule& planned);
  void add_turns(const schedule::Step& step, std::vector<Turn>& turns) const;

  Resources& resources_;
  std::array<std::int64_t, 2> slice_bytes_{};
  device::Buffer slice_buffers_;  ///< By field, and then both.
};

}  // namespace gridloom::executor
