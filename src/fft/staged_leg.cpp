// Every rank cuts its box along one axis into the same number of equal slices, and a rest. The
// equal slices differ only by a shift, so one exchange serves them all.
#include <algorithm>
#include <limits>
#include <utility>

#include "fft/leg.hpp"
#include "geometry/boxes.hpp"

namespace gridloom::fft {
namespace {

/// The same on all ranks.
struct Slicing {
  int axis = 0;
  std::int64_t thickness = 0;
  std::int64_t count = 0;

  [[nodiscard]] Box first_of(Box box) const {
    box.hi[axis] = std::min(box.hi[axis], box.lo[axis] + thickness);
    return box;
  }
  [[nodiscard]] Box rest_of(Box box) const {
    box.lo[axis] = std::min(box.hi[axis], box.lo[axis] + count * thickness);
    return box;
  }
};

/// The slowest axis that is not transformed, and along which no box goes to several ranks.
std::optional<int> axis_to_slice(group::Group& world, const Stage& stage, const Box& box) {
  const geometry::Schedule schedule = stage.schedule();
  const Order& order = stage.from.options().order;
  for (int i = order.size() - 1; i >= 0; --i) {
    const int axis = order[i];
    const bool stays_together = std::all_of(schedule.begin(), schedule.end(), [&](auto& link) {
      return link.sends.empty() || link.sends[0].from.extent(axis) == box.extent(axis);
    });
    if (!contains(stage.station.axes, axis) && world.all(stays_together)) return axis;
  }
  return std::nullopt;
}

Slicing choose_slicing(const Workshop& workshop, const Stage& stage, std::int64_t element_bytes) {
  group::Group& world = workshop.site().world;
  const Box box = stage.transformed().box();
  const std::optional<int> axis = axis_to_slice(world, stage, box);
  if (!axis) return {};
  const std::int64_t planes = box.empty() ? 0 : box.extent(*axis);
  const std::int64_t plane_bytes =
      world.max(box.empty() ? 0 : box.volume() / planes * element_bytes);
  const std::int64_t fewest =
      -world.max(box.empty() ? -std::numeric_limits<std::int64_t>::max() : -planes);

  const std::int64_t thickest = std::max<std::int64_t>(workshop.slice_bytes() / plane_bytes, 1);
  if (fewest < 2 * thickest) return {};
  // A thickness that leaves no rest saves a round.
  std::int64_t thickness = thickest;
  while (2 * thickness > thickest && fewest % thickness != 0) --thickness;
  if (fewest % thickness != 0) thickness = thickest;
  return {*axis, thickness, fewest / thickness};
}

template <class Cut>
geometry::Schedule cut_down(geometry::Schedule schedule, const Cut& cut) {
  for (geometry::Link& link : schedule) {
    for (auto* pieces : {&link.sends, &link.receives}) {
      for (geometry::Piece& piece : *pieces) piece.from = piece.to = cut(piece.from);
      std::erase_if(*pieces, [](const geometry::Piece& piece) { return piece.from.empty(); });
    }
  }
  std::erase_if(schedule, [](auto& link) { return link.sends.empty() && link.receives.empty(); });
  return schedule;
}

class StagedLeg final : public Leg {
 public:
  StagedLeg(Workshop& workshop, Exchanges& exchanges, const Stage& stage)
      : buffers_(workshop.slices) {
    const Task task = stage.task(workshop, false);
    const Slicing slicing = choose_slicing(workshop, stage, task.to.element_bytes());
    const Box box = stage.transformed().box();
    const geometry::View target = stage.to.view(stage.to.box());
    // Ranks that own nothing have no array to step through.
    const std::int64_t from_step =
        box.empty() ? 0 : task.from.strides[slicing.axis] * task.from.element_bytes();
    const std::int64_t to_step =
        stage.to.box().empty() ? 0 : target.strides[slicing.axis] * task.to.element_bytes();
    const std::int64_t origin = origin_of(stage.from, task.from);

    const auto plan = [&](const auto& cut, const geometry::Placement& to) -> Part& {
      const Box cells = cut(box);
      const geometry::View view =
          geometry::dense_view(cells.extents(), workshop.order_for(task.axes));
      Task slice = task;
      slice.from.extents[slicing.axis] -= box.extent(slicing.axis) - cells.extent(slicing.axis);
      slice.to.extents = cells.extents();
      slice.to.strides = view.strides;
      slice.row_axis = workshop.order_for(task.axes)[0];
      slice.bytes_per_call = 0;
      auto pass = workshop.together([&] { return std::make_unique<Pass>(workshop, slice); });
      const geometry::Placement buffer = stage.transformed().part(cells, view);
      Executor& executor = exchanges.add({{},
                                          cut_down(stage.schedule(), cut),
                                          buffer,
                                          to,
                                          task.to.element_bytes(),
                                          false,
                                          nullptr});
      return parts_.emplace_back(Part{std::move(pass), &executor, slice.to.bytes()});
    };

    if (slicing.count > 0) {
      Box reached = stage.to.box();
      reached.hi[slicing.axis] -= (slicing.count - 1) * slicing.thickness;
      const Part& part =
          plan([&](const Box& b) { return slicing.first_of(b); }, stage.to.part(reached, target));
      for (std::int64_t k = 0; k < slicing.count; ++k) {
        const std::int64_t plane = k * slicing.thickness;
        add_round({&part, origin + plane * from_step, plane * to_step});
      }
    }
    if (!workshop.site().world.all(slicing.rest_of(box).empty())) {
      const Part& part = plan([&](const Box& b) { return slicing.rest_of(b); }, stage.to);
      const std::int64_t plane =
          slicing.rest_of(box).empty() ? 0 : slicing.count * slicing.thickness;
      add_round({&part, origin + plane * from_step, 0});
    }
  }

  // A buffer is refilled two rounds later, by when its exchange has been finished.
  void run(const std::byte* from, std::byte* to, Exchanges& exchanges) override {
    for (std::size_t r = 0; r < rounds_.size(); ++r) {
      const Round& round = rounds_[r];
      std::byte* buffer = buffers_[r % 2].data();
      exchanges.compute(*round.part->pass, from + round.from_offset, buffer);
      if (r > 0) exchanges.finish(*rounds_[r - 1].part->executor);
      exchanges.start(*round.part->executor, buffer, to + round.to_offset, r + 1 < rounds_.size());
    }
    exchanges.finish(*rounds_.back().part->executor);
  }

 private:
  struct Part {
    std::unique_ptr<Pass> pass;
    Executor* executor;
    std::int64_t bytes;
  };

  struct Round {
    const Part* part;
    std::int64_t from_offset;
    std::int64_t to_offset;
  };

  void add_round(const Round& round) {
    buffers_[rounds_.size() % 2].need(round.part->bytes);
    rounds_.push_back(round);
  }

  std::array<Scratch, 2>& buffers_;
  std::deque<Part> parts_;
  std::vector<Round> rounds_;
};

}  // namespace

std::unique_ptr<Leg> make_staged_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage) {
  return std::make_unique<StagedLeg>(workshop, exchanges, stage);
}

}  // namespace gridloom::fft
