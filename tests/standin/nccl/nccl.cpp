// NCCL's calls, and a switch for tests.
#include <cstring>
#include <utility>

#include "standin/nccl/communicator.hpp"
#include "transport/nccl/abi.hpp"

using namespace gridloom::standin;
using namespace gridloom::standin::nccl;
using namespace gridloom::transport::nccl::abi;

namespace {

constexpr Result remote_error = 6;

struct OpenGroup {
  int depth = 0;
  Communicator* communicator = nullptr;
  void* stream = nullptr;
  std::vector<Operation> operations;
};

thread_local OpenGroup open_group;
std::vector<Communicator*> communicators;

Communicator& enter(const char* call, Comm* comm) {
  auto& communicator = *reinterpret_cast<Communicator*>(comm);
  communicator.require_alive(call);
  return communicator;
}

Result add(const char* call, const Operation& operation, int type, Comm* comm, void* stream) {
  if (open_group.depth == 0) die("{} is outside a group, where it may block", call);
  if (type != uint8) die("{}: it moves only bytes", call);
  open_group.communicator = &enter(call, comm);
  open_group.stream = stream;
  open_group.operations.push_back(operation);
  return success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NCCL's names.
extern "C" {

Result ncclGetVersion(int* version) {
  *version = 22800;
  return success;
}

const char* ncclGetErrorString(Result code) {
  return code == remote_error ? "a remote process exited, or there was a network error" : "unknown";
}

Result ncclGetUniqueId(UniqueId* id) {
  const Ticket ticket = Communicator::issue_ticket();
  std::memcpy(id->bytes, &ticket, sizeof ticket);
  return success;
}

Result ncclCommInitRank(Comm** comm, int ranks, UniqueId id, int rank) {
  Ticket ticket{};
  std::memcpy(&ticket, id.bytes, sizeof ticket);
  *comm =
      reinterpret_cast<Comm*>(communicators.emplace_back(new Communicator(ticket, rank, ranks)));
  return success;
}

Result ncclCommGetAsyncError(Comm* comm, Result* error) {
  *error = enter(__func__, comm).is_cut() ? remote_error : success;
  return success;
}

Result ncclCommAbort(Comm* comm) {
  enter(__func__, comm).abort();
  return success;
}

Result ncclGroupStart() {
  ++open_group.depth;
  return success;
}

Result ncclSend(const void* from, std::size_t count, int type, int peer, Comm* comm, void* stream) {
  auto* const data = static_cast<std::byte*>(const_cast<void*>(from));
  return add(__func__, {true, peer, data, count}, type, comm, stream);
}

Result ncclRecv(void* to, std::size_t count, int type, int peer, Comm* comm, void* stream) {
  return add(__func__, {false, peer, static_cast<std::byte*>(to), count}, type, comm, stream);
}

Result ncclGroupEnd() {
  if (--open_group.depth > 0) return success;
  const OpenGroup group = std::exchange(open_group, {});
  if (group.communicator != nullptr) group.communicator->launch(group.operations, group.stream);
  return success;
}

/// Breaks the links of the communicators that this rank has now.
void gridloom_standin_nccl_cut_links() {
  for (Communicator* communicator : communicators) communicator->cut_link();
}
}
// NOLINTEND(readability-identifier-naming)
