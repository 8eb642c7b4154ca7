// Streams for the tests of a device context.
#pragma once

#include <utility>

#include "device/runtime.hpp"
#include "support/gpu.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {

struct OwnStream : Stream {
  OwnStream() : OwnStream(device::make_stream()) {}
  explicit OwnStream(device::OwnedStream made)
      : Stream(device::stream_of(made)), owned(std::move(made)) {}
  device::OwnedStream owned;
};

inline constexpr const char* needs_host = "this transport needs the host to move the data";

/// Collective. Whether no rank needs its host for the calls of `plan`.
inline bool only_enqueues(const Team& team, const Context& context, const Plan& plan) {
  const std::optional<Transport> transport = context.options().transport;
  return team.all(plan.info().network_peers == 0) || transport == Transport::nvshmem ||
         transport == Transport::nccl;
}

/// Captures `enqueue(stream)` as a graph. Each of some launches gets new data from `fields`, which
/// then check the result.
template <class Fields, class Enqueue>
void capture_and_replay(const Context& context, Fields& fields, const Enqueue& enqueue) {
  const OwnStream stream;
  const auto launch = gpu::capture(stream, [&] { enqueue(stream); });
  for (int round = 0; round < 3; ++round) {
    fields.prepare();
    launch(stream);
    context.synchronize(stream);
    fields.check();
  }
}

/// Runs each trial in a stream of its own, held up on a different rank.
inline void race(const Team& team, Trial& one, Trial& other) {
  const OwnStream first;
  const OwnStream second;
  for (int round = 0; round < repeats(6); ++round) {
    one.prepare();
    other.prepare();
    if (team.rank() == round % team.size()) gpu::delay(first, 0.005);
    if (team.rank() == (round + 1) % team.size()) gpu::delay(second, 0.005);
    one.run(first);
    other.run(second);
    other.wait(second);
    other.check();
    one.wait(first);
    one.check();
  }
}

}  // namespace gridloom::testing
