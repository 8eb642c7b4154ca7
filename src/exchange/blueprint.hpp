// Planning: everything that an exchange decides and allocates before its first call.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/plan.hpp>

#include "exchange/admission.hpp"
#include "exchange/guards.hpp"
#include "exchange/health.hpp"
#include "exchange/producer.hpp"
#include "exchange/route.hpp"
#include "exchange/streams.hpp"
#include "exchange/wiring.hpp"
#include "exchange/workspace.hpp"
#include "geometry/placement.hpp"
#include "geometry/schedule.hpp"

namespace gridloom::exchange {

struct Blueprint;

/// What to plan. The ranks have already agreed on it.
struct Request {
  std::string name;
  geometry::Schedule schedule;
  const geometry::Placement& from;
  const geometry::Placement& to;
  std::int64_t element_bytes = 0;
  bool single_span = false;
  /// Null for a plan that is symmetric only.
  std::shared_ptr<Workspace> workspace;
  int fields = 1;
  /// Takes the place of the context's.
  std::optional<Sync> sync{};
  /// Takes the place of the input span, and outlives every call.
  Producer* producer = nullptr;
  /// A plan whose calls never overlap with this one's. On a GPU each fails when the other does.
  const Blueprint* kin = nullptr;
  int max_fields = copy::max_fields;
  bool exit_on_failure = false;
};

/// Refuses a placement whose offsets would not fit a signal word.
void check_size(const char* name, const geometry::Placement& placement, std::int64_t element_bytes);

/// One way in which this rank stores the spans of a call.
struct Striding {
  geometry::Placement from;
  geometry::Placement to;
  Contract contract;
  std::unique_ptr<copy::Batches> unloading;
};

struct Blueprint {
  /// The batches of `Striding::unloading`, which copy parked blocks to the output.
  enum Unload { direct_blocks, all_blocks };

  /// Collective.
  Blueprint(Site& site, const Request& request);

  /// Refuses placements that differ from the planned ones by more than peers can ignore. Otherwise
  /// returns their place in `stridings`, which is its size if they are new.
  [[nodiscard]] std::size_t find_striding(const geometry::Placement& from,
                                          const geometry::Placement& to) const;
  /// Not collective. If it throws, the plan is of no more use.
  void add_striding(const Site& site, const geometry::Placement& from,
                    const geometry::Placement& to);

  std::string name;
  Health health;
  std::optional<ExitGuard> exit_guard;
  // As planned.
  Wiring wiring;
  Contract contract;
  std::shared_ptr<Workspace> workspace;
  /// Whether a call needs the host until it is complete.
  bool needs_host = false;
  std::unique_ptr<Route> network;
  std::unique_ptr<Route> direct;
  /// The planned one comes first. None is ever dropped: enqueued calls and graphs read their
  /// tables, and freeing GPU memory would wait for the device.
  std::vector<Striding> stridings;
  /// Null on the host. Kin share them, so that a failure comes after the earlier calls of all.
  std::shared_ptr<Streams> streams;
  PlanInfo info;
  std::string description;
};

}  // namespace gridloom::exchange
