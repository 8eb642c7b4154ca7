// What the two stream-ordered routes share: packing into slots, and unpacking from them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "copy/gpu/gates.hpp"
#include "copy/gpu/tasks.hpp"
#include "exchange/health.hpp"
#include "exchange/staging.hpp"
#include "exchange/wiring.hpp"

namespace gridloom::exchange {

using MaxOverRanks = std::function<std::int64_t(std::int64_t)>;

/// Some rank has a network peer. Chunks have the size that was `asked` for, or if that is 0, at
/// most the one that the transport has `preferred`.
Staging lay_out_staging(const Wiring& wiring, std::int64_t asked, std::int64_t preferred,
                        int most_fields, const MaxOverRanks& max_over_ranks);

/// Staging memory, allocated.
struct Depot {
  /// Collective.
  Depot(Site& site, const Wiring& wiring, int most_fields, const std::string& subject);

  Staging layout;
  std::shared_ptr<symmetric::Block> block;
};

/// The fields of a round that share their messages.
struct Load {
  std::span<const Field> fields;
  int signature = 0;
  std::size_t striding = 0;
};

/// The chunks of some of the peers. One launch serves all of them, and the launches of one way must
/// all go into one stream.
class Conveyor {
 public:
  /// One peer's message in one round.
  struct Leg {
    int peer = 0;
    int seat = 0;        ///< The peer's, here.
    int their_seat = 0;  ///< This rank's, there.
    std::int64_t field_bytes = 0;

    [[nodiscard]] std::int64_t bytes(const Load& load) const {
      return Staging::seal_bytes + field_bytes * std::ssize(load.fields);
    }
  };

  enum Way { out, in };

  /// `seats` are places in `wiring.network`.
  Conveyor(const Site& site, const Wiring& wiring, const Health& health, const Depot& depot,
           std::vector<int> seats);

  /// As for a Route.
  void add_striding(const Wiring& wiring);

  [[nodiscard]] const std::vector<Leg>& legs(Way way, int round) const {
    return legs_[2 * round + way];
  }

  /// Takes `steps` of gpu::Gates for each of those legs.
  void pass_gates(Way way, int round, std::uint32_t steps, const Load& load, Stream stream) const;

  /// Takes those steps, and unless they find that the plan has failed, packs or unpacks the legs.
  void copy(Way way, int round, std::uint32_t steps, const Load& load, Stream stream) const;

 private:
  [[nodiscard]] copy::gpu::Gates gates_for(Way way, int round, std::uint32_t steps,
                                           const Load& load) const;

  /// Calls `visit(seat, way, round, chunk, slot)` for every message.
  template <class Visit>
  void each_message(const Wiring& wiring, const Visit& visit) const;

  std::byte* staging_;
  Staging layout_;
  std::vector<int> seats_;
  std::vector<copy::gpu::TaskTable> copies_;  ///< By striding.
  // By round, and then by way.
  std::vector<std::vector<Leg>> legs_;
  std::vector<std::size_t> first_gate_;
  device::Buffer gates_;
  std::vector<copy::gpu::Gate> host_gates_;
  device::Buffer guards_;  ///< A tally for each way.
  copy::gpu::Gates launch_;
};

}  // namespace gridloom::exchange
