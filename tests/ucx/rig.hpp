#pragma once

#include <memory>

#include "support/settings.hpp"
#include "support/team.hpp"
#include "transport/ucx/fabric.hpp"
#include "transport/ucx/notes.hpp"

namespace gridloom::testing {

inline constexpr const char* needs_ucx = "needs GRIDLOOM_TRANSPORT=ucx";
inline bool is_ucx_run() { return resolve({}).transport == Transport::ucx; }

/// The transport without a context around it.
struct TimedWork {
  TimedWork(const Team& team, Memory memory, const ContextOptions& given = {})
      : options(resolve(given)),
        world(group::Group::duplicate(team.comm(), *options.timeout)),
        fabric({*world, options, memory == Memory::device ? device::current() : -1}) {}

  ContextOptions options;
  std::shared_ptr<group::Group> world;
  transport::ucx::Fabric fabric;
  /// Waits progress the worker only while some queue of notes is open.
  transport::ucx::NoteQueue notes{0};
};

}  // namespace gridloom::testing
