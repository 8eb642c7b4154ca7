#include "group/group.hpp"

#include <utility>

#include "group/caller.hpp"
#include "group/collective_wait.hpp"
#include "group/communicators.hpp"
#include "group/mpi_communicator.hpp"
#include "group/pending_requests.hpp"
#include "group/progress.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

std::vector<std::string> cut_into(std::size_t count, const std::string& whole) {
  std::vector<std::string> parts(count);
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = whole.substr(i * (whole.size() / count), whole.size() / count);
  }
  return parts;
}

/// `exit_notices` may be null.
template <class Done>
void wait_for_ranks(const Done& done, int rank, double timeout, ExitNotices* exit_notices) {
  CollectiveWait collective(rank, timeout, exit_notices);
  const auto is_over = [&] {
    if (done()) return true;
    collective.keep_waiting();
    return false;
  };
  if (!wait_until(is_over, timeout)) collective.time_out();
}

/// For the making of a communicator, which has no exit notices yet.
Communicator::Await awaiting(int rank, double timeout) {
  return [=](Request& request) {
    wait_for_ranks([&] { return request.test(); }, rank, timeout, nullptr);
  };
}

}  // namespace

std::shared_ptr<Group> Group::duplicate(MPI_Comm comm, double timeout) {
  refuse_forked_child();
  const auto given = borrow(comm);
  return on(given->duplicate(awaiting(given->rank(), timeout)), timeout);
}

std::shared_ptr<Group> Group::on(std::shared_ptr<Communicator> comm, double timeout) {
  const int rank = comm->rank();
  return std::shared_ptr<Group>(new Group(std::move(comm), timeout, rank));
}

Group::Group(std::shared_ptr<Communicator> comm, double timeout, int context_rank)
    : comm_(std::move(comm)),
      timeout_(timeout),
      rank_(comm_->rank()),
      size_(comm_->size()),
      context_rank_(context_rank) {
  const auto second = comm_->duplicate(awaiting(context_rank_, timeout_));
  exit_notices_ = std::make_shared<ExitNotices>(second, context_rank_);
  adopt(comm_, second, exit_notices_);
}

Group::~Group() { leave_group(*comm_); }

std::shared_ptr<Group> Group::same_host() {
  barrier();  // MPI's splitting cannot time out, so first make sure that everyone is here.
  auto part = comm_->same_host(awaiting(context_rank_, timeout_));
  return std::shared_ptr<Group>(new Group(std::move(part), timeout_, context_rank_));
}

std::shared_ptr<Group> Group::split(int color) {
  barrier();
  auto part = comm_->split(color, awaiting(context_rank_, timeout_));
  return std::shared_ptr<Group>(new Group(std::move(part), timeout_, context_rank_));
}

std::unique_ptr<Group::Pending> Group::begin(std::size_t bytes) const {
  refuse_forked_child();
  if (!comm_->is_open()) fail(ErrorKind::invalid_state, "MPI has been finalised");
  if (uses_mpi()) note_mpi_thread();
  drop_deferred();
  if (is_broken()) {
    fail(ErrorKind::invalid_state,
         "on rank {}, an earlier collective call timed out or failed; make a new context",
         context_rank_);
  }
  auto pending = std::make_unique<Pending>();
  pending->bytes.resize(bytes);
  return pending;
}

void Group::complete(std::unique_ptr<Pending>& pending) {
  try {
    wait_for_ranks([&] { return are_complete(pending->requests); }, context_rank_, timeout_,
                   exit_notices_.get());
  } catch (...) {
    keep_abandoned(std::move(pending));
    if (exit_notices_->is_sound()) exit_notices_->give_up(Departure::interrupted);
    throw;
  }
  exit_notices_->count_collective();
}

void Group::hold_until_freed(const std::shared_ptr<const void>& memory) const noexcept {
  group::hold_until_freed(*comm_, memory);
}

void Group::barrier() { max(0); }

void Group::reduce(std::span<std::int64_t> values, Reduction reduction) {
  if (values.empty()) return;
  auto pending = begin(values.size_bytes());
  std::memcpy(pending->bytes.data(), values.data(), values.size_bytes());
  pending->requests.push_back(comm_->reduce(pending->bytes, reduction));
  complete(pending);
  std::memcpy(values.data(), pending->bytes.data(), values.size_bytes());
}

std::int64_t Group::max(std::int64_t value) {
  reduce({&value, 1}, Reduction::max);
  return value;
}

std::string Group::broadcast(std::string text, int root) {
  text.resize(max(rank_ == root ? static_cast<std::int64_t>(text.size()) : 0));
  if (text.empty()) return text;
  auto pending = begin(text.size());
  std::memcpy(pending->bytes.data(), text.data(), text.size());
  pending->requests.push_back(comm_->broadcast(pending->bytes, root));
  complete(pending);
  std::memcpy(text.data(), pending->bytes.data(), text.size());
  return text;
}

std::vector<std::string> Group::gather_padded(std::string mine) {
  mine.resize(max(std::ssize(mine)));
  std::string everyone(mine.size() * size_, '\0');
  gather_bytes(mine.data(), everyone.data(), mine.size());
  return cut_into(size_, everyone);
}

std::vector<std::string> Group::swap_padded(const std::vector<int>& peers, std::string mine) {
  mine.resize(max(std::ssize(mine)));
  std::string copies;
  for (std::size_t i = 0; i < peers.size(); ++i) copies += mine;
  swap_bytes(peers, copies.data(), mine.size());
  return cut_into(peers.size(), copies);
}

void Group::gather_bytes(const void* mine, void* everyone, std::size_t bytes) {
  auto pending = begin(bytes * size_);
  std::memcpy(pending->bytes.data() + bytes * rank_, mine, bytes);
  pending->requests.push_back(comm_->gather(pending->bytes));
  complete(pending);
  std::memcpy(everyone, pending->bytes.data(), bytes * size_);
}

void Group::swap_bytes(const std::vector<int>& peers, void* values, std::size_t bytes) {
  if (peers.empty()) return exit_notices_->count_collective();
  const std::size_t total = bytes * peers.size();
  auto pending = begin(2 * total);
  std::byte* const outgoing = pending->bytes.data();
  std::byte* const incoming = outgoing + total;
  std::memcpy(outgoing, values, total);
  for (std::size_t i = 0; i < peers.size(); ++i) {
    pending->requests.push_back(comm_->receive(peers[i], setup_tag, {incoming + i * bytes, bytes}));
    pending->requests.push_back(comm_->send(peers[i], setup_tag, {outgoing + i * bytes, bytes}));
  }
  complete(pending);
  std::memcpy(values, incoming, total);
}

}  // namespace gridloom::group
