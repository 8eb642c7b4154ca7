// The direct route on a GPU. It only enqueues: the kernel performs the protocol.
#include <algorithm>
#include <utility>

#include "copy/gpu/tasks.hpp"
#include "exchange/direct.hpp"
#include "exchange/guards.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

namespace gpu = copy::gpu;
using copy::Port;

/// Beyond this, the few blocks that may wait are too few to copy at full speed.
constexpr std::int64_t most_bytes_in_one_launch = 8 * mib;

std::vector<gpu::Request> requests_for(const Wiring& wiring) {
  std::vector<gpu::Request> requests;
  const auto add = [&](const std::vector<Transfer>& transfers, int port) {
    for (const Transfer& transfer : transfers) {
      requests.push_back({wiring.shape(transfer, false), transfer.parked, port});
    }
  };
  for (int p = 0; p < std::ssize(wiring.direct); ++p) add(wiring.direct[p].sends, p);
  if (!wiring.packs_own) add(wiring.own, -1);
  return requests;
}

/// The same ports, at the addresses that kernels use.
std::vector<Port> for_kernels(const Site& site, std::vector<Port> ports) {
  const bool mailboxes_are_pinned = signals_through_host(site);
  for (Port& port : ports) {
    port.verdict = device::for_kernels(port.verdict);
    if (!mailboxes_are_pinned) continue;
    port.mine = device::for_kernels(port.mine);
    port.theirs = device::for_kernels(port.theirs);
  }
  return ports;
}

class DeviceDirect final : public Route {
 public:
  DeviceDirect(Site& site, const Wiring& wiring, Health& health, Ports ports)
      : host_ports_(std::move(ports)),
        ports_(for_kernels(site, host_ports_.all)),
        ports_on_device_(gpu::upload(ports_.data(), ports_.size() * sizeof(Port))),
        sent_bytes_(wiring.sent_bytes),
        is_coarse_grained_(device::properties(site.gpu).is_amd) {
    work_.ports = reinterpret_cast<const Port*>(ports_on_device_.get());
    work_.port_count = static_cast<int>(ports_.size());
    std::copy_n(ports_.begin(), std::min(work_.port_count, gpu::near_ports),
                work_.first_ports.begin());
    work_.tally = health.tally();
    work_.status = device::for_kernels(&health.status());
    work_.timeout_ns = site.timeout_ns();
    work_.barrier = wiring.sync == Sync::barrier;
    work_.watched = site.time_sliced && work_.port_count > 0;
    if (work_.watched) guard_.emplace(health.status(), host_ports_.all, *site.options.timeout);
    add_striding(site, wiring);
  }

  void add_striding(const Site& /*site*/, const Wiring& wiring) override {
    tables_.push_back(gpu::TaskTable({requests_for(wiring)}));
  }

  void begin(const Round& round) override {
    const gpu::TaskTable& table = tables_[round.striding];
    work_ = table.launch_for(0, work_);
    work_.fields = round.count;
    work_.signature = round.signature;
    work_.parked_fields = 0;
    for (int f = 0; f < round.count; ++f) {
      const Field& field = round.fields[f];
      work_.buffers[f] = {field.in, field.local_target()};
      work_.parked_fields |= field.in_place ? 1U << f : 0;
      work_.landings[f] = round.landing(f);
    }

    const auto launch = [&](std::uint32_t steps) {
      work_.steps = steps;
      gpu::launch(work_, table.blocks_for(work_), round.stream);
    };
    if (ports_.empty()) {
      if (work_.tiles > 0) launch(gpu::write);
    } else if (work_.watched) {
      launch(gpu::announce);
      for (const Port& port : ports_) {
        if (port.sends) device::wait_until_set(round.stream, &port.mine->landings[0]);
      }
      launch(gpu::await_ready);
      launch(gpu::write | gpu::signal_arrived);
      for (const Port& port : ports_) {
        if (port.receives) device::wait_until_set(round.stream, &port.mine->arrived);
      }
      launch(gpu::await_arrived);
    } else if (is_coarse_grained_) {  // Peers see the data only once its kernel has ended.
      launch(gpu::announce | gpu::await_ready);
      if (work_.tiles > 0) launch(gpu::write);
      launch(gpu::signal_arrived | gpu::await_arrived);
    } else if (sent_bytes_ * round.count <= most_bytes_in_one_launch) {
      launch(gpu::announce | gpu::await_ready | gpu::write | gpu::signal_arrived |
             gpu::await_arrived);
    } else {
      launch(gpu::announce | gpu::await_ready);
      launch(gpu::write | gpu::signal_arrived | gpu::await_arrived);
    }
  }

 private:
  Ports host_ports_;
  std::vector<Port> ports_;
  device::Buffer ports_on_device_;
  std::vector<gpu::TaskTable> tables_;  ///< By striding.
  gpu::Launch work_;
  std::int64_t sent_bytes_;
  bool is_coarse_grained_;
  std::optional<WaitGuard> guard_;
};

}  // namespace

std::unique_ptr<Route> make_device_direct(Site& site, const Wiring& wiring, Health& health,
                                          Ports ports) {
  return std::make_unique<DeviceDirect>(site, wiring, health, std::move(ports));
}

}  // namespace gridloom::exchange
