// Planning: everything that an exchange decides and allocates before its first call.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gridloom/plan.hpp>

#include "exchange/admission.hpp"
#include "exchange/health.hpp"
#include "exchange/producer.hpp"
#include "exchange/route.hpp"
#include "exchange/streams.hpp"
#include "exchange/workspace.hpp"
#include "geometry/placement.hpp"
#include "geometry/schedule.hpp"

namespace gridloom::exchange {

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
  const Health* kin = nullptr;
};

struct Blueprint {
  /// The batches of `unloading`, which copy parked blocks to the output.
  enum Unload { direct_blocks, all_blocks };

  /// Collective.
  Blueprint(Site& site, const Request& request);

  std::string name;
  Contract contract;
  Health health;
  std::shared_ptr<Workspace> workspace;
  std::int64_t parked_bytes = 0;
  /// Whether peers write into this rank's memory.
  bool is_written_to = false;
  /// Whether a call needs the host until it is complete.
  bool needs_host = false;
  std::unique_ptr<Route> network;
  std::unique_ptr<Route> direct;
  std::unique_ptr<copy::Batches> unloading;
  std::unique_ptr<Streams> streams;  ///< Null on the host.
  PlanInfo info;
  std::string description;
};

}  // namespace gridloom::exchange
