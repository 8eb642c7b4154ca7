#pragma once

#include <memory>

#include <gridloom/bootstrap.hpp>

#include "group/group.hpp"
#include "group/link.hpp"

namespace gridloom::group {

/// Collective. The ranks of `bootstrap` swap their addresses, and become a group that never calls
/// MPI. `open_network` gives the link between hosts, or throws why there is none; that is an error
/// only if the ranks turn out to need it. What `all_gather` throws is passed on.
std::shared_ptr<Group> connect(const Bootstrap& bootstrap, std::unique_ptr<Link> (*open_network)(),
                               double timeout);

}  // namespace gridloom::group
