#include "transport/mpi/channel.hpp"

#include <chrono>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "group/group.hpp"
#include "group/pending_requests.hpp"

namespace gridloom::transport::mpi {
namespace {

using group::check_mpi;
using Clock = std::chrono::steady_clock;

/// How long a receive waits between looks for a message with another signature.
constexpr std::chrono::milliseconds between_looks(10);

class MpiChannel final : public Channel {
 public:
  MpiChannel(MPI_Comm comm, int first_tag, std::set<int>& taken_tags, const ChannelSpec& spec,
             device::Buffer staging, bool reaches_memory)
      : comm_(comm),
        first_tag_(first_tag),
        taken_tags_(taken_tags),
        send_slots_(spec.send_slots),
        slot_bytes_(spec.slot_bytes),
        memory_(std::make_shared<Buffers>(
            Buffers{std::move(staging), reaches_memory ? spec.stored : nullptr})),
        stored_bytes_(spec.stored_bytes),
        requests_(spec.send_slots + spec.receive_slots, MPI_REQUEST_NULL),
        in_callers_memory_(requests_.size()),
        receiving_(spec.receive_slots) {}
  MpiChannel(const MpiChannel&) = delete;
  MpiChannel& operator=(const MpiChannel&) = delete;

  ~MpiChannel() override {
    std::erase(requests_, MPI_REQUEST_NULL);
    if (!requests_.empty()) group::keep_pending(std::move(requests_), std::move(memory_));
  }

  [[nodiscard]] std::byte* send_buffer(int slot) const override {
    return memory_->staging.get() + slot * slot_bytes_;
  }
  [[nodiscard]] std::byte* receive_buffer(int slot) const override {
    return send_buffer(send_slots_ + slot);
  }
  [[nodiscard]] bool reaches_stored() const override { return memory_->stored != nullptr; }

  void send(int slot, const std::byte* from, const Message& message) override {
    in_callers_memory_[slot] = from != send_buffer(slot) && !is_stored(from);
    check_mpi(MPI_Isend(from, static_cast<int>(message.bytes), MPI_BYTE, message.peer, tag(message),
                        comm_, &requests_[slot]),
              "MPI_Isend");
  }

  void receive(int slot, std::byte* to, const Message& message) override {
    receiving_[slot] = {message, Clock::now() + between_looks};
    in_callers_memory_[send_slots_ + slot] = to != receive_buffer(slot);
    check_mpi(MPI_Irecv(to, static_cast<int>(message.bytes), MPI_BYTE, message.peer, tag(message),
                        comm_, &requests_[send_slots_ + slot]),
              "MPI_Irecv");
  }

  bool is_sent(int slot) override { return test(slot); }

  // A message with another signature is either a mismatch or part of the peer's next round. Only
  // in the first case has this receive not matched, and so can be cancelled.
  bool is_received(int slot) override {
    Receiving& in = receiving_[slot];
    MPI_Status status;
    if (test(send_slots_ + slot, &status)) {
      int is_cancelled = 0;
      check_mpi(MPI_Test_cancelled(&status, &is_cancelled), "MPI_Test_cancelled");
      if (is_cancelled != 0) throw Mismatch{in.message.peer};
      return true;
    }
    if (in.is_cancelling || Clock::now() < in.next_look) return false;
    in.next_look = Clock::now() + between_looks;
    if (has_other_signature(in.message)) {
      check_mpi(MPI_Cancel(&requests_[send_slots_ + slot]), "MPI_Cancel");
      in.is_cancelling = true;
    }
    return false;
  }

  // MPI can withdraw only a receive that has not matched. One that has, and a send from the
  // caller's memory, get a moment to end.
  void cancel() noexcept override {
    failed_ = true;
    if (!group::mpi_is_running()) return;
    for (std::size_t i = send_slots_; i < requests_.size(); ++i) {
      if (requests_[i] == MPI_REQUEST_NULL || receiving_[i - send_slots_].is_cancelling) continue;
      MPI_Cancel(&requests_[i]);
    }
    const auto deadline = Clock::now() + std::chrono::seconds(1);
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      int done = 0;
      while (MPI_Test(&requests_[i], &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0 &&
             (in_callers_memory_[i] || i >= static_cast<std::size_t>(send_slots_)) &&
             Clock::now() < deadline) {
        std::this_thread::yield();
      }
    }
  }

  // Receivers have waited for what had matched. The sends that are left never will, because no
  // other plan has these tags.
  void release() override {
    if (!failed_) taken_tags_.erase(first_tag_);
    for (int slot = 0; slot < send_slots_; ++slot) {
      if (!test(slot)) MPI_Request_free(&requests_[slot]);
    }
  }

 private:
  /// What must outlast any request.
  struct Buffers {
    device::Buffer staging;
    device::Buffer stored;
  };

  struct Receiving {
    Message message;
    Clock::time_point next_look;
    bool is_cancelling = false;  ///< Open MPI crashes if a receive is cancelled twice.
  };

  /// Whether the peer has sent this plan a message that no receive of this round can match.
  [[nodiscard]] bool has_other_signature(const Message& awaited) const {
    int found = 0;
    for (Message other{awaited.peer, 0, 1}; found == 0 && other.signature <= max_signature;
         ++other.signature) {
      if (other.signature == awaited.signature) continue;
      check_mpi(MPI_Iprobe(other.peer, tag(other), comm_, &found, MPI_STATUS_IGNORE), "MPI_Iprobe");
    }
    return found != 0;
  }

  [[nodiscard]] bool is_stored(const std::byte* at) const {
    const std::byte* const start = memory_->stored.get();
    return start != nullptr && !std::less{}(at, start) && std::less{}(at, start + stored_bytes_);
  }

  [[nodiscard]] int tag(const Message& message) const { return first_tag_ + message.signature - 1; }

  bool test(int index, MPI_Status* status = MPI_STATUS_IGNORE) {
    int done = 0;
    check_mpi(MPI_Test(&requests_[index], &done, status), "MPI_Test");
    return done != 0;
  }

  MPI_Comm comm_;
  int first_tag_;
  std::set<int>& taken_tags_;
  bool failed_ = false;
  int send_slots_;
  std::int64_t slot_bytes_;
  std::shared_ptr<Buffers> memory_;
  std::int64_t stored_bytes_;
  std::vector<MPI_Request> requests_;
  std::vector<bool> in_callers_memory_;
  std::vector<Receiving> receiving_;  ///< By slot.
};

}  // namespace

std::unique_ptr<Channel> make_channel(MPI_Comm comm, int first_tag, std::set<int>& taken_tags,
                                      const ChannelSpec& spec, device::Buffer staging,
                                      bool reaches_memory) {
  return std::make_unique<MpiChannel>(comm, first_tag, taken_tags, spec, std::move(staging),
                                      reaches_memory);
}

}  // namespace gridloom::transport::mpi
