#include "exchange/conveyor.hpp"

#include "geometry/cut.hpp"

namespace gridloom::exchange {
namespace {

namespace gpu = copy::gpu;
using Parts = std::vector<Transfer>;

std::vector<Parts> chunks_of(const Wiring& wiring, const Parts& transfers,
                             std::int64_t chunk_bytes) {
  return regroup(transfers, chunk_bytes / wiring.element_bytes);
}

std::int64_t bytes_of(const Wiring& wiring, const Parts& chunk) {
  std::int64_t cells = 0;
  for (const Transfer& part : chunk) cells += part.cells();
  return cells * wiring.element_bytes;
}

/// The copies between a chunk's parts and the slot at `slot`, where fields follow one another.
void add_requests(std::vector<gpu::Request>& requests, const Wiring& wiring, const Parts& chunk,
                  Conveyor::Way way, std::int64_t slot) {
  const std::int64_t step = bytes_of(wiring, chunk);
  const gpu::FieldPlace in_slot{slot + Staging::seal_bytes, step};
  std::int64_t cells = 0;
  for (const Transfer& part : chunk) {
    const auto packed = geometry::dense_view(part.extents, geometry::order_of(part.from), cells);
    cells += part.cells();
    if (way == Conveyor::out) {
      requests.push_back(
          {.shape = {part.extents, part.from, packed, wiring.element_bytes}, .to = in_slot});
    } else {
      requests.push_back({.shape = {part.extents, packed, part.to, wiring.element_bytes},
                          .parked = part.parked,
                          .from = in_slot});
    }
  }
}

}  // namespace

Depot::Depot(Site& site, const Wiring& wiring, int most_fields, const std::string& subject) {
  const auto seats = static_cast<int>(site.world.max(std::ssize(wiring.network)));
  const std::int64_t asked = *site.options.chunk_bytes;
  const std::int64_t chunk_bytes =
      asked > 0 ? asked : Staging::chunk_for(site.carrier.abilities().chunk_bytes, seats);

  std::int64_t rounds = 0;
  std::int64_t largest = 0;
  for (const Peer& peer : wiring.network) {
    const std::vector<Parts> chunks = chunks_of(wiring, peer.sends, chunk_bytes);
    rounds = std::max<std::int64_t>(rounds, std::ssize(chunks));
    for (const Parts& chunk : chunks) largest = std::max(largest, bytes_of(wiring, chunk));
  }
  rounds = site.world.max(rounds);
  largest = site.world.max(largest);
  layout = Staging::of(chunk_bytes, seats, static_cast<int>(rounds), largest, most_fields);
  block = site.heap.allocate(layout.bytes(), subject);
}

Conveyor::Conveyor(const Site& site, const Wiring& wiring, const Health& health, const Depot& depot,
                   const std::vector<int>& seats)
    : staging_(depot.block->data()), legs_(std::size_t{2} * depot.layout.rounds) {
  const Staging& layout = depot.layout;
  const auto word = [&](std::int64_t at) { return reinterpret_cast<copy::Word*>(staging_ + at); };
  std::vector<std::vector<gpu::Request>> requests(legs_.size());
  std::vector<std::vector<gpu::Gate>> gates(legs_.size());
  for (const int seat : seats) {
    const Peer& peer = wiring.network[seat];
    for (const Way way : {out, in}) {
      const auto chunks =
          chunks_of(wiring, way == out ? peer.sends : peer.receives, layout.chunk_bytes);
      for (int round = 0; round < std::ssize(chunks); ++round) {
        const int at = 2 * round + way;
        const auto slot =
            way == out ? layout.send_slot(seat, round) : layout.receive_slot(seat, round);
        const auto flag = way == out ? layout.busy(seat, round) : layout.arrived(seat, round);
        legs_[at].push_back({peer.rank, seat, peer.seat, bytes_of(wiring, chunks[round])});
        gates[at].push_back({word(flag), word(layout.told(seat)), word(slot), peer.rank});
        add_requests(requests[at], wiring, chunks[round], way, slot);
      }
    }
  }

  std::vector<gpu::Gate> all_gates;
  for (const std::vector<gpu::Gate>& group : gates) {
    first_gate_.push_back(all_gates.size());
    all_gates.insert(all_gates.end(), group.begin(), group.end());
  }
  const gpu::Tally blank{};
  copies_ = std::make_unique<gpu::TaskTable>(requests);
  gates_ = gpu::upload(all_gates.data(), all_gates.size() * sizeof(gpu::Gate));
  guard_ = gpu::upload(&blank, sizeof blank);
  launch_ = {.tally = health.tally(),
             .status = &health.status(),
             .timeout_ns = site.timeout_ns(),
             .guard = reinterpret_cast<gpu::Tally*>(guard_.get())};
}

void Conveyor::pass_gates(Way way, int round, std::uint32_t steps, const Load& load,
                          Stream stream) const {
  gpu::Gates work = launch_;
  work.steps = steps;
  work.gates = reinterpret_cast<const gpu::Gate*>(gates_.get()) + first_gate_[2 * round + way];
  work.count = static_cast<int>(legs(way, round).size());
  work.signature = load.signature;
  gpu::launch(work, stream);
}

void Conveyor::copy(Way way, int round, const Load& load, Stream stream) const {
  gpu::Launch work = copies_->launch_for(2 * round + way);
  if (work.tiles == 0) return;
  work.tally = launch_.guard;
  for (const Field& field : load.fields) {
    work.parked_fields |= way == in && field.in_place ? 1U << work.fields : 0;
    work.buffers[work.fields++] = way == out ? copy::Buffers{field.in, staging_}
                                             : copy::Buffers{staging_, field.local_target()};
  }
  gpu::launch(work, copies_->blocks_for(work), stream);
}

}  // namespace gridloom::exchange
