#include "group/group.hpp"

#include <array>

#include "group/caller.hpp"
#include "group/collective_wait.hpp"
#include "group/communicators.hpp"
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

}  // namespace

bool mpi_is_running() noexcept {
  if (is_forked_child()) return false;
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

void check_mpi(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail(ErrorKind::system, "{} failed: {}", call, text.data());
}

std::shared_ptr<Group> Group::duplicate(MPI_Comm comm, double timeout) {
  refuse_forked_child();
  if (!mpi_is_running()) {
    fail(ErrorKind::invalid_state, "Context: it must be made between MPI_Init and MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) refuse("Context: comm is MPI_COMM_NULL");
  int rank = 0;
  int inter = 0;
  check_mpi(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank");
  check_mpi(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) refuse("Context on rank {}: comm is an intercommunicator", rank);

  note_mpi_thread();
  return std::shared_ptr<Group>(new Group(copy_of(comm, rank, timeout), timeout, rank));
}

MPI_Comm Group::copy_of(MPI_Comm comm, int rank, double timeout) {
  auto pending = std::make_unique<Pending>();
  check_mpi(MPI_Comm_idup(comm, &pending->comm, pending->requests.data()), "MPI_Comm_idup");
  wait(pending, rank, timeout, nullptr);
  return pending->comm;
}

Group::Group(MPI_Comm owned, double timeout, int context_rank)
    : comm_(owned), timeout_(timeout), context_rank_(context_rank) {
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  MPI_Comm second = copy_of(comm_, context_rank_, timeout_);
  exit_notices_ = std::make_shared<ExitNotices>(second, context_rank_);
  adopt(comm_, second, exit_notices_);
}

Group::~Group() { leave_group(*exit_notices_); }

std::shared_ptr<Group> Group::same_host() {
  barrier();  // Splitting cannot time out, so first make sure that everyone is here.
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  return std::shared_ptr<Group>(new Group(part, timeout_, context_rank_));
}

std::shared_ptr<Group> Group::split(int color) {
  barrier();
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(comm_, color, rank_, &part), "MPI_Comm_split");
  return std::shared_ptr<Group>(new Group(part, timeout_, context_rank_));
}

std::unique_ptr<Group::Pending> Group::begin(std::size_t bytes) const {
  if (!mpi_is_running()) fail(ErrorKind::invalid_state, "MPI has been finalised");
  note_mpi_thread();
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

void Group::wait(std::unique_ptr<Pending>& pending, int rank, double timeout,
                 ExitNotices* exit_notices) {
  CollectiveWait collective(rank, timeout, exit_notices);
  const auto is_over = [&] {
    int done = 0;
    check_mpi(MPI_Testall(static_cast<int>(pending->requests.size()), pending->requests.data(),
                          &done, MPI_STATUSES_IGNORE),
              "MPI_Testall");
    if (done == 0) collective.keep_waiting();
    return done != 0;
  };

  try {
    if (!wait_until(is_over, timeout)) collective.time_out();
  } catch (...) {
    static auto* const abandoned = new std::vector<std::unique_ptr<Pending>>;
    abandoned->push_back(std::move(pending));
    if (exit_notices != nullptr && exit_notices->is_sound())
      exit_notices->give_up(Departure::interrupted);
    throw;
  }
}

void Group::complete(std::unique_ptr<Pending>& pending) {
  wait(pending, context_rank_, timeout_, exit_notices_.get());
  exit_notices_->count_collective();
}

void Group::hold_until_freed(const std::shared_ptr<const void>& memory) const noexcept {
  group::hold_until_freed(comm_, memory);
}

void Group::barrier() { max(0); }

void Group::reduce(std::span<std::int64_t> values, Reduction reduction) {
  if (values.empty()) return;
  const std::array operations{MPI_MIN, MPI_MAX, MPI_SUM};
  auto pending = begin(values.size_bytes());
  std::memcpy(pending->bytes.data(), values.data(), values.size_bytes());
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, pending->bytes.data(), static_cast<int>(values.size()),
                           MPI_INT64_T, operations[static_cast<int>(reduction)], comm_,
                           pending->requests.data()),
            "MPI_Iallreduce");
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
  check_mpi(MPI_Ibcast(pending->bytes.data(), static_cast<int>(text.size()), MPI_BYTE, root, comm_,
                       pending->requests.data()),
            "MPI_Ibcast");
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
  check_mpi(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, pending->bytes.data(),
                           static_cast<int>(bytes), MPI_BYTE, comm_, pending->requests.data()),
            "MPI_Iallgather");
  complete(pending);
  std::memcpy(everyone, pending->bytes.data(), bytes * size_);
}

void Group::swap_bytes(const std::vector<int>& peers, void* values, std::size_t bytes) {
  if (peers.empty()) return exit_notices_->count_collective();
  const std::size_t total = bytes * peers.size();
  const int count = static_cast<int>(bytes);
  auto pending = begin(2 * total);
  std::byte* const outgoing = pending->bytes.data();
  std::byte* const incoming = outgoing + total;
  std::memcpy(outgoing, values, total);
  pending->requests.resize(2 * peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    check_mpi(MPI_Irecv(incoming + i * bytes, count, MPI_BYTE, peers[i], setup_tag, comm_,
                        &pending->requests[2 * i]),
              "MPI_Irecv");
    check_mpi(MPI_Isend(outgoing + i * bytes, count, MPI_BYTE, peers[i], setup_tag, comm_,
                        &pending->requests[2 * i + 1]),
              "MPI_Isend");
  }
  complete(pending);
  std::memcpy(values, incoming, total);
}

}  // namespace gridloom::group
