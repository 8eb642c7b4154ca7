#include "fft/leg.hpp"

#include "geometry/boxes.hpp"

namespace gridloom::fft {
namespace {

class LocalLeg final : public Leg {
 public:
  LocalLeg(Workshop& workshop, const Stage& stage, const Task& task)
      : pass_(workshop, task),
        from_origin_(origin_of(stage.from, task.from)),
        to_origin_(origin_of(stage.to, task.to)) {}

  void run(const std::byte* from, std::byte* to, Exchanges& exchanges) override {
    exchanges.compute(pass_, from + from_origin_, to + to_origin_);
  }

 private:
  Pass pass_;
  std::int64_t from_origin_;
  std::int64_t to_origin_;
};

class PlainLeg final : public Leg {
 public:
  explicit PlainLeg(Executor& executor) : executor_(executor) {}

  void run(const std::byte* from, std::byte* to, Exchanges& exchanges) override {
    exchanges.run(executor_, from, to);
  }

 private:
  Executor& executor_;
};

class FusedLeg final : public Leg, public exchange::Producer {
 public:
  FusedLeg(Workshop& workshop, const Stage& stage, const Task& task)
      : pass_(workshop, task),
        buffers_(workshop.tiles[0]),
        lanes_(workshop.site().pool.size()),
        from_origin_(origin_of(stage.from, task.from)) {
    const Extents corner = stage.transformed().box().lo;
    for (const Box& yield : pass_.yields()) {
      const Block buffer = workshop.buffer_for(task.axes, yield.extents(), task.to.is_complex);
      tiles_.push_back({geometry::shifted(yield, corner), buffer.view()});
    }
  }

  void feed(Executor& executor) { executor_ = &executor; }

  void run(const std::byte* from, std::byte* to, Exchanges& exchanges) override {
    from_ = from + from_origin_;
    exchanges.run(*executor_, nullptr, to);
  }

  [[nodiscard]] std::vector<Tile> tiles() const override { return tiles_; }

  const std::byte* produce(std::size_t tile) override {
    const auto lane = static_cast<int>(tile % lanes_);
    if (lane == 0) pass_.run_wave(tile, from_, nullptr, {});
    return buffers_.data(lane);
  }

 private:
  Pass pass_;
  const Scratch& buffers_;
  int lanes_;
  std::int64_t from_origin_;
  std::vector<Tile> tiles_;
  Executor* executor_ = nullptr;
  const std::byte* from_ = nullptr;
};

}  // namespace

Task Stage::task(const Workshop& workshop, bool into_target) const {
  const int real_bytes = workshop.problem().types.real_bytes;
  Task task{station.axes,
            direction,
            factor,
            {from.box().extents(), from.view(from.box()).strides, real_bytes,
             station.entry(direction).is_complex},
            {transformed().box().extents(), into_target ? to.view(to.box()).strides : Extents{},
             real_bytes, station.exit(direction).is_complex},
            to.options().order[0],
            preserves};
  task.bytes_per_call = to.box().volume() * task.to.element_bytes();
  return task;
}

geometry::Schedule Stage::schedule() const {
  return geometry::transpose_schedule(*station.exit(direction).decomposition, to.decomposition(),
                                      from.rank());
}

std::unique_ptr<Leg> make_local_leg(Workshop& workshop, const Stage& stage) {
  return workshop.together(
      [&] { return std::make_unique<LocalLeg>(workshop, stage, stage.task(workshop, true)); });
}

std::unique_ptr<Leg> make_plain_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage) {
  const std::int64_t element_bytes = stage.task(workshop, false).to.element_bytes();
  return std::make_unique<PlainLeg>(
      exchanges.add({{}, stage.schedule(), stage.from, stage.to, element_bytes, false, nullptr}));
}

std::unique_ptr<Leg> make_fused_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage) {
  const geometry::Schedule schedule = stage.schedule();
  const Task task = stage.task(workshop, false);
  auto leg = workshop.together([&] { return std::make_unique<FusedLeg>(workshop, stage, task); });
  const geometry::Placement transformed = stage.transformed();
  exchange::Request request{{},    schedule, transformed, stage.to, task.to.element_bytes(),
                            false, nullptr};
  request.producer = leg.get();
  leg->feed(exchanges.add(request));
  return leg;
}

}  // namespace gridloom::fft
