#pragma once

#include <memory>
#include <span>

#include <gridloom/bootstrap.hpp>

#include "transport/transport.hpp"

namespace gridloom::transport {

struct Entry {
  Transport name;
  /// What is known of them before it starts.
  Abilities (*abilities)(Memory memory);
  Availability (*availability)();
  /// Whether `auto` should try it. The same on all ranks.
  bool (*suits)(const Setup& setup);
  /// Collective. Fails on all ranks or on none.
  std::unique_ptr<TransportBackend> (*start)(const Setup& setup);
};

/// The transports in this build, in the order in which `auto` tries them.
std::span<const Entry> table();

struct Choice {
  Transport name = Transport::mpi;
  std::unique_ptr<TransportBackend> backend;
};

/// Collective. Starts the transport that the options ask for. Where `auto` has more than one to
/// try, it prints its choice and the reason for each refusal. Without MPI and without a network
/// route it needs none, and the name stays `auto`.
Choice choose(const Setup& setup);

/// Collective. The ranks of `bootstrap`, with UCX between their hosts.
std::shared_ptr<group::Group> connect(const Bootstrap& bootstrap, double timeout);

}  // namespace gridloom::transport
