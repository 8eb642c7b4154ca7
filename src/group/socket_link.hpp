#pragma once

#include <memory>

#include "group/link.hpp"

namespace gridloom::group {

/// Reaches this user's processes on this host, over Unix sockets.
std::unique_ptr<Link> make_socket_link();

}  // namespace gridloom::group
