#include "group/mpi_communicator.hpp"

#include <array>

#include "group/caller.hpp"
#include "group/group.hpp"
#include "group/pending_requests.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

struct MpiRequest final : Request {
  MPI_Request handle = MPI_REQUEST_NULL;

  bool test() override {
    int done = 0;
    check_mpi(MPI_Test(&handle, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }
};

/// Starts one of MPI's non-blocking calls, whose last argument is its request.
template <class Function, class... Args>
std::unique_ptr<Request> start_mpi(const char* name, Function* function, Args... args) {
  auto request = std::make_unique<MpiRequest>();
  check_mpi(function(args..., &request->handle), name);
  return request;
}

int length_of(std::span<const std::byte> bytes) { return static_cast<int>(bytes.size()); }

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm comm) : comm_(comm) {
    check_mpi(MPI_Comm_rank(comm_, &rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(comm_, &size_), "MPI_Comm_size");
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] MPI_Comm handle() const override { return comm_; }
  [[nodiscard]] bool is_open() const noexcept override { return mpi_is_running(); }

  std::unique_ptr<Request> send(int peer, Tag tag, std::span<const std::byte> bytes) override {
    return start_mpi("MPI_Isend", MPI_Isend, bytes.data(), length_of(bytes), MPI_BYTE, peer, tag,
                     comm_);
  }

  std::unique_ptr<Request> receive(int peer, Tag tag, std::span<std::byte> bytes) override {
    return start_mpi("MPI_Irecv", MPI_Irecv, bytes.data(), length_of(bytes), MPI_BYTE, peer, tag,
                     comm_);
  }

  void post(std::span<const int> ranks, Tag tag,
            std::span<const std::byte> bytes) noexcept override {
    const auto kept = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
    std::vector<MPI_Request> requests(ranks.size(), MPI_REQUEST_NULL);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      MPI_Isend(kept->data(), length_of(bytes), MPI_BYTE, ranks[i], tag, comm_, &requests[i]);
    }
    keep_pending(std::move(requests), kept);
  }

  std::optional<Envelope> probe(Tag tag) override {
    int found = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &found, &status), "MPI_Iprobe");
    if (found == 0) return std::nullopt;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return Envelope{status.MPI_SOURCE, static_cast<std::size_t>(bytes)};
  }

  std::unique_ptr<Request> barrier() override {
    return start_mpi("MPI_Ibarrier", MPI_Ibarrier, comm_);
  }

  std::unique_ptr<Request> reduce(std::span<std::byte> values, Reduction reduction) override {
    const std::array operations{MPI_MIN, MPI_MAX, MPI_SUM};
    return start_mpi("MPI_Iallreduce", MPI_Iallreduce, MPI_IN_PLACE, values.data(),
                     static_cast<int>(values.size() / sizeof(std::int64_t)), MPI_INT64_T,
                     operations[static_cast<int>(reduction)], comm_);
  }

  std::unique_ptr<Request> broadcast(std::span<std::byte> bytes, int root) override {
    return start_mpi("MPI_Ibcast", MPI_Ibcast, bytes.data(), length_of(bytes), MPI_BYTE, root,
                     comm_);
  }

  std::unique_ptr<Request> gather(std::span<std::byte> everyone) override {
    return start_mpi("MPI_Iallgather", MPI_Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL,
                     everyone.data(), static_cast<int>(everyone.size() / size_), MPI_BYTE, comm_);
  }

  std::shared_ptr<Communicator> duplicate(const Await& await) override {
    auto copy = std::make_unique<MPI_Comm>(MPI_COMM_NULL);
    const auto request = start_mpi("MPI_Comm_idup", MPI_Comm_idup, comm_, copy.get());
    try {
      await(*request);
    } catch (...) {
      keep_abandoned(std::move(copy));
      throw;
    }
    return own(*copy);
  }

  std::shared_ptr<Communicator> same_host(const Await& /*await*/) override {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
              "MPI_Comm_split_type");
    return own(part);
  }

  std::shared_ptr<Communicator> split(int color, const Await& /*await*/) override {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split(comm_, color, rank_, &part), "MPI_Comm_split");
    return own(part);
  }

  void free() override {
    MPI_Comm freed = comm_;
    MPI_Comm_free(&freed);
  }

 private:
  static std::shared_ptr<Communicator> own(MPI_Comm made) {
    MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN);
    return std::make_shared<MpiCommunicator>(made);
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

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

std::unique_ptr<Communicator> borrow(MPI_Comm comm) {
  if (!mpi_is_running()) {
    fail(ErrorKind::invalid_state, "Context: it must be made between MPI_Init and MPI_Finalize");
  }
  if (comm == MPI_COMM_NULL) refuse("Context: comm is MPI_COMM_NULL");
  auto borrowed = std::make_unique<MpiCommunicator>(comm);
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) refuse("Context on rank {}: comm is an intercommunicator", borrowed->rank());
  note_mpi_thread();
  return borrowed;
}

}  // namespace gridloom::group
