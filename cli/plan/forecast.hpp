// What the library's planning code decides for one rank, with nothing launched or allocated.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "geometry/cost.hpp"
#include "plan/job.hpp"

namespace gridloom::cli {

/// Bytes are for one field.
struct Traffic {
  int peers = 0;
  std::int64_t sent_bytes = 0;
  std::int64_t received_bytes = 0;
};

struct RoutedLink {
  geometry::PeerOverlap link;
  const char* route;
};

struct Forecast {
  Box output;
  /// The start of an exchange's schedule, or all of it if the options ask for that.
  std::vector<RoutedLink> links;
  std::int64_t omitted_links = 0;
  /// An FFT's, a line for each. All its figures are for a forward transform.
  std::string steps;
  int exchanges = 0;
  int fused_exchanges = 0;

  std::int64_t own_bytes = 0;
  Traffic direct;
  Traffic network;
  std::int64_t chunks_sent = 0;  ///< For one field.
  std::int64_t launches = 0;     ///< The most operations that go into streams for those.

  int fields_per_round = 0;
  std::int64_t signal_words = 0;
  std::int64_t remote_keys = 0;
  std::int64_t staging_bytes = 0;
  std::int64_t workspace_bytes = 0;

  geometry::Speeds speeds;
  double predicted_seconds = 0;  ///< For one field, out of place and into an Array.
};

/// Where a job agrees on the least or the most of all its ranks, this takes the rank's own value.
/// Its time and memory grow with the rank's peers and chunks, and not with the job.
Forecast forecast(const Job& job);

}  // namespace gridloom::cli
