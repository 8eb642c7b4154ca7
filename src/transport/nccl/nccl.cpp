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
class NcclChannel final : public GroupedChannel {
 public:
  NcclChannel(Communicator& communicator, const GroupedChannelSpec& spec)
      : communicator_(communicator),
        staging_(spec.staging),
        listener_(communicator.on_abort(spec.on_abort)) {}

  void move(std::span<const Message> sends, std::span<const Message> receives,
            Stream stream) override {
    if (sends.empty() && receives.empty()) return;
    std::byte* const base = staging_->data();
    communicator_.use([&](abi::Comm* comm) {
      check(api().group_start(), "ncclGroupStart");
      // The group's end reports any error, and must be reached.
      for (const Message& out : sends) {
        api().send(base + out.from, out.bytes, abi::uint8, out.peer, comm, stream.handle());
      }
      for (const Message& in : receives) {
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
  std::shared_ptr<symmetric::HeapBlock> staging_;
  std::shared_ptr<void> listener_;
};

class NcclBackend final : public TransportBackend {
 public:
  explicit NcclBackend(const Setup& setup)
      : world_(setup.world), communicator_(Communicator::borrow(setup)) {}

  [[nodiscard]] Abilities abilities() const override { return nccl::abilities(Memory::device); }

  // NCCL connects two ranks at their first message, and blocks the thread for that. So the first
  // message goes now: one byte of the staging, which is all zeros.
  std::unique_ptr<GroupedChannel> open_grouped_channel(const GroupedChannelSpec& spec) override {
    std::unique_ptr<GroupedChannel> channel;
    group::all_or_none(world_, "connecting NCCL", [&] {
      group::complete_all();
      device::synchronize_device();
      channel = std::make_unique<NcclChannel>(*communicator_, spec);
    });
    group::all_or_none(world_, "connecting NCCL", [&] {
      std::vector<GroupedChannel::Message> greetings;
      for (const int peer : spec.peers) greetings.push_back({peer, 0, 1, 1});
      channel->move(greetings, greetings, {});
      const auto has_ended = [&] { return device::is_idle({}) || channel->has_failed(); };
      if (group::wait_until(has_ended, world_.timeout()) && !channel->has_failed()) return;
      channel->abort();
      fail(ErrorKind::peer_failed,
           "the first message to a peer was lost; NCCL_DEBUG=WARN says more");
    });
    return channel;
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
  if (setup.options.transport == Transport::automatic && mpi::suits(setup) &&
      mpi::takes_context_memory(setup)) {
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

std::unique_ptr<TransportBackend> start(const Setup& setup) {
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
  return std::make_unique<NcclBackend>(setup);
}

}  // namespace gridloom::transport::nccl
