#include "executor/failure/state.hpp"

#include "group/agreement.hpp"
#include "kernels/gpu/tasks.hpp"
#include "support/fail.hpp"

namespace gridloom::executor {

using kernels::FailureCode;

FailureState::FailureState(Resources& resources, const std::string& subject)
    : notices_(resources.notices),
      wait_graph_(resources.wait_graph),
      plan_(resources.next_plan++),
      subject_(fmt::format("{} on rank {}", subject, resources.world.rank())),
      has_timeout_(*resources.options.timeout > 0),
      block_(resources.host_heap.allocate(sizeof(SharedStatus), subject)),
      own_(*reinterpret_cast<SharedStatus*>(block_->data())) {
  if (!resources.on_device()) return;
  group::all_or_none(resources.world, subject, [&] {
    const kernels::gpu::DeviceState blank{};
    device_state_ = kernels::gpu::upload(&blank, sizeof blank);
  });
}

void FailureState::check_notices(std::span<const int> ranks) const {
  notices_.poll();
  for (const int rank : ranks) {
    const auto* notice = notices_.from(rank, plan_);
    if (notice != nullptr && notice->call <= call_) throw Failure{FailureCode::from(notice->code)};
  }
}

void FailureState::keep_waiting(int peer, double idle_seconds) {
  // The program's own messages may be what the peer is waiting for.
  if (idle_seconds > 100e-6) notices_.poll();
  if (!has_timeout_ && reminder_.is_due(idle_seconds)) {
    group::remind(subject_, idle_seconds, fmt::format("rank {}", peer));
  }
  if (idle_seconds < group::seconds_before_suspicion) return;
  if (const auto rank = wait_graph_.departed(*this, peer))
    throw Failure{{FailureCode::left, *rank}};
}

Error explain(FailureCode code, int rank, double timeout) {
  const auto blame = [&](ErrorKind kind, const std::string& deed) {
    const std::string excuse =
        code.behind >= 0 ? fmt::format("; it was held up by rank {}", code.behind) : "";
    return Error(kind, fmt::format("rank {} {}{}", code.culprit, deed, excuse));
  };
  switch (code.cause) {
    case FailureCode::refused:
      return blame(ErrorKind::peer_failed, "refused the call; its own error says why");
    case FailureCode::abandoned:
      return blame(ErrorKind::peer_failed, "destroyed the plan without completing the call");
    case FailureCode::left:
      return blame(ErrorKind::peer_failed, group::has_left);
    case FailureCode::field_count:
      return blame(ErrorKind::mismatch,
                   "and a peer made different calls: they passed different numbers of fields, or "
                   "ran an FFT in different directions");
    case FailureCode::unanswered:
      return {ErrorKind::timeout,
              fmt::format("a peer did not make the same call within twice the timeout "
                          "(GRIDLOOM_TIMEOUT is {} s here), so rank {} aborted the transport",
                          timeout, code.culprit)};
    case FailureCode::transport_failed:
      return {
          ErrorKind::peer_failed,
          fmt::format("the transport failed, or was aborted, on rank {}; NCCL_DEBUG=WARN says more",
                      code.culprit)};
    case FailureCode::absent:
      if (code.culprit == rank) {
        return blame(ErrorKind::peer_failed, "came to the call after a peer had timed out on it");
      }
      return blame(ErrorKind::timeout,
                   fmt::format("did not answer within the timeout (GRIDLOOM_TIMEOUT is {} s here)",
                               timeout));
    default:
      return blame(ErrorKind::peer_failed, "failed during the call; its own error says why");
  }
}

}  // namespace gridloom::executor
