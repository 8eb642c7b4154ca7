#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "group/group.hpp"

namespace gridloom::group {

/// How a rank tells peers that share no memory with it that a plan has failed, or is held up.
class Notices {
 public:
  /// The `call` of a notice that fails none. The next replaces it, whereas of others the first
  /// stays.
  static constexpr std::uint64_t passing = ~std::uint64_t{0};

  struct Notice {
    std::uint64_t plan = 0;
    std::uint64_t call = 0;  ///< The first call that the sender did not complete.
    std::uint64_t code = 0;
  };

  struct Received : Notice {
    std::chrono::steady_clock::time_point when;
  };

  explicit Notices(const Group& group) : group_(group) {}

  /// Never waits.
  void send(const Notice& notice, std::span<const int> ranks) const noexcept;

  /// Takes in what has arrived, which also keeps MPI progressing.
  void poll();

  /// What `rank` has said about `plan`, if anything.
  [[nodiscard]] const Received* from(int rank, std::uint64_t plan) const;

  void forget(std::uint64_t plan);

 private:
  const Group& group_;
  std::map<std::pair<std::uint64_t, int>, Received> received_;
};

}  // namespace gridloom::group
