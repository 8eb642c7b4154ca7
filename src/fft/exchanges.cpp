#include "fft/exchanges.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace gridloom::fft {

Executor& Exchanges::add(exchange::Request request) {
  request.name = name_;
  if (!all_.empty()) request.kin = &all_.front()->plan();
  const std::shared_ptr<Executor>& executor = all_.emplace_back(make_(request));
  kin_->push_back(executor);
  executor->set_kin(kin_);
  return *executor;
}

std::vector<int> Exchanges::peers() const {
  std::set<int> ranks;
  for (const auto& executor : all_) {
    const exchange::Wiring& wiring = executor->plan().wiring;
    for (const auto* route : {&wiring.direct, &wiring.network}) {
      for (const exchange::Peer& peer : *route) ranks.insert(peer.rank);
    }
  }
  return {ranks.begin(), ranks.end()};
}

void Exchanges::begin_field(Stream stream, exchange::Sequence sequence) {
  stream_ = stream;
  sequence_ = sequence;
  latest_ = nullptr;
  if (site_.on_device()) hear_from_gpu();
}

void Exchanges::compute(const Pass& pass, const std::byte* from, std::byte* to) {
  try {
    if (!error_) pass.run(from, to, stream_);
  } catch (...) {
    fail_here(copy::Verdict::broken);
  }
}

void Exchanges::start(Executor& executor, const std::byte* from, std::byte* to, bool beside) {
  const exchange::Blueprint& plan = executor.plan();
  const std::span in(from, plan.contract.in.elements());
  const std::span out(to, plan.contract.out.elements());
  try {
    if (plan.needs_host && latest_ != nullptr && latest_ != &executor) await_gpu();
    latest_ = &executor;
    executor.start({&in, 1}, {&out, 1}, stream_, beside, sequence_);
  } catch (...) {
    fail(executor.verdict(), current_error());
  }
}

void Exchanges::finish(Executor& executor) {
  try {
    executor.finish(stream_);
  } catch (...) {
    fail(executor.verdict(), current_error());
  }
}

// The host must not send on what an earlier exchange failed to deliver, and only a kernel knows.
void Exchanges::await_gpu() {
  if (!site_.on_device() || error_ || device::capture_id(stream_) != 0) return;
  group::wait_until([&] {
    site_.holdups.spread();
    return device::is_idle(stream_);
  });
  hear_from_gpu();
}

void Exchanges::hear_from_gpu() {
  for (const auto& executor : all_) {
    try {
      if (!error_) executor->raise_if_failed();
    } catch (const Error& error) {
      fail(executor->verdict(), error);
    }
  }
}

void Exchanges::fail_here(copy::Verdict::Cause cause) {
  fail({cause, site_.world.rank()}, attributed(current_error(), name_, site_.world.rank()));
}

void Exchanges::fail(copy::Verdict verdict, const Error& error) {
  if (error_) return;
  error_ = error;
  if (verdict.cause == copy::Verdict::none) verdict = {copy::Verdict::broken, site_.world.rank()};
  for (const auto& executor : all_) executor->give_up(verdict);
}

void Exchanges::raise_if_failed() {
  if (!error_) return;
  if (!std::exchange(reported_, true)) throw Error(*error_);
  gridloom::fail(error_->kind(), "the plan failed for good earlier: {}", error_->what());
}

void Exchanges::retire(bool unwinding) noexcept {
  for (const auto& executor : all_) executor->retire(unwinding);
}

void Exchanges::describe(FftInfo& info) const {
  for (const auto& executor : all_) {
    const PlanInfo& plan = executor->plan().info;
    info.staging_bytes += plan.staging_bytes;
    info.direct_peers = std::max(info.direct_peers, plan.direct_peers);
    info.network_peers = std::max(info.network_peers, plan.network_peers);
  }
}

}  // namespace gridloom::fft
