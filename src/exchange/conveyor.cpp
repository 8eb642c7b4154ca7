#include "exchange/conveyor.hpp"

#include <array>
#include <utility>

namespace gridloom::exchange {
namespace {

namespace gpu = copy::gpu;
using Parts = std::vector<Transfer>;

std::vector<Parts> chunks_of(const Wiring& wiring, const Parts& transfers,
                             std::int64_t chunk_bytes) {
  return regroup(transfers, chunk_bytes / wiring.element_bytes);
}

std::int64_t bytes_of(const Wiring& wiring, const Parts& chunk) {
  return cells_of(chunk) * wiring.element_bytes;
}

/// The copies between a chunk's parts and the slot at `slot`, where fields follow one another.
void add_requests(std::vector<gpu::Request>& requests, const Wiring& wiring, const Parts& chunk,
                  Conveyor::Way way, std::byte* slot) {
  const std::int64_t step = bytes_of(wiring, chunk);
  const gpu::FieldPlace in_slot{slot + Staging::seal_bytes, step};
  const std::vector<geometry::View> packed = packed_views(chunk);
  for (std::size_t p = 0; p < chunk.size(); ++p) {
    const Transfer& part = chunk[p];
    if (way == Conveyor::out) {
      requests.push_back(
          {.shape = {part.extents, part.from, packed[p], wiring.element_bytes}, .to = in_slot});
    } else {
      requests.push_back({.shape = {part.extents, packed[p], part.to, wiring.element_bytes},
                          .parked = part.parked,
                          .from = in_slot});
    }
  }
}

}  // namespace

Staging lay_out_staging(const Wiring& wiring, std::int64_t asked, std::int64_t preferred,
                        int most_fields, const MaxOverRanks& max_over_ranks) {
  const auto seats = static_cast<int>(max_over_ranks(std::ssize(wiring.network)));
  const std::int64_t chunk_bytes = asked > 0 ? asked : geometry::chunk_for(preferred, seats);

  std::int64_t rounds = 0;
  std::int64_t largest = 0;
  for (const Peer& peer : wiring.network) {
    for (const Parts* transfers : {&peer.sends, &peer.receives}) {
      const std::vector<Parts> chunks = chunks_of(wiring, *transfers, chunk_bytes);
      rounds = std::max<std::int64_t>(rounds, std::ssize(chunks));
      for (const Parts& chunk : chunks) largest = std::max(largest, bytes_of(wiring, chunk));
    }
  }
  rounds = max_over_ranks(rounds);
  largest = max_over_ranks(largest);
  return Staging::of(chunk_bytes, seats, static_cast<int>(rounds), largest, most_fields);
}

Depot::Depot(Site& site, const Wiring& wiring, int most_fields, const std::string& subject)
    : layout(lay_out_staging(wiring, *site.options.chunk_bytes,
                             site.carrier.abilities().chunk_bytes, most_fields,
                             [&](std::int64_t mine) { return site.world.max(mine); })),
      block(site.heap.allocate(layout.bytes(), subject)) {}

template <class Visit>
void Conveyor::each_message(const Wiring& wiring, const Visit& visit) const {
  for (const int seat : seats_) {
    const Peer& peer = wiring.network[seat];
    for (const Way way : {out, in}) {
      const auto chunks =
          chunks_of(wiring, way == out ? peer.sends : peer.receives, layout_.chunk_bytes);
      for (int round = 0; round < std::ssize(chunks); ++round) {
        visit(seat, way, round, chunks[round],
              way == out ? layout_.send_slot(seat, round) : layout_.receive_slot(seat, round));
      }
    }
  }
}

Conveyor::Conveyor(const Site& site, const Wiring& wiring, const Health& health, const Depot& depot,
                   std::vector<int> seats)
    : staging_(depot.block->data()),
      layout_(depot.layout),
      seats_(std::move(seats)),
      legs_(std::size_t{2} * layout_.rounds) {
  const auto word = [&](std::int64_t at) { return reinterpret_cast<copy::Word*>(staging_ + at); };
  std::vector<std::vector<gpu::Gate>> gates(legs_.size());
  each_message(wiring, [&](int seat, Way way, int round, const Parts& chunk, std::int64_t slot) {
    const Peer& peer = wiring.network[seat];
    const auto flag = way == out ? layout_.busy(seat, round) : layout_.arrived(seat, round);
    legs_[2 * round + way].push_back({peer.rank, seat, peer.seat, bytes_of(wiring, chunk)});
    gates[2 * round + way].push_back({word(flag), word(layout_.told(seat)), word(slot), peer.rank});
  });

  for (const std::vector<gpu::Gate>& group : gates) {
    first_gate_.push_back(host_gates_.size());
    host_gates_.insert(host_gates_.end(), group.begin(), group.end());
  }
  const std::array<gpu::Tally, 2> blank{};
  gates_ = gpu::upload(host_gates_.data(), host_gates_.size() * sizeof(gpu::Gate));
  guards_ = gpu::upload(blank.data(), sizeof blank);
  launch_ = {.tally = health.tally(),
             .status = device::for_kernels(&health.status()),
             .timeout_ns = site.timeout_ns()};
  add_striding(wiring);
}

void Conveyor::add_striding(const Wiring& wiring) {
  std::vector<std::vector<gpu::Request>> requests(legs_.size());
  each_message(wiring,
               [&](int /*seat*/, Way way, int round, const Parts& chunk, std::int64_t slot) {
                 add_requests(requests[2 * round + way], wiring, chunk, way, staging_ + slot);
               });
  if (wiring.packs_own && seats_.front() == 0) {
    for (const Transfer& block : wiring.own) {
      requests[out].push_back({wiring.shape(block, false), block.parked});
    }
  }
  copies_.emplace_back(requests);
}

gpu::Gates Conveyor::gates_for(Way way, int round, std::uint32_t steps, const Load& load) const {
  const std::size_t first = first_gate_[2 * round + way];
  gpu::Gates gates = launch_;
  gates.steps = steps;
  gates.count = static_cast<int>(legs(way, round).size());
  if (gates.count == 1) {
    gates.only = host_gates_[first];
  } else {
    gates.gates = reinterpret_cast<const gpu::Gate*>(gates_.get()) + first;
  }
  gates.signature = load.signature;
  gates.guard = reinterpret_cast<gpu::Tally*>(guards_.get()) + way;
  return gates;
}

void Conveyor::pass_gates(Way way, int round, std::uint32_t steps, const Load& load,
                          Stream stream) const {
  gpu::launch(gates_for(way, round, steps, load), stream);
}

void Conveyor::copy(Way way, int round, std::uint32_t steps, const Load& load,
                    Stream stream) const {
  const gpu::Gates gates = gates_for(way, round, steps, load);
  const gpu::TaskTable& table = copies_[load.striding];
  gpu::Launch work = table.launch_for(2 * round + way);
  work.tally = gates.guard;
  for (const Field& field : load.fields) {
    work.parked_fields |= field.in_place ? 1U << work.fields : 0;
    work.buffers[work.fields++] = {field.in, field.local_target()};
  }
  // A small message is bound by the number of launches, so its copy passes the gates itself.
  const int blocks = table.blocks_for(work);
  if (blocks <= gpu::max_waiting_blocks) {
    work.gates = gates;
  } else {
    gpu::launch(gates, stream);
  }
  gpu::launch(work, blocks, stream);
}

}  // namespace gridloom::exchange
