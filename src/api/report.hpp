// What GRIDLOOM_REPORT prints.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/stream.hpp>

#include "device/timestamp.hpp"
#include "executor/resources.hpp"

namespace gridloom::detail {

/// Counts and times one plan's calls on this rank, and prints them when it dies. It never
/// communicates, and never waits for a GPU. Unless the context reports, it only makes the calls.
class Report {
 public:
  /// On a GPU, the context's must be current, here and in the calls.
  Report(const executor::Resources& resources, const std::string& name,
         std::int64_t bytes_per_field);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report();

  /// Makes a whole call, which on a GPU is all in `stream`. One that throws is not counted.
  template <class Call>
  void whole(std::size_t fields, Stream stream, const Call& call) {
    const bool is_stamped = !laps_.empty() && begin_lap(stream);
    part(fields, call);
    if (is_stamped) end_lap(fields, stream);
  }

  /// Makes the start of a call, or with no `fields` its finish. The caller's own work lies between
  /// the two, so they are timed only on the CPU.
  template <class Call>
  void part(std::optional<std::size_t> fields, const Call& call) {
    if (!is_on_) return call();
    const Moment before = now();
    call();
    count(before, fields);
  }

 private:
  struct Moment {
    std::chrono::steady_clock::time_point time;
    double waited;
  };

  struct Totals {
    std::int64_t calls = 0;
    std::size_t fields = 0;
    double seconds = 0;
  };

  /// A call in a stream.
  struct Lap {
    device::Timestamp start = device::make_timestamp();
    device::Timestamp stop = device::make_timestamp();
    std::size_t fields = 0;
  };

  static Moment now();
  void count(const Moment& before, std::optional<std::size_t> fields);

  bool begin_lap(Stream stream) noexcept;
  void end_lap(std::size_t fields, Stream stream) noexcept;
  void read_laps();
  Lap& lap(std::size_t number) { return laps_[number % laps_.size()]; }

  [[nodiscard]] std::string rates(const Totals& totals) const;
  [[nodiscard]] std::string line() const;

  bool is_on_;
  bool on_device_;
  std::string name_;
  std::int64_t bytes_per_field_;
  Totals cpu_;
  double waited_ = 0;

  std::vector<Lap> laps_;  ///< A ring. Empty on the host.
  std::size_t laps_begun_ = 0;
  std::size_t laps_read_ = 0;
  Totals gpu_;
};

}  // namespace gridloom::detail
