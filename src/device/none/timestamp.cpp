// A build without a GPU toolkit has no streams, so nothing in one is ever timed.
#include "device/timestamp.hpp"

namespace gridloom::device {

Timestamp make_timestamp() { return nullptr; }
void stamp(const Timestamp&, Stream) {}
std::optional<double> seconds_between(const Timestamp&, const Timestamp&) { return std::nullopt; }

}  // namespace gridloom::device
