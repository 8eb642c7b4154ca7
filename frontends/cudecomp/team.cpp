#include "team.hpp"

#include <optional>

#include <gridloom/front_end.hpp>

#include "../common/environment.hpp"
#include "arguments.hpp"

namespace gridloom::cudecomp {
namespace {

std::shared_ptr<Context> make_context(MPI_Comm comm, Memory memory,
                                      std::optional<Transport> transport) {
  ContextOptions options{.memory = memory, .transport = transport};
  if (is_on("CUDECOMP_ENABLE_PERFORMANCE_REPORT")) options.report = true;
  // Programs for cuDecomp let one rank lag for as long as it takes to write its output.
  if (!is_set("GRIDLOOM_TIMEOUT")) options.timeout = 0;
  return std::make_shared<Context>(comm, options);
}

}  // namespace

Team::Team(MPI_Comm comm) {
  if (!is_mpi_running()) refuse("MPI has not been initialised, or has been finalised");
  if (comm == MPI_COMM_NULL) refuse("mpi_comm is MPI_COMM_NULL");
  MPI_Comm_dup(comm, &comm_);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);

  MPI_Comm host = MPI_COMM_NULL;
  int neighbours = 0;
  MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Comm_free(&host);
  one_host_ = neighbours == size_;
}

Team::~Team() {
  if (is_mpi_running()) MPI_Comm_free(&comm_);
}

const Context& Team::home() {
  if (contexts_.empty()) {
    try {
      contexts_.emplace(Transport::mpi, make_context(comm_, Memory::device, Transport::mpi));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unsupported) throw;
      contexts_.emplace(Transport::mpi, make_context(comm_, Memory::host, Transport::mpi));
    }
  }
  return *contexts_.at(Transport::mpi);
}

Venue Team::venue(Protocol wanted) {
  const ContextOptions& settings = home().options();
  const int run = *settings.ranks_per_node;
  const bool has_network = !one_host_ || (run > 0 && run < size_);
  if (is_set("GRIDLOOM_SYNC")) wanted.sync = *settings.sync;
  if (is_set("GRIDLOOM_TRANSPORT")) {
    wanted.transport = Transport::automatic;
  } else if (!has_network || settings.memory == Memory::host) {
    wanted.transport = Transport::mpi;
  }
  if (!contexts_.contains(wanted.transport)) {
    contexts_.emplace(wanted.transport, open(wanted.transport));
  }
  return {contexts_.at(wanted.transport), wanted.sync};
}

/// `automatic` stands for whatever GRIDLOOM_TRANSPORT says.
std::shared_ptr<Context> Team::open(Transport transport) {
  if (transport == Transport::automatic) return make_context(comm_, home().memory(), std::nullopt);
  try {
    return make_context(comm_, home().memory(), transport);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    if (rank_ == 0) fmt::print(stderr, "gridloom: MPI takes a backend's place. {}\n", error.what());
    return contexts_.at(Transport::mpi);
  }
}

void Team::take_least(std::vector<std::int64_t>& values, const char* subject) {
  try {
    detail::take_least(home(), values);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timeout) throw;
    throw Error(error.kind(), fmt::format("{}. Here, {}", error.what(), subject));
  }
}

bool Team::all(bool holds, const char* subject) {
  std::vector<std::int64_t> vote{holds ? 1 : 0};
  take_least(vote, subject);
  return vote[0] == 1;
}

int Team::first_difference(const std::vector<std::int64_t>& values) {
  std::vector<std::int64_t> bounds;
  for (const std::int64_t value : values) bounds.insert(bounds.end(), {value, ~value});
  take_least(bounds, "a rank did not make the same call");
  for (int i = 0; i < std::ssize(values); ++i) {
    if (bounds[2 * i] != ~bounds[2 * i + 1]) return i;
  }
  return -1;
}

void Team::all_or_none(const std::function<void()>& check) {
  std::optional<Error> refusal;
  try {
    check();
  } catch (const Error& error) {
    refusal = error;
  }
  detail::agree(home(), "the arguments", refusal, "");
}

void Team::close() {
  if (!is_mpi_running()) return;
  for (const auto& [transport, context] : contexts_) context->close();
  for (const auto& [transport, context] : contexts_) context->synchronize();
}

}  // namespace gridloom::cudecomp
