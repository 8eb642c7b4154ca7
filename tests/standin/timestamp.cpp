#include "device/timestamp.hpp"

#include <chrono>
#include <future>

#include "device/runtime.hpp"
#include "standin/streams.hpp"
#include "support/fail.hpp"

namespace gridloom::device {
namespace {

using Clock = std::chrono::steady_clock;
using Reading = std::shared_future<Clock::time_point>;

Reading& reading_of(const Timestamp& timestamp) { return *static_cast<Reading*>(timestamp.get()); }

}  // namespace

Timestamp make_timestamp() { return std::make_shared<Reading>(); }

void stamp(const Timestamp& timestamp, Stream stream) {
  if (capture_id(stream) != 0) fail(ErrorKind::system, "a graph cannot hold a timestamp");
  const auto promise = std::make_shared<std::promise<Clock::time_point>>();
  reading_of(timestamp) = promise->get_future();
  standin::enqueue(stream, [promise] { promise->set_value(Clock::now()); });
}

std::optional<double> seconds_between(const Timestamp& first, const Timestamp& second) {
  for (const Reading& reading : {reading_of(first), reading_of(second)}) {
    if (reading.wait_for(Clock::duration()) != std::future_status::ready) return std::nullopt;
  }
  return std::chrono::duration<double>(reading_of(second).get() - reading_of(first).get()).count();
}

}  // namespace gridloom::device
