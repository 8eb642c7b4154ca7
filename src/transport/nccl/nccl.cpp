#include "transport/nccl/nccl.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "device/runtime.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "transport/mpi/mpi.hpp"
#include "transport/nccl/communicator.hpp"

namespace gridloom::transport::nccl {
namespace {

/// NCCL runs a communicator's groups in the order of their calls, whatever their streams. It
/// flushes what it receives by itself.
class NcclConvoy final : public Convoy {
 public:
  NcclConvoy(Communicator& communicator, const ConvoySpec& spec)
      : communicator_(communicator),
        staging_(spec.staging),
        listener_(communicator.on_abort(spec.on_abort)) {}

  void move(std::span<const Shipment> sends, std::span<const Shipment> receives,
            Stream stream) override {
    if (sends.empty() && receives.empty()) return;
    std::byte* const base = staging_->data();
    communicator_.use([&](abi::Comm* comm) {
      check(api().group_start(), "ncclGroupStart");
      // The group's end reports any error, and must be reached.
      for (const Shipment& out : sends) {
        api().send(base + out.from, out.bytes, abi::uint8, out.peer, comm, stream.handle());
      }
      for (const Shipment& in : receives) {
        api().receive(base + in.to, in.bytes, abi::uint8, in.peer, comm, stream.handle());
      }
      check(api().group_end(), "ncclGroupEnd");
    });
  }

  [[nodiscard]] bool can_abort() const override { return true; }
  [[nodiscard]] bool has_failed() const override { return communicator_.has_failed(); }
  void abort() override { communicator_.abort(); }

 private:
  Communicator& communicator_;
  std::shared_ptr<symmetric::Block> staging_;
  std::shared_ptr<void> listener_;
};

class NcclCarrier final : public Carrier {
 public:
  explicit NcclCarrier(const Setup& setup)
      : world_(setup.world), communicator_(Communicator::borrow(setup)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.needs_host = false, .chunk_bytes = chunk_bytes};
  }

  // NCCL connects two ranks at their first message, and blocks the thread for that. So the first
  // message goes now: one byte of the staging, which is all zeros.
  std::unique_ptr<Convoy> open_convoy(const ConvoySpec& spec) override {
    std::unique_ptr<Convoy> convoy;
    group::all_or_none(world_, "connecting NCCL", [&] {
      group::complete_all();
      device::synchronize_device();
      convoy = std::make_unique<NcclConvoy>(*communicator_, spec);
    });
    group::all_or_none(world_, "connecting NCCL", [&] {
      std::vector<Shipment> greetings;
      for (const int peer : spec.peers) greetings.push_back({peer, 0, 1, 1});
      convoy->move(greetings, greetings, {});
      const auto has_ended = [&] { return device::is_idle({}) || convoy->has_failed(); };
      if (group::wait_until(has_ended, world_.timeout()) && !convoy->has_failed()) return;
      convoy->abort();
      fail(ErrorKind::peer_failed,
           "the first message to a peer was lost; NCCL_DEBUG=WARN says more");
    });
    return convoy;
  }

 private:
  group::Group& world_;
  std::shared_ptr<Communicator> communicator_;
};

/// Tries the files that NCCL will.
bool has_network_plugin() {
  const char* chosen = std::getenv("NCCL_NET_PLUGIN");
  std::vector<std::string> files{fmt::format("{}.so", names.plugin)};
  if (chosen != nullptr) files = {chosen, fmt::format("{}-{}.so", names.plugin, chosen)};
  return std::ranges::any_of(
      files, [](const std::string& file) { return dlopen(file.c_str(), RTLD_LAZY) != nullptr; });
}

/// Collective. Without a plugin for libfabric, NCCL starts on Slingshot, but over TCP.
void check_slingshot(const Setup& setup) {
  if (setup.world.all(setup.one_host || !setup.adapters.slingshot || has_network_plugin())) return;
  const std::string problem = fmt::format(
      "the network is Slingshot, and without its libfabric plugin {} uses TCP there; put "
      "{}.so from aws-ofi-nccl on LD_LIBRARY_PATH",
      names.title, names.plugin);
  if (setup.options.transport == Transport::automatic && mpi::takes_context_memory(setup)) {
    fail(ErrorKind::unsupported, "{}", problem);
  }
  print_once(setup.world, problem);
}

}  // namespace

Availability availability() {
  try {
    int version = 0;
    check(api().version(&version), "ncclGetVersion");
    const std::string found = fmt::format("{} {}.{}.{} at {}", names.title, version / 10000,
                                          version / 100 % 100, version % 100, api().library.path());
    const bool has_gpu = device::why_unavailable().empty();
    return {true, has_gpu, has_gpu ? found : found + "; there is no GPU"};
  } catch (const Error& error) {
    return {true, false, error.what()};
  }
}

std::unique_ptr<Carrier> start(const Setup& setup) {
  group::all_or_none(setup.world, "transport = nccl", [&] {
    if (setup.gpu < 0) {
      fail(ErrorKind::unsupported,
           "it moves device memory only; make a device context, or use transport mpi");
    }
    if (setup.options.transport == Transport::automatic && setup.ranks_per_gpu > 1) {
      fail(ErrorKind::unsupported, "{} ranks share a GPU", setup.ranks_per_gpu);
    }
    api();
  });
  check_slingshot(setup);
  return std::make_unique<NcclCarrier>(setup);
}

}  // namespace gridloom::transport::nccl
