#include "transport/ucx/peer.hpp"

#include <cstring>

#include "group/progress.hpp"
#include "support/fail.hpp"
#include "transport/channel.hpp"

namespace gridloom::transport::ucx {
namespace {

/// Naming the type of the local buffer spares UCX a query of the GPU's driver.
ucp_request_param_t with_buffer_in(ucs_memory_type_t memory) {
  ucp_request_param_t params{};
  params.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE;
  params.memory_type = memory;
  return params;
}

}  // namespace

Peer::Peer(Fabric& fabric, int rank, const std::string& address, const std::string& card)
    : fabric_(fabric), rank_(rank), endpoint_(fabric.worker.endpoint(address)) {
  check_connection();
  std::memcpy(&target_, card.data(), sizeof target_);
  if (target_.bytes == 0) return;
  ucp_rkey_h key = nullptr;
  check(locked(api().ep_rkey_unpack, endpoint_.handle, card.data() + sizeof target_, &key),
        "ucp_ep_rkey_unpack");
  key_ = fabric.keys.share({key, [](ucp_rkey_h unused) { locked(api().rkey_destroy, unused); }});
}

Request Peer::put(std::int64_t to, const std::byte* from, std::int64_t bytes) const {
  const ucp_request_param_t params = with_buffer_in(fabric_.memory);
  // The flush covers the put, whose own request is therefore dropped.
  static_cast<void>(started(locked(api().put_nbx, endpoint_.handle, from, bytes, target_.base + to,
                                   native_key(), &params)));
  return flush();
}

Request Peer::get(std::int64_t from, std::span<std::byte> to) const {
  const ucp_request_param_t params = with_buffer_in(UCS_MEMORY_TYPE_HOST);
  return started(locked(api().get_nbx, endpoint_.handle, to.data(), to.size(), target_.base + from,
                        native_key(), &params));
}

Request Peer::send(Note& note, std::span<const std::byte> payload) const {
  note.sender = fabric_.world.rank();
  note.port = target_.port;
  ucp_request_param_t params = with_buffer_in(UCS_MEMORY_TYPE_HOST);
  params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = UCP_AM_SEND_FLAG_EAGER;
  return started(locked(api().am_send_nbx, endpoint_.handle, NoteQueue::message_id, &note,
                        sizeof note, payload.data(), payload.size(), &params));
}

Request Peer::flush() const {
  const ucp_request_param_t params{};
  return started(locked(api().ep_flush_nbx, endpoint_.handle, &params));
}

bool Peer::test(Request& request) const {
  if (!request) return true;
  const ucs_status_t status = locked(api().request_check_status, request.get());
  if (status == UCS_INPROGRESS) {
    check_connection();
    return false;
  }
  request.reset();
  check_status(status);
  return true;
}

void Peer::await(Request request) const {
  const double timeout = fabric_.world.timeout();
  if (group::wait_until([&] { return test(request); }, timeout)) return;
  fail(ErrorKind::timeout,
       "rank {} did not answer within the timeout (GRIDLOOM_TIMEOUT is {} s here)", rank_, timeout);
}

void Peer::check_status(ucs_status_t status) const {
  if (status == UCS_OK) return;
  throw Unreachable(
      rank_, fmt::format("UCX cannot reach rank {}: {}", rank_, api().status_string(status)));
}

Request Peer::started(ucs_status_ptr_t outcome) const {
  if (UCS_PTR_IS_ERR(outcome)) check_status(UCS_PTR_STATUS(outcome));
  return Request(outcome);
}

}  // namespace gridloom::transport::ucx
