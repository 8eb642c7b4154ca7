#pragma once

#include <memory>

#include "support/settings.hpp"
#include "support/team.hpp"
#include "transport/ucx/fabric.hpp"

namespace gridloom::testing {

inline constexpr const char* needs_ucx = "needs GRIDLOOM_TRANSPORT=ucx";
inline bool is_ucx_run() { return resolve({}).transport == Transport::ucx; }

/// The transport without a context around it.
struct Rig {
  Rig(const Team& team, Memory memory, const ContextOptions& given = {})
      : options(resolve(given)),
        world(group::Group::duplicate(team.comm(), *options.timeout)),
        fabric({*world, options, memory == Memory::device ? device::current() : -1}) {}

  ContextOptions options;
  std::shared_ptr<group::Group> world;
  transport::ucx::Fabric fabric;
};

}  // namespace gridloom::testing
