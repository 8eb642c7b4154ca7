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

/// A barrier that also shows later kernels what has landed.
void flushing_barrier(const Network& network, Team& team, Stream stream) {
  team.barrier(stream);
  if (network.needs_flush && !network.promises.flushes) device::flush_network_writes(stream);
}

class NvshmemRemote final : public Remote {
 public:
  NvshmemRemote(Network network, RemoteSpec spec)
      : network_(std::move(network)), spec_(std::move(spec)) {}

  void put(const Put& put, Stream stream) override { write(put, true, stream); }

  void post(const Put& put, Stream stream) override {
    write(put, !network_.promises.orders_posts || !may_post(spec_.data->data(), put.rank, stream),
          stream);
  }

  void quiet(Stream stream) override { running().quiet(native(stream)); }
  void barrier(Stream stream) override { flushing_barrier(network_, *whole_team(), stream); }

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
    const bool signals = put.signal >= 0;
    std::uint64_t* const signal =
        word_at(signals ? spec_.signals->data() + put.signal : network_.spare.get());
    if (put.bytes == 0) {
      if (signals) library.signal(signal, put.value, NVSHMEM_SIGNAL_SET, put.rank, native(stream));
    } else if (signals || !network_.promises.quiet_lands) {  // The signal brings a fence with it.
      (blocking ? library.put_signal : library.post_signal)(
          to, put.from, put.bytes, signal, put.value, NVSHMEM_SIGNAL_SET, put.rank, native(stream));
    } else {
      (blocking ? library.put : library.post)(to, put.from, put.bytes, put.rank, native(stream));
    }
  }

  Network network_;
  RemoteSpec spec_;
};

/// The first barrier says that every slot is free, and the second that it is full.
class BarrierConvoy final : public Convoy {
 public:
  BarrierConvoy(Network network, const ConvoySpec& spec, std::shared_ptr<Team> team,
                std::shared_ptr<std::byte> arrivals)
      : network_(std::move(network)),
        staging_(spec.staging),
        team_(std::move(team)),
        arrivals_(std::move(arrivals)) {}

  void move(std::span<const Shipment> sends, std::span<const Shipment> receives,
            Stream stream) override {
    running();
    team_->barrier(stream);
    if (arrivals_) {
      put_and_count(sends, receives.size(), stream);
    } else {
      put(sends, stream);
    }
    flushing_barrier(network_, *team_, stream);
  }

 private:
  void put(std::span<const Shipment> sends, Stream stream) const {
    std::byte* const base = staging_->data();
    for (const Shipment& send : sends) {
      const auto call = may_post(base, send.peer, stream) ? api().post : api().put;
      call(base + send.to, base + send.from, send.bytes, send.peer, native(stream));
    }
  }

  /// Where a barrier may overtake puts, each rank enters it only once its own have come.
  void put_and_count(std::span<const Shipment> sends, std::size_t expected, Stream stream) const {
    std::byte* const base = staging_->data();
    std::uint64_t* const count = word_at(arrivals_.get());
    for (const Shipment& send : sends) {
      api().put_signal(base + send.to, base + send.from, send.bytes, count, 1, NVSHMEM_SIGNAL_ADD,
                       send.peer, native(stream));
    }
    if (expected == 0) return;
    api().wait_until(count, NVSHMEM_CMP_GE, expected, native(stream));
    device::fill_zero(count, sizeof *count, stream);
  }

  Network network_;
  std::shared_ptr<symmetric::Block> staging_;
  std::shared_ptr<Team> team_;
  std::shared_ptr<std::byte> arrivals_;
};

}  // namespace

std::unique_ptr<Remote> make_remote(const Network& network, const RemoteSpec& spec) {
  return std::make_unique<NvshmemRemote>(network, spec);
}

std::unique_ptr<Convoy> make_convoy(const Network& network, const ConvoySpec& spec,
                                    std::shared_ptr<Team> team,
                                    std::shared_ptr<std::byte> arrivals) {
  return std::make_unique<BarrierConvoy>(network, spec, std::move(team), std::move(arrivals));
}

}  // namespace gridloom::transport::nvshmem
