#include "transport/transport.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>

namespace gridloom::transport {

void print_once(const group::Group& world, const std::string& text) {
  static std::mutex mutex;
  static auto* const printed = new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (world.rank() == 0 && printed->insert(text).second) fmt::print(stderr, "gridloom: {}\n", text);
}

}  // namespace gridloom::transport
