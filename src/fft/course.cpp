#include "fft/course.hpp"

#include <algorithm>

#include "device/trace.hpp"
#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

using geometry::Placement;

std::int64_t bytes_of(const Workshop& workshop, const Station::Side& side) {
  return workshop.problem().types.real_bytes * (side.is_complex ? 2 : 1);
}

/// How the data lies in the workspace when it reaches `station`.
Placement pencil_at(const Workshop& workshop, const Station& previous, const Station& station,
                    Direction direction) {
  return {station.entry(direction).decomposition,
          workshop.site().world.rank(),
          {.order = workshop.arrival_order(previous.axes, station.axes)}};
}

}  // namespace

Course::Course(Workshop& workshop, Exchanges& exchanges, const Request& request) {
  const Direction direction = request.direction;
  std::vector<Station> stations = request.stations;
  if (direction == backward) std::reverse(stations.begin(), stations.end());
  const Station::Side end = stations.back().exit(direction);
  contract.in = {request.input.size(), bytes_of(workshop, stations.front().entry(direction))};
  contract.out = {request.output.size(), bytes_of(workshop, end)};
  const double factor = workshop.problem().factor(direction);

  if (const CommonArray* array = request.common_array) {
    const int rank = request.input.rank();
    const Stage first{stations[0],
                      direction,
                      1,
                      request.input,
                      array->place(stations[0].exit(direction).decomposition, rank),
                      request.preserves_input};
    const Stage second{
        stations[1],    direction,
        factor,         array->place(stations[1].entry(direction).decomposition, rank),
        request.output, false};
    legs_.push_back(array->make_leg(workshop, first, second));
    note(first, "into an array that all ranks map");
    note(second, "out of it");
    info = {1, 1, first.to.box().volume() * bytes_of(workshop, stations[0].exit(direction))};
    return;
  }

  // A last station with nothing to transform is only where the exchange before it ends.
  ends_in_exchange_ = stations.back().axes.empty();
  if (ends_in_exchange_) stations.pop_back();
  Placement from = request.input;
  for (const Station& station : stations) {
    const bool is_last = &station == &stations.back();
    const Placement to =
        is_last ? request.output : pencil_at(workshop, station, (&station)[1], direction);
    if (!is_last || ends_in_exchange_ || stations.size() == 1) {
      reserve(legs_.size(), to, bytes_of(workshop, station.exit(direction)));
    }
    add_leg(workshop, exchanges,
            {station, direction, is_last ? factor : 1, from, to,
             legs_.empty() && request.preserves_input},
            !is_last || ends_in_exchange_, request.may_fuse);
    from = to;
  }
  if (ends_in_exchange_ || legs_.size() == 1) {
    const Station idle{end, end, {}};
    unloading_ = make_local_leg(workshop, {idle, direction, 1, from, from, false});
  }
}

void Course::add_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage, bool moves,
                     bool may_fuse) {
  std::unique_ptr<Leg>& leg = legs_.emplace_back();
  if (!moves) {
    leg = make_local_leg(workshop, stage);
    return note(stage, "locally");
  }
  ++info.exchanges;
  info.sent_bytes +=
      stage.transformed().box().volume() * bytes_of(workshop, stage.station.exit(stage.direction));
  if (stage.station.axes.empty()) {
    leg = make_plain_leg(workshop, exchanges, stage);
    return note(stage, "by a plain exchange");
  }
  if (may_fuse) leg = make_fused_leg(workshop, exchanges, stage);
  note(stage, leg ? "fused with the exchange" : "staged in slices");
  info.fused_exchanges += leg ? 1 : 0;
  if (!leg) leg = make_staged_leg(workshop, exchanges, stage);
}

void Course::note(const Stage& stage, const char* way) {
  ways_.push_back(way);
  description +=
      fmt::format("axes {} of {} to {}, {}\n", gridloom::to_string(stage.station.axes),
                  gridloom::to_string(stage.from.box()), gridloom::to_string(stage.to.box()), way);
}

void Course::reserve(std::size_t leg, const Placement& pencil, std::int64_t element_bytes) {
  pencil_bytes[leg % 2] =
      std::max(pencil_bytes[leg % 2], round_up(pencil.size() * element_bytes, 256));
}

void Course::run(const exchange::Field& field, const std::array<std::byte*, 2>& pencils,
                 Exchanges& exchanges) const {
  // Peers cannot write the caller's own memory, and no leg may write what it reads.
  const bool overwrites_input = field.in_place && legs_.size() == 1;
  const bool unloads =
      unloading_ && (overwrites_input || (ends_in_exchange_ && field.parks_direct));
  const std::byte* from = field.in;
  for (std::size_t i = 0; i < legs_.size(); ++i) {
    std::byte* to = i + 1 < legs_.size() || unloads ? pencils[i % 2] : field.out;
    const device::Range range(ways_[i]);
    legs_[i]->run(from, to, exchanges);
    from = to;
  }
  if (unloads) unloading_->run(from, field.out, exchanges);
}

}  // namespace gridloom::fft
