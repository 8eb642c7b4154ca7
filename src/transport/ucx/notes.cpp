#include "transport/ucx/notes.hpp"

#include <cstring>
#include <map>

namespace gridloom::transport::ucx {
namespace {

/// Guarded by the worker's mutex.
struct Directory {
  std::map<std::uint64_t, NoteQueue*> open;
  std::uint64_t next_port = 0;
};

Directory& directory() {
  static auto* const only = new Directory;
  return *only;
}

}  // namespace

void NoteQueue::attach_to(ucp_worker_h worker) {
  ucp_am_handler_param_t handler{};
  handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                       UCP_AM_HANDLER_PARAM_FIELD_CB;
  handler.id = message_id;
  handler.flags = UCP_AM_FLAG_WHOLE_MSG;
  handler.cb = deliver;
  check(api().worker_set_am_recv_handler(worker, &handler), "ucp_worker_set_am_recv_handler");
}

bool NoteQueue::any_is_open() noexcept {
  const std::lock_guard lock(worker_mutex());
  return !directory().open.empty();
}

NoteQueue::NoteQueue(std::size_t room) {
  waiting_.reserve(room);
  collected_.reserve(room);
  const std::lock_guard lock(worker_mutex());
  port_ = directory().next_port++;
  directory().open[port_] = this;
}

NoteQueue::~NoteQueue() {
  const std::lock_guard lock(worker_mutex());
  directory().open.erase(port_);
}

std::vector<ReceivedNote>& NoteQueue::collect() {
  collected_.clear();
  const std::lock_guard lock(worker_mutex());
  collected_.swap(waiting_);
  return collected_;
}

ucs_status_t NoteQueue::deliver(void* /*state*/, const void* header, std::size_t /*header_bytes*/,
                                void* data, std::size_t bytes,
                                const ucp_am_recv_param_t* /*details*/) noexcept {
  Note note;
  std::memcpy(&note, header, sizeof note);
  const auto found = directory().open.find(note.port);
  if (found == directory().open.end()) return UCS_OK;
  const auto* payload = static_cast<const std::byte*>(data);
  found->second->waiting_.push_back({note, {payload, payload + bytes}});
  return UCS_OK;
}

}  // namespace gridloom::transport::ucx
