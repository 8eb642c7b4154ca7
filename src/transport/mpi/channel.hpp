// One plan's messages, as MPI's sends and receives.
#pragma once

#include <mpi.h>

#include <memory>
#include <set>

#include "device/runtime.hpp"
#include "transport/channel.hpp"

namespace gridloom::transport::mpi {

/// The channel uses `max_signature` tags from `first_tag` on. When it is released it erases that
/// from `taken_tags`, unless it has failed. `staging` holds the send slots and then the receive
/// slots. If MPI `reaches_memory` of the context's kind, it can send what is stored.
std::unique_ptr<Channel> make_channel(MPI_Comm comm, int first_tag, std::set<int>& taken_tags,
                                      const ChannelSpec& spec, device::Buffer staging,
                                      bool reaches_memory);

}  // namespace gridloom::transport::mpi
