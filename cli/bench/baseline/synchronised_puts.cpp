#include "bench/baseline/synchronised_puts.hpp"

#include <algorithm>
#include <memory>

#include <gridloom/window.hpp>

#include "api/access.hpp"
#include "api/runtime.hpp"
#include "bench/baseline/packing.hpp"
#include "geometry/boxes.hpp"
#include "geometry/overlaps.hpp"
#include "world.hpp"

namespace gridloom::cli::baseline {
namespace {

/// What `sender` owns of the receiver's grown box, in each periodic image of the array.
std::vector<geometry::Overlap> pieces_between(const Exchange& exchange, int sender, int receiver) {
  const Box owned = exchange.from.box(sender);
  Box wanted = exchange.to.box(receiver);
  if (owned.empty() || wanted.empty()) return {};
  const Extents& size = exchange.to.extents();
  Box images = wanted;
  for (int a = 0; a < size.size(); ++a) {
    wanted.lo[a] -= exchange.width;
    wanted.hi[a] += exchange.width;
    images.lo[a] = -((exchange.width + size[a] - 1) / size[a]);
    images.hi[a] = 1 - images.lo[a];
  }

  std::vector<geometry::Overlap> pieces;
  for_each_cell(images, [&](const Extents& image) {
    const auto shifted = [&](Box box, int sign) {
      for (int a = 0; a < size.size(); ++a) {
        box.lo[a] += sign * image[a] * size[a];
        box.hi[a] += sign * image[a] * size[a];
      }
      return box;
    };
    const Box to = geometry::intersection(shifted(owned, 1), wanted);
    const bool is_in_place = exchange.width > 0 && sender == receiver && to == owned;
    if (!to.empty() && !is_in_place) pieces.push_back({shifted(to, -1), to});
  });
  return pieces;
}

/// All that one exchange sends to one peer. It counts bytes.
struct Message {
  int peer;
  std::int64_t from;
  std::int64_t to;
  std::int64_t bytes;
};

/// One exchange, planned. The lists of copies have an entry for each field.
struct Itinerary {
  /// Collective.
  Itinerary(const Backend& backend, const Exchange& planned, int element_bytes);

  Exchange exchange;
  BlockCopy local;
  std::vector<BlockCopy> packs;
  std::vector<BlockCopy> unpacks;
  std::vector<Message> messages;
  std::int64_t sent_bytes = 0;
  std::int64_t received_bytes = 0;
};

Itinerary::Itinerary(const Backend& backend, const Exchange& planned, int element_bytes)
    : exchange(planned) {
  const int me = world::rank();
  const int ranks = world::size();
  const Layout& from = exchange.from;
  const Layout& to = exchange.to;
  // Messages keep the sender's memory order, so only the unpack permutes.
  const auto append = [&](std::int64_t& bytes, const Box& box) {
    const geometry::View view =
        geometry::dense_view(box.extents(), from.order(), bytes / element_bytes);
    bytes += box.volume() * element_bytes;
    return view;
  };

  std::vector<kernels::Shape> own;
  for (const auto& [source, target] : pieces_between(exchange, me, me)) {
    own.push_back({source.extents(), view_of(from, source), view_of(to, target), element_bytes});
  }
  local = block_copy(backend, own);

  std::vector<std::vector<kernels::Shape>> packed(exchange.in.size());
  std::vector<std::vector<kernels::Shape>> unpacked(exchange.in.size());
  std::vector<std::int64_t> places(ranks);
  for (int distance = 1; distance < ranks; ++distance) {
    const int peer = (me + distance) % ranks;
    const std::int64_t start = sent_bytes;
    places[peer] = received_bytes;
    for (std::size_t f = 0; f < packed.size(); ++f) {
      for (const auto& [box, target] : pieces_between(exchange, me, peer)) {
        packed[f].push_back(
            {box.extents(), view_of(from, box), append(sent_bytes, box), element_bytes});
      }
      for (const auto& [source, box] : pieces_between(exchange, peer, me)) {
        unpacked[f].push_back(
            {box.extents(), append(received_bytes, box), view_of(to, box), element_bytes});
      }
    }
    if (sent_bytes > start) messages.push_back({peer, start, 0, sent_bytes - start});
  }
  for (const auto& blocks : packed) packs.push_back(block_copy(backend, blocks));
  for (const auto& blocks : unpacked) unpacks.push_back(block_copy(backend, blocks));

  // Each rank learns where its messages go in its peers' inboxes.
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, places.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
  for (Message& message : messages) message.to = places[message.peer];
}

/// The buffers that all exchanges share.
///
/// Exchanges take the two halves of the inbox in turn, which saves a second barrier: a rank has
/// unpacked one exchange before it enters the barrier of the next.
class PostOffice {
 public:
  /// Collective. `bytes` is the same on all ranks.
  PostOffice(const Backend& backend, std::int64_t bytes, bool needs_quiet)
      : stream_(backend.stream()),
        needs_quiet_(needs_quiet),
        outbox_(backend.context(), bytes),
        inbox_(backend.context(), 2 * bytes),
        window_(backend.context(), inbox_) {}

  void run(const Itinerary& plan) {
    const std::vector<Bytes>& in = plan.exchange.in;
    const std::vector<Bytes>& out = plan.exchange.out;
    half_ = outbox_.size() - half_;
    for (std::size_t f = 0; f < in.size(); ++f) plan.packs[f](in[f].data(), outbox_.data());
    for (const Message& message : plan.messages) {
      window_.put(message.peer, half_ + message.to,
                  std::span(outbox_).subspan(message.from, message.bytes), stream_);
    }
    for (std::size_t f = 0; f < in.size(); ++f) plan.local(in[f].data(), out[f].data());
    if (needs_quiet_) window_.barrier(stream_);
    device::synchronize(stream_);
    MPI_Barrier(MPI_COMM_WORLD);
    for (std::size_t f = 0; f < in.size(); ++f) {
      plan.unpacks[f](inbox_.data() + half_, out[f].data());
    }
  }

 private:
  Stream stream_;
  /// A put over the network may still be on its way when its stream is idle.
  bool needs_quiet_;
  Array<std::byte> outbox_;
  Array<std::byte> inbox_;
  Window<std::byte> window_;
  std::int64_t half_ = 0;
};

}  // namespace

void add_synchronised_puts(Workload& work, Backend& backend, const std::vector<Exchange>& exchanges,
                           int element_bytes) {
  if (!backend.on_device()) return;
  const executor::Resources& resources = detail::Access::runtime(backend.context())->resources();
  const bool has_network = !resources.maps_all_ranks();
  if (has_network && !resources.backend.abilities().one_sided) {
    work.notes.emplace_back("no host-synchronised baseline: this transport has no puts");
    return;
  }
  if (has_network) {
    work.notes.emplace_back(
        "the host-synchronised baseline completes its puts by a window barrier");
  }

  std::vector<Itinerary> plans;
  std::int64_t bytes = 0;
  for (const Exchange& one : exchanges) {
    const Itinerary& plan = plans.emplace_back(backend, one, element_bytes);
    bytes = std::max({bytes, plan.sent_bytes, plan.received_bytes});
  }
  const auto office = std::make_shared<PostOffice>(backend, world::max(bytes), has_network);
  Contender contender{"host-synchronised puts", Role::baseline};
  for (const Itinerary& plan : plans) {
    contender.steps.emplace_back([office, plan] { office->run(plan); });
  }
  work.contenders.push_back(contender);
}

}  // namespace gridloom::cli::baseline
