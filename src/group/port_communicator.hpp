#pragma once

#include <memory>

#include "group/communicator.hpp"
#include "group/port.hpp"

namespace gridloom::group {

/// A communicator whose collectives are made of the messages of `port`, which is connected.
std::shared_ptr<Communicator> communicator_on(std::shared_ptr<Port> port);

}  // namespace gridloom::group
