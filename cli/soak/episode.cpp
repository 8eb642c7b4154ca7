#include "soak/episode.hpp"

#include <chrono>
#include <deque>
#include <thread>

#include "bench/delay.hpp"
#include "soak/transforms.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

using testing::Dice;
using testing::Kind;
using testing::Trial;

/// A stream, which can be held up.
struct Lane {
  explicit Lane(const Context& context) : backend(context) {
    if (backend.on_device()) delay_cycles(delay, backend, 200);
  }

  Backend backend;
  Contender delay{"delay", Role::baseline, {[] {}}};
};

struct Exchange {
  Trial trial;
  bool is_halo = false;
  bool is_networked = false;
};

struct Call {
  Exchange* exchange;
  Lane* lane;
  bool is_split;  ///< Into `start` and `finish`.
};

class Episode {
 public:
  Episode(const Context& context, Dice& dice, Tally& tally)
      : context_(context),
        dice_(dice),
        own_dice_(dice.between(0, 1 << 30) + 0x9e3779b97f4a7c15U * context.rank()),
        tally_(tally),
        lanes_{Lane(context), Lane(context)} {}

  /// Each scene replaces some of the plans, so the rest live through the release of their memory.
  void run() {
    for (int scene = 0; scene < 4; ++scene) {
      for (int added = dice_.between(1, 2); added > 0; --added) add_exchange(dice_.extents());
      while (exchanges_.size() > 3) exchanges_.pop_front();
      transform_.reset();
      if (dice_.between(0, 2) == 0) transform_ = draw_transform(context_, dice_);
      tally_.plans += transform_ ? 1 : 0;
      for (int steps = dice_.between(1, 100); steps > 0; --steps) step();
    }
    // Large arrays take other paths through the copies: slices, streamed stores and more launches.
    if (dice_.between(0, 19) > 0 || context_.options().chunk_bytes > 0) return;
    add_exchange({dice_.between(30, 150), dice_.between(30, 150), dice_.between(30, 150)});
    for (int steps = 2; steps > 0; --steps) step();
  }

 private:
  void add_exchange(const Extents& extents) {
    testing::Storage storage = dice_.storage();
    const bool is_halo = dice_.coin();
    const int room = dice_.between(0, 3);
    const int fields = dice_.between(1, storage.fields);
    const auto with_room = [&](auto options) {
      options.symmetric_only = room == 0;
      if (room == 1) options.workspace = Workspace(context_);
      options.fields = fields;
      return options;
    };
    if (room == 0) {
      storage.out = Kind::array;
      storage.in_place = false;
    }

    const Layout from = dice_.any_layout(context_, extents, is_halo && extents.size() < 4 ? 3 : 1);
    Trial trial =
        is_halo ? Trial::halo(context_, from, with_room(dice_.halo_options(from.axes())), storage)
                : Trial::transpose(context_, from, dice_.any_layout(context_, extents, 1), storage,
                                   with_room(TransposeOptions{}));
    const bool is_networked = world::max(std::int64_t{trial.plan().info().network_peers}) > 0;
    exchanges_.push_back({std::move(trial), is_halo, is_networked});
    ++tally_.plans;
  }

  /// All ranks start the calls in one order, and each finishes them in its own.
  void step() {
    std::vector<Call> calls;
    for (Exchange& exchange : exchanges_) {
      if (dice_.between(0, 3) > 0) calls.push_back({&exchange, &draw_lane(), dice_.coin()});
    }
    dice_.shuffle(calls);
    const bool transforms = transform_ && dice_.between(0, 3) == 0;
    const Stream transform_stream = draw_lane().backend.stream();

    for (const Call& call : calls) call.exchange->trial.prepare();
    if (transforms) transform_->prepare(dice_.coin());
    for (const Call& call : calls) begin(call);
    if (transforms) transform_->run(transform_stream);
    own_dice_.shuffle(calls);
    for (const Call& call : calls) end(call);
    if (transforms) transform_->check(transform_stream);
    tally_.ffts += transforms ? 1 : 0;
  }

  void begin(const Call& call) {
    maybe_delay(*call.lane);
    const Stream stream = call.lane->backend.stream();
    call.is_split ? call.exchange->trial.start(stream) : call.exchange->trial.run(stream);
  }

  void end(const Call& call) {
    Trial& trial = call.exchange->trial;
    if (call.is_split) trial.plan().finish();
    maybe_delay(*call.lane);  // A slow reader, whose peers may already be in their next call.
    trial.wait(call.lane->backend.stream());
    trial.check();

    ++(call.exchange->is_halo ? tally_.halos : tally_.transposes);
    tally_.started += call.is_split ? 1 : 0;
    tally_.networked += call.exchange->is_networked ? 1 : 0;
    for (const auto& field : trial.fields()) tally_.checked_bytes += std::ssize(field.bytes());
  }

  Lane& draw_lane() { return lanes_[dice_.between(0, 1)]; }

  /// Now and then holds up this rank's stream, or its host.
  void maybe_delay(const Lane& lane) {
    if (own_dice_.between(1, 8 * context_.size()) > 1) return;
    if (lane.backend.on_device() && own_dice_.coin()) return lane.delay.run_cycle();
    std::this_thread::sleep_for(std::chrono::microseconds(1 << own_dice_.between(0, 10)));
  }

  Context context_;
  Dice& dice_;     ///< Draws the same on all ranks.
  Dice own_dice_;  ///< Draws what ranks may do differently.
  Tally& tally_;
  std::array<Lane, 2> lanes_;
  std::deque<Exchange> exchanges_;
  std::optional<TransformSteps> transform_;
};

}  // namespace

void run_episode(const Context& context, Dice& dice, Tally& tally) {
  Episode(context, dice, tally).run();
}

}  // namespace gridloom::cli
