#include "exchange/health.hpp"

#include "copy/gpu/tasks.hpp"
#include "group/agreement.hpp"
#include "support/fail.hpp"

namespace gridloom::exchange {

using copy::Verdict;

Health::Health(Site& site, const std::string& subject, const Health* kin)
    : notices_(site.notices),
      holdups_(site.holdups),
      plan_(site.next_plan++),
      subject_(fmt::format("{} on rank {}", subject, site.world.rank())),
      has_timeout_(*site.options.timeout > 0),
      block_(site.host_heap.allocate(sizeof(Standing), subject)),
      own_(*reinterpret_cast<Standing*>(block_->data())),
      reported_(kin != nullptr ? kin->reported_ : std::make_shared<bool>()) {
  if (!site.on_device()) return;
  group::all_or_none(site.world, subject, [&] {
    const copy::gpu::Tally blank{};
    tally_ = kin != nullptr ? kin->tally_ : copy::gpu::upload(&blank, sizeof blank);
  });
}

void Health::check_notices(std::span<const int> ranks) const {
  notices_.poll();
  for (const int rank : ranks) {
    const auto* notice = notices_.from(rank, plan_);
    if (notice != nullptr && notice->call <= call_) throw Failure{Verdict::from(notice->verdict)};
  }
}

void Health::keep_waiting(int peer, double idle_seconds) {
  // The program's own messages may be what the peer is waiting for.
  if (idle_seconds > 100e-6) notices_.poll();
  if (!has_timeout_ && reminder_.is_due(idle_seconds)) {
    group::remind(subject_, idle_seconds, fmt::format("rank {}", peer));
  }
  if (idle_seconds < group::seconds_before_suspicion) return;
  if (const auto rank = holdups_.departed(*this, peer)) throw Failure{{Verdict::left, *rank}};
}

Error explain(Verdict verdict, int rank, double timeout) {
  const auto blame = [&](ErrorKind kind, const std::string& deed) {
    const std::string excuse =
        verdict.behind >= 0 ? fmt::format("; it was held up by rank {}", verdict.behind) : "";
    return Error(kind, fmt::format("rank {} {}{}", verdict.culprit, deed, excuse));
  };
  switch (verdict.cause) {
    case Verdict::refused:
      return blame(ErrorKind::peer_failed, "refused the call; its own error says why");
    case Verdict::abandoned:
      return blame(ErrorKind::peer_failed, "destroyed the plan without completing the call");
    case Verdict::left:
      return blame(ErrorKind::peer_failed, group::has_left);
    case Verdict::field_count:
      return blame(ErrorKind::mismatch,
                   "and a peer made different calls: they passed different numbers of fields, or "
                   "ran an FFT in different directions");
    case Verdict::unanswered:
      return {ErrorKind::timeout,
              fmt::format("a peer did not make the same call within twice the timeout "
                          "(GRIDLOOM_TIMEOUT is {} s here), so rank {} aborted the transport",
                          timeout, verdict.culprit)};
    case Verdict::transport_failed:
      return {
          ErrorKind::peer_failed,
          fmt::format("the transport failed, or was aborted, on rank {}; NCCL_DEBUG=WARN says more",
                      verdict.culprit)};
    case Verdict::absent:
      if (verdict.culprit == rank) {
        return blame(ErrorKind::peer_failed, "came to the call after a peer had timed out on it");
      }
      return blame(ErrorKind::timeout,
                   fmt::format("did not answer within the timeout (GRIDLOOM_TIMEOUT is {} s here)",
                               timeout));
    default:
      return blame(ErrorKind::peer_failed, "failed during the call; its own error says why");
  }
}

}  // namespace gridloom::exchange
