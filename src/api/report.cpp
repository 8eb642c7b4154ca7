#include "api/report.hpp"

#include "group/progress.hpp"
#include "support/fail.hpp"
#include "support/seconds.hpp"

namespace gridloom::detail {
namespace {

/// While the CPU is further ahead of the GPU than this many calls, they are not timed there.
constexpr std::size_t most_laps = 64;

}  // namespace

Report::Report(const executor::Resources& resources, const std::string& name,
               std::int64_t bytes_per_field)
    : is_on_(*resources.options.report),
      on_device_(resources.on_device()),
      name_(fmt::format("{} on rank {}", name, resources.world.rank())),
      bytes_per_field_(bytes_per_field) {
  if (!is_on_) return;
  group::count_waiting();
  try {
    if (on_device_) laps_.resize(most_laps);
  } catch (const Error&) {  // Ranks choose to report one by one, so that must not fail a plan.
  }
}

Report::~Report() {
  if (cpu_.calls == 0) return;
  try {
    read_laps();
  } catch (const Error&) {  // The GPU runtime may be gone, and what was read before still holds.
  }
  try {
    fmt::print(stderr, "gridloom: {}\n", line());
  } catch (const std::exception&) {  // There is nowhere to say so.
  }
}

Report::Moment Report::now() { return {std::chrono::steady_clock::now(), group::seconds_waited()}; }

void Report::count(const Moment& before, std::optional<std::size_t> fields) {
  const Moment after = now();
  cpu_.calls += fields ? 1 : 0;
  cpu_.fields += fields.value_or(0);
  cpu_.seconds += std::chrono::duration<double>(after.time - before.time).count();
  waited_ += after.waited - before.waited;
}

// If the GPU or the stream is broken, it is for the call itself to say so, to the peers as well.
bool Report::begin_lap(Stream stream) noexcept {
  try {
    if (device::capture_id(stream) != 0) return false;
    read_laps();
    if (laps_begun_ - laps_read_ == laps_.size()) return false;
    device::stamp(lap(laps_begun_).start, stream);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Report::end_lap(std::size_t fields, Stream stream) noexcept {
  try {
    device::stamp(lap(laps_begun_).stop, stream);
    lap(laps_begun_++).fields = fields;
  } catch (const Error&) {  // The call goes untimed.
  }
}

void Report::read_laps() {
  for (; laps_read_ < laps_begun_; ++laps_read_) {
    const Lap& oldest = lap(laps_read_);
    const std::optional<double> seconds = device::seconds_between(oldest.start, oldest.stop);
    if (!seconds) return;
    gpu_ = {gpu_.calls + 1, gpu_.fields + oldest.fields, gpu_.seconds + *seconds};
  }
}

std::string Report::rates(const Totals& totals) const {
  const double bytes = static_cast<double>(totals.fields) * static_cast<double>(bytes_per_field_);
  return fmt::format("{}, {} each, {:.2f} GB/s", seconds_as_text(totals.seconds),
                     seconds_as_text(totals.seconds / static_cast<double>(totals.calls)),
                     totals.seconds > 0 ? 1e-9 * bytes / totals.seconds : 0);
}

std::string Report::line() const {
  const std::string calls =
      fmt::format("{}: {} call{}", name_, cpu_.calls, cpu_.calls == 1 ? "" : "s");
  const std::string waiting = seconds_as_text(waited_) + " waiting";
  if (!on_device_) return fmt::format("{}, {}, {}", calls, rates(cpu_), waiting);
  return fmt::format("{}; on the CPU {}, {}; {} timed in the stream{}", calls,
                     seconds_as_text(cpu_.seconds), waiting, gpu_.calls,
                     gpu_.calls > 0 ? ", " + rates(gpu_) : "");
}

}  // namespace gridloom::detail
