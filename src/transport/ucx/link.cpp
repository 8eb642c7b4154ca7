// The host messages of contexts without MPI, as UCX's active messages.
#include <list>

#include "support/fail.hpp"
#include "transport/ucx/peer.hpp"
#include "transport/ucx/ucx.hpp"

namespace gridloom::transport::ucx {
namespace {

/// It has a worker of its own, so that a job on one host can close it again.
class UcxLink final : public group::Link {
 public:
  UcxLink() {
    ucp_am_handler_param_t handler{};
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                         UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    handler.id = message_id;
    handler.flags = UCP_AM_FLAG_WHOLE_MSG;
    handler.cb = deliver;
    handler.arg = this;
    check(api().worker_set_am_recv_handler(worker_.handle(), &handler),
          "ucp_worker_set_am_recv_handler");
  }

  [[nodiscard]] const std::string& address() const override { return worker_.address(); }

  void send(const std::string& address, std::shared_ptr<const group::Frame> frame) override {
    const Endpoint& endpoint = worker_.endpoint(address);
    if (endpoint.status != UCS_OK) return;
    ucp_request_param_t params{};
    params.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE | UCP_OP_ATTR_FIELD_FLAGS;
    params.memory_type = UCS_MEMORY_TYPE_HOST;
    params.flags = UCP_AM_SEND_FLAG_EAGER;
    Sending& sending = sending_.emplace_back(Sending{std::move(frame), nullptr});
    ucs_status_ptr_t outcome = locked(api().am_send_nbx, endpoint.handle, message_id, nullptr, 0,
                                      sending.frame->data(), sending.frame->size(), &params);
    if (!UCS_PTR_IS_ERR(outcome)) sending.request.reset(outcome);
  }

  void progress(std::vector<group::Frame>& arrived) override {
    worker_.progress();
    sending_.remove_if([](const Sending& each) { return !is_under_way(each.request); });
    for (group::Frame& frame : arrived_) arrived.push_back(std::move(frame));
    arrived_.clear();
  }

 private:
  static constexpr unsigned message_id = NoteQueue::message_id + 1;

  struct Sending {
    std::shared_ptr<const group::Frame> frame;
    Request request;
  };

  static ucs_status_t deliver(void* link, const void* /*header*/, std::size_t /*header_bytes*/,
                              void* data, std::size_t bytes,
                              const ucp_am_recv_param_t* /*details*/) noexcept {
    static_cast<UcxLink*>(link)->arrived_.emplace_back(static_cast<const char*>(data), bytes);
    return UCS_OK;
  }

  Worker worker_;
  std::list<Sending> sending_;
  std::vector<group::Frame> arrived_;
};

}  // namespace

std::unique_ptr<group::Link> open_link() { return std::make_unique<UcxLink>(); }

}  // namespace gridloom::transport::ucx
