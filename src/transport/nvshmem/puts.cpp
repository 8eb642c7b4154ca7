#include "transport/nvshmem/puts.hpp"

#include <utility>

#include "device/flush.hpp"
#include "support/fail.hpp"
#include "transport/nvshmem/api.hpp"

namespace gridloom::transport::nvshmem {
namespace {

/// Calling a finalised NVSHMEM would end the process.
const Api& running() {
  if (!api().is_initialized()) fail(ErrorKind::invalid_state, "the program has finalised NVSHMEM");
  return api();
}

std::uint64_t* word_at(std::byte* address) { return reinterpret_cast<std::uint64_t*>(address); }

/// Between ranks that it maps, NVSHMEM runs a non-blocking put in a stream of its own, which only a
/// quiet joins again. That is slower than a plain copy, and it breaks a capture.
bool may_post(const std::byte* to, int rank, Stream stream) {
  return api().pointer(to, rank) == nullptr && device::capture_id(stream) == 0;
}

/// Where a barrier may overtake puts, each rank enters it only once it has counted those for it.
class Arrivals {
 public:
  explicit Arrivals(std::shared_ptr<std::byte> count) : count_(std::move(count)) {}

  [[nodiscard]] bool are_counted() const { return count_ != nullptr; }

  /// Its fence also covers the earlier puts to `rank`.
  void put(std::byte* to, const std::byte* from, std::int64_t bytes, int rank,
           Stream stream) const {
    api().put_signal(to, from, bytes, word_at(count_.get()), 1, NVSHMEM_SIGNAL_ADD, rank,
                     native(stream));
  }

  /// A barrier must follow, before any rank puts again.
  void await(std::size_t expected, Stream stream) const {
    if (expected == 0) return;
    api().wait_until(word_at(count_.get()), NVSHMEM_CMP_GE, expected, native(stream));
    device::fill_zero(count_.get(), sizeof(std::uint64_t), stream);
  }

 private:
  std::shared_ptr<std::byte> count_;
};

/// A barrier that also shows later kernels what has landed.
void flushing_barrier(const Network& network, Team& team, Stream stream) {
  team.barrier(stream);
  if (network.needs_flush && !network.promises.flushes) device::flush_network_writes(stream);
}

class NvshmemRmaChannel final : public RmaChannel {
 public:
  NvshmemRmaChannel(Network network, RmaChannelSpec spec, Arrivals arrivals)
      : network_(std::move(network)), spec_(std::move(spec)), arrivals_(std::move(arrivals)) {}

  void put(const Put& put, Stream stream) override { write(put, true, stream); }

  void post(const Put& put, Stream stream) override {
    write(put, !network_.promises.orders_posts || !may_post(spec_.data->data(), put.rank, stream),
          stream);
  }

  void quiet(Stream stream) override { running().quiet(native(stream)); }

  void barrier(Stream stream) override {
    const int ranks = running().pe_count();
    if (arrivals_.are_counted()) {  // Any rank may have put to any other.
      std::byte* const spare = network_.spare.get();
      for (int step = 1; step < ranks; ++step) {
        arrivals_.put(spare, spare, 1, (api().my_pe() + step) % ranks, stream);
      }
      arrivals_.await(ranks - 1, stream);
    }
    flushing_barrier(network_, *whole_team(), stream);
  }

  void acquire(Stream stream) override {
    if (!network_.needs_flush) return;
    if (!network_.promises.flushes) return device::flush_network_writes(stream);
    // Any word is at least 0, so this wait only flushes.
    running().wait_until(word_at(network_.spare.get()), NVSHMEM_CMP_GE, 0, native(stream));
  }

 private:
  void write(const Put& put, bool blocking, Stream stream) const {
    const Api& library = running();
    std::byte* const to = spec_.data->data() + put.to;
    if (put.signal < 0) {
      if (put.bytes == 0) return;
      (blocking ? library.put : library.post)(to, put.from, put.bytes, put.rank, native(stream));
      return;
    }
    std::uint64_t* const signal = word_at(spec_.signals->data() + put.signal);
    if (put.bytes == 0) {
      library.signal(signal, put.value, NVSHMEM_SIGNAL_SET, put.rank, native(stream));
    } else {
      (blocking ? library.put_signal : library.post_signal)(
          to, put.from, put.bytes, signal, put.value, NVSHMEM_SIGNAL_SET, put.rank, native(stream));
    }
  }

  Network network_;
  RmaChannelSpec spec_;
  Arrivals arrivals_;
};

/// The first barrier says that every slot is free, and the second that it is full.
class BarrierChannel final : public GroupedChannel {
 public:
  BarrierChannel(Network network, const GroupedChannelSpec& spec, std::shared_ptr<Team> team,
                 Arrivals arrivals)
      : network_(std::move(network)),
        staging_(spec.staging),
        team_(std::move(team)),
        arrivals_(std::move(arrivals)) {}

  void move(std::span<const Message> sends, std::span<const Message> receives,
            Stream stream) override {
    const Api& library = running();
    std::byte* const base = staging_->data();
    team_->barrier(stream);
    for (const Message& send : sends) {
      if (arrivals_.are_counted()) {
        arrivals_.put(base + send.to, base + send.from, send.bytes, send.peer, stream);
      } else {
        const auto put = may_post(base, send.peer, stream) ? library.post : library.put;
        put(base + send.to, base + send.from, send.bytes, send.peer, native(stream));
      }
    }
    if (arrivals_.are_counted()) arrivals_.await(receives.size(), stream);
    flushing_barrier(network_, *team_, stream);
  }

 private:
  Network network_;
  std::shared_ptr<symmetric::HeapBlock> staging_;
  std::shared_ptr<Team> team_;
  Arrivals arrivals_;
};

}  // namespace

std::unique_ptr<RmaChannel> make_rma_channel(const Network& network, const RmaChannelSpec& spec,
                                             std::shared_ptr<std::byte> count) {
  return std::make_unique<NvshmemRmaChannel>(network, spec, Arrivals(std::move(count)));
}

std::unique_ptr<GroupedChannel> make_grouped_channel(const Network& network,
                                                     const GroupedChannelSpec& spec,
                                                     std::shared_ptr<Team> team,
                                                     std::shared_ptr<std::byte> count) {
  return std::make_unique<BarrierChannel>(network, spec, std::move(team),
                                          Arrivals(std::move(count)));
}

}  // namespace gridloom::transport::nvshmem
