// The network route: pack a message, send it, unpack it, with the three overlapping. A fused step's
// messages need no packing. Its three kinds read the schedule's list of messages, and cut nothing
// themselves.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "executor/failure/state.hpp"
#include "executor/route.hpp"
#include "schedule/plan.hpp"

namespace gridloom::executor {

// All are collective, and are named for their schedule::Drive.

std::unique_ptr<Route> make_polled_network(Resources& resources, const schedule::Plan& plan,
                                           FailureState& state, const std::string& subject);
std::unique_ptr<Route> make_signalled_network(Resources& resources, const schedule::Plan& plan,
                                              FailureState& state, const std::string& subject);
std::unique_ptr<Route> make_lockstep_network(Resources& resources, const schedule::Plan& plan,
                                             FailureState& state, const std::string& subject);

inline std::vector<int> network_ranks(const schedule::Plan& plan) {
  std::vector<int> ranks;
  ranks.reserve(plan.network.size());
  for (const schedule::PlanPeer& peer : plan.network) ranks.push_back(peer.rank);
  return ranks;
}

}  // namespace gridloom::executor
