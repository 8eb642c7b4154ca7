#include "schedule/messages.hpp"

#include <limits>
#include <tuple>
#include <utility>

#include "geometry/cut.hpp"
#include "geometry/slots.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// Where a message that has `used` of the step's elements ends once it has taken `cells` more.
/// Each part starts at a multiple of its own cells' size.
std::int64_t end_after(std::int64_t used, std::int64_t cells, std::int64_t cell_size) {
  return round_up(used, cell_size) + cells * cell_size;
}

/// Messages end where the contiguous runs of either side do, if those are long enough to be
/// messages. That side then has nothing to pack.
std::int64_t cells_within_runs(const std::vector<Transfer>& transfers, std::int64_t element_bytes,
                               std::int64_t chunk_bytes) {
  std::int64_t cells = chunk_bytes / element_bytes;
  if (transfers.size() != 1 || transfers.front().field >= 0) return cells;
  const Transfer& block = transfers.front();
  for (const geometry::View* end : {&block.from, &block.to}) {
    const std::int64_t run = dense_cells(block.extents, order_of(block.from), *end);
    if (run * element_bytes >= chunk_bytes / 4) cells = std::min(cells, run);
  }
  return cells;
}

std::int64_t most_cells_for(const Step& step, const std::vector<Transfer>& transfers, Drive drive,
                            std::int64_t chunk_bytes) {
  if (stores_in_slots(step, drive)) return std::numeric_limits<std::int64_t>::max();
  return drive == Drive::polled ? cells_within_runs(transfers, step.element_bytes, chunk_bytes)
                                : chunk_bytes / step.element_bytes;
}

std::vector<Message> messages_of(const Step& step, const Slice& slice,
                                 std::vector<Transfer> Peer::*way, Drive drive,
                                 std::int64_t chunk_bytes) {
  std::vector<Message> messages;
  for (const Peer& peer : slice.network) {
    const std::int64_t most_cells = most_cells_for(step, peer.*way, drive, chunk_bytes);
    int round = 0;
    for (std::vector<Transfer>& parts : regroup(peer.*way, most_cells)) {
      std::int64_t end = 0;
      for (const Transfer& part : parts) end = end_after(end, part.cells(), part.cell_size);
      const std::int64_t bytes = end * step.element_bytes;
      const int slot = stores_in_slots(step, drive) ? slice.buffer - slice_0 : round;
      Message& message = messages.emplace_back(
          Message{peer.rank, peer.indices, round++, slot, bytes, bytes, std::move(parts)});
      if (message.is_unlike()) message.field_stride = 0;
    }
  }

  // The key: the round, and then how far the receiver lies above the sender, going round.
  const std::int64_t ranks = step.from.decomposition().ranks();
  const int sign = way == &Peer::sends ? 1 : -1;
  std::ranges::sort(messages, {}, [&](const Message& message) {
    return std::tuple(message.round, (sign * (message.peer - step.from.rank()) + ranks) % ranks);
  });
  return messages;
}

/// Such a slice is bound by its number of launches, and needs none for the direct route.
bool is_small_and_remote(const Step& step, const Slice& slice) {
  std::int64_t bytes = cells_of(slice.own) * step.element_bytes;
  for (const Message& message : slice.sends) bytes += message.bytes;
  return bytes < mib && slice.direct.empty() && !slice.sends.empty();
}

/// The slots of one ring, and the bytes of each.
std::pair<int, std::int64_t> ring_for(const std::vector<const Schedule*>& schedules,
                                      std::vector<Message> Slice::*way, std::int64_t chunk_bytes,
                                      int fields) {
  std::int64_t slot_bytes = 0;
  std::int64_t most_messages = 0;
  std::int64_t most_peers = 0;
  for (const Schedule* schedule : schedules) {
    for_each_slice(*schedule, [&](const Step& /*step*/, const Slice& slice) {
      std::int64_t messages = 0;
      for (const Message& message : slice.*way) {
        const int together = fields_per_message(message, chunk_bytes, fields);
        slot_bytes = std::max(slot_bytes, round_up(message.bytes_for(together), 256));
        messages += divide_up(fields, together);
      }
      most_messages = std::max(most_messages, messages);
      most_peers = std::max(most_peers, std::ranges::count(slice.*way, 0, &Message::round));
    });
  }
  // Few full slots stay in cache. Small messages, such as a halo's, all go at once.
  const std::int64_t depth =
      std::clamp<std::int64_t>(2 * chunk_bytes / std::max<std::int64_t>(slot_bytes, 1), 2, 32);
  return {std::min(most_messages, std::max(depth, std::min<std::int64_t>(most_peers, 8))),
          slot_bytes};
}

}  // namespace

std::vector<std::vector<Transfer>> regroup(const std::vector<Transfer>& transfers,
                                           std::int64_t most_cells) {
  std::vector<std::vector<Transfer>> groups;
  std::int64_t used = 0;
  for (const Transfer& transfer : transfers) {
    const std::int64_t fit = std::max<std::int64_t>(most_cells / transfer.cell_size, 1);
    for (const Box& box : geometry::cut(transfer.extents, transfer.from, transfer.to, fit)) {
      used = end_after(used, box.volume(), transfer.cell_size);
      if (groups.empty() || used > most_cells) {
        groups.emplace_back();
        used = box.volume() * transfer.cell_size;
      }
      groups.back().push_back(transfer.part(box));
    }
  }
  return groups;
}

std::vector<geometry::View> packed_views(const std::vector<Transfer>& parts) {
  std::vector<geometry::View> views;
  std::int64_t used = 0;
  for (const Transfer& part : parts) {
    const std::int64_t start = divide_up(used, part.cell_size);
    views.push_back(geometry::dense_view(part.extents, order_of(part.from), start));
    used = end_after(used, part.cells(), part.cell_size);
  }
  return views;
}

std::int64_t chunk_bytes_for(const Machine& machine, std::int64_t most_peers,
                             std::int64_t most_bytes) {
  if (machine.asked_chunk_bytes > 0) return machine.asked_chunk_bytes;
  const std::int64_t preferred = machine.transport.chunk_bytes;
  if (machine.drive() == Drive::polled || most_peers == 0) return preferred;
  return geometry::chunk_for(preferred, most_peers, most_bytes);
}

void cut_messages(Schedule& schedule, const Machine& machine, std::int64_t chunk_bytes) {
  const Drive drive = machine.drive();
  for_each_slice(schedule, [&](const Step& step, Slice& slice) {
    slice.sends = messages_of(step, slice, &Peer::sends, drive, chunk_bytes);
    slice.receives = messages_of(step, slice, &Peer::receives, drive, chunk_bytes);
    for (const std::vector<Message>* way : {&slice.sends, &slice.receives}) {
      if (!way->empty()) slice.rounds = std::max(slice.rounds, way->back().round + 1);
    }
    slice.packs_own =
        !step.stores_results() && drive != Drive::polled && is_small_and_remote(step, slice);
  });
}

Rings rings_for(const std::vector<const Schedule*>& schedules, std::int64_t chunk_bytes,
                int fields) {
  const auto [send_slots, send_bytes] = ring_for(schedules, &Slice::sends, chunk_bytes, fields);
  const auto [receive_slots, receive_bytes] =
      ring_for(schedules, &Slice::receives, chunk_bytes, fields);
  return {send_slots, receive_slots, std::max(send_bytes, receive_bytes)};
}

}  // namespace gridloom::schedule
