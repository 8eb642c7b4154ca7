// How the ranks of a group learn that one of them has left, or is late.
//
// A rank that leaves says how many calls it has completed. So its exit notice fails only a peer
// that waits in a later call, and it does not matter which messages it overtakes.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "group/communicator.hpp"

namespace gridloom::group {

/// For messages, after "rank N".
inline constexpr const char* has_left =
    "left without making the call: it exited, finalised MPI or destroyed the context";

/// Why a rank makes no more collective calls, and how many it has completed.
struct Departure {
  enum Cause { left, interrupted, timed_out } cause = left;
  int rank = 0;  ///< In the context.
  std::int64_t collectives = 0;
};

/// What a rank's plans add to its exit notice.
struct PlanCalls {
  /// Who must hear it. They list this rank too, unless the group is broken.
  std::vector<int> peers;
  std::map<std::uint64_t, std::uint64_t> completed;  ///< By plan.
};

/// Telling all ranks would take the square of their number in messages. So each tells its plans'
/// peers and the ranks at a power of two from it, and one whose collective fails passes that on.
class ExitNotices {
 public:
  /// `comm` carries nothing else. This is rank `context_rank` of its context.
  ExitNotices(std::shared_ptr<Communicator> comm, int context_rank);

  /// Whether all of this rank's collectives have completed.
  [[nodiscard]] bool is_sound() const { return is_sound_; }

  /// `ask_plans` is called once, when this rank leaves.
  void set_plans(std::function<PlanCalls()> ask_plans) { ask_plans_ = std::move(ask_plans); }
  void count_collective() noexcept;

  /// Takes in what has arrived. Never waits.
  void listen() noexcept;
  /// A rank that will not join the collective that this rank is in.
  [[nodiscard]] std::optional<Departure> missing() const;
  /// The calls of `plan` that `rank` has completed, if it has left.
  [[nodiscard]] std::optional<std::uint64_t> calls_of(int rank, std::uint64_t plan) const;

  /// Tells the next rank that this one has long been waiting in a collective, and perhaps for whom.
  /// It sends only what is new.
  void say_waiting(std::optional<int> absentee) noexcept;
  /// The previous rank, unless it has said that it waits, in any collective, or that it has passed
  /// this one. Of the ranks that a collective lacks, at least one is named this way.
  [[nodiscard]] std::optional<int> silent_neighbour() const;
  /// That rank, or else the one that the previous rank waits for, unless that is this one.
  [[nodiscard]] std::optional<int> absentee() const;

  /// This rank's collective has failed, for a cause of its own or through another's departure.
  void give_up(Departure::Cause cause) noexcept { give_up({cause, own_.rank, own_.collectives}); }
  void give_up(const Departure& departure) noexcept;
  /// This rank has made its last call. Only the first use does anything. Never waits.
  void leave() noexcept;

  /// Whether all that this rank said has left it.
  bool is_sent() noexcept;
  /// Whether it has also heard from all that it told, so that no message is on its way.
  bool is_over() noexcept;

  /// The communicator is going, so nothing more is said or heard.
  void close() { comm_.reset(); }

 private:
  struct ExitNotice {
    Departure departure;
    std::map<std::uint64_t, std::uint64_t> completed;
  };

  struct Wait {
    static constexpr int unknown = -1;
    static constexpr int over = -2;

    std::int64_t collectives = -1;  ///< Those that were complete before it.
    std::int64_t absentee = over;   ///< A rank, or one of the above.

    bool operator==(const Wait&) const = default;
  };

  /// The departure's three fields, and then pairs of a plan and its calls. From a rank that is
  /// waiting, only the two of its wait.
  struct Message {
    std::vector<std::int64_t> words;
    Requests requests;
    int sender = 0;
  };

  void send(std::vector<std::int64_t> words, const std::set<int>& ranks);
  void tell_next_rank(const Wait& wait) noexcept;
  void send_exit_notice(const PlanCalls& plans);
  void read(const Message& message);
  [[nodiscard]] bool is_open() const;

  std::shared_ptr<Communicator> comm_;
  int rank_;
  int size_;
  Departure own_;
  /// What this rank and the previous one last said.
  Wait own_wait_;
  Wait neighbours_wait_;
  std::function<PlanCalls()> ask_plans_;
  std::set<int> listeners_;
  bool is_sound_ = true;
  bool has_left_ = false;
  std::list<Message> outgoing_;
  std::list<Message> incoming_;
  std::map<int, ExitNotice> heard_;  ///< By sender.
};

}  // namespace gridloom::group
