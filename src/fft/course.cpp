#include "fft/course.hpp"

#include <algorithm>
#include <utility>

#include "device/trace.hpp"
#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

using geometry::Placement;

std::int64_t bytes_of(const Workshop& workshop, const Station::Side& side) {
  return workshop.problem().element_bytes(side.is_complex);
}

/// How the data lies in the workspace when it reaches `station`.
Placement pencil_at(const Workshop& workshop, const Station& previous, const Station& station,
                    Direction direction) {
  return {station.entry(direction).decomposition,
          workshop.site().world.rank(),
          {.order = workshop.arrival_order(previous.axes, station.axes)}};
}

/// Collective.
bool reaches_only_mapped_peers(const exchange::Site& site, const Stage& stage) {
  return site.world.all(std::ranges::all_of(stage.schedule(), [&](const geometry::Link& link) {
    return site.heap.window(link.peer) != nullptr;
  }));
}

}  // namespace

Course::Course(Workshop& workshop, Exchanges& exchanges, const Request& request) {
  const Direction direction = request.direction;
  std::vector<Station> stations = request.stations;
  if (direction == backward) std::reverse(stations.begin(), stations.end());
  const Station::Side end = stations.back().exit(direction);
  contract.in = {request.input, bytes_of(workshop, stations.front().entry(direction))};
  contract.out = {request.output, bytes_of(workshop, end)};
  contract.overwrites_input = !request.preserves_input;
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
    add(array->make_leg(workshop, first, second), first, 0, "into an array that all ranks map");
    note(second, "out of it");
    info = {1, 1, first.to.box().volume() * bytes_of(workshop, stations[0].exit(direction))};
    return;
  }

  // A last station with nothing to transform is only where the exchange before it ends.
  ends_in_exchange_ = stations.back().axes.empty();
  if (ends_in_exchange_) stations.pop_back();
  Placement from = request.input;
  int pencil = 0;
  for (const Station& station : stations) {
    const bool is_last = &station == &stations.back();
    const bool moves = !is_last || ends_in_exchange_;
    const Placement to =
        is_last ? request.output : pencil_at(workshop, station, (&station)[1], direction);
    if (moves || stations.size() == 1) {
      reserve(pencil, to, bytes_of(workshop, station.exit(direction)));
    }
    const Stage stage{station, direction, is_last ? factor : 1,
                      from,    to,        steps_.empty() && request.preserves_input};
    if (moves) {
      add_move(workshop, exchanges, stage, pencil, request);
    } else {
      add(make_local_leg(workshop, stage), stage, pencil, "locally");
    }
    from = to;
    pencil = 1 - pencil;
  }
  if (ends_in_exchange_ || steps_.size() == 1) {
    const Station idle{end, end, {}};
    unloading_ = make_local_leg(workshop, {idle, direction, 1, from, from, false});
  }
}

void Course::add_move(Workshop& workshop, Exchanges& exchanges, const Stage& stage, int pencil,
                      const Request& request) {
  ++info.exchanges;
  info.sent_bytes +=
      stage.transformed().box().volume() * bytes_of(workshop, stage.station.exit(stage.direction));
  if (stage.station.axes.empty()) {
    return add(make_plain_leg(workshop, exchanges, stage), stage, pencil, "by a plain exchange");
  }
  if (request.may_fuse && reaches_only_mapped_peers(workshop.site(), stage)) {
    if (!workshop.site().on_device()) {
      ++info.fused_exchanges;
      return add(make_fused_leg(workshop, exchanges, stage), stage, pencil,
                 "fused with the exchange");
    }
    const bool has_two_pencils = request.stations.size() > 2;
    if (has_two_pencils && add_in_one_piece(workshop, exchanges, stage, pencil)) return;
  }
  add(make_staged_leg(workshop, exchanges, stage), stage, pencil, "staged in slices");
}

// Between mapped GPUs, the launches and signals of many slices cost more than overlapping gains.
bool Course::add_in_one_piece(Workshop& workshop, Exchanges& exchanges, const Stage& stage,
                              int pencil) {
  const Station::Side& exit = stage.station.exit(stage.direction);
  // Only the first finds the other pencil free. Later ones find their input there.
  const bool in_place = !steps_.empty();
  if (in_place && exit.is_complex != stage.station.entry(stage.direction).is_complex) return false;

  Stage transform = stage;
  transform.to = in_place ? stage.from
                          : Placement(exit.decomposition, stage.from.rank(),
                                      {.order = workshop.order_for(stage.station.axes)});
  reserve(1 - pencil, transform.to, bytes_of(workshop, exit));
  add(make_local_leg(workshop, transform), transform, 1 - pencil, "locally");

  const Station idle{exit, exit, {}};
  const Stage move{idle, stage.direction, 1, transform.to, stage.to, false};
  add(make_plain_leg(workshop, exchanges, move), move, pencil, "by a plain exchange");
  return true;
}

void Course::add(std::unique_ptr<Leg> leg, const Stage& stage, int pencil, const char* way) {
  steps_.push_back({std::move(leg), pencil, way});
  note(stage, way);
}

void Course::note(const Stage& stage, const char* way) {
  description +=
      fmt::format("axes {} of {} to {}, {}\n", gridloom::to_string(stage.station.axes),
                  gridloom::to_string(stage.from.box()), gridloom::to_string(stage.to.box()), way);
}

void Course::reserve(int pencil, const Placement& placement, std::int64_t element_bytes) {
  pencil_bytes[pencil] =
      std::max(pencil_bytes[pencil], round_up(placement.size() * element_bytes, 256));
}

void Course::run(const exchange::Field& field, const std::array<std::byte*, 2>& pencils,
                 Exchanges& exchanges) const {
  // Peers cannot write the caller's own memory, and no leg may write the array that it reads.
  const bool overwrites_input = field.in_place && steps_.size() == 1;
  const bool unloads =
      unloading_ && (overwrites_input || (ends_in_exchange_ && field.parks_direct));
  const std::byte* from = field.in;
  for (const Step& step : steps_) {
    std::byte* to = &step != &steps_.back() || unloads ? pencils[step.pencil] : field.out;
    const device::Range range(step.way);
    step.leg->run(from, to, exchanges);
    from = to;
  }
  if (unloads) unloading_->run(from, field.out, exchanges);
}

}  // namespace gridloom::fft
