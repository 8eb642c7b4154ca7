#include "fft/common_array.hpp"

#include <numeric>
#include <utility>

#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

class CommonLeg final : public Leg {
 public:
  CommonLeg(std::unique_ptr<Leg> first, std::unique_ptr<Leg> second, std::byte* array,
            Executor& barrier)
      : first_(std::move(first)), second_(std::move(second)), array_(array), barrier_(barrier) {}

  // A pass cannot be held back once it is enqueued. With the second barrier at the end, a rank that
  // is still reading when a failed peer moves on has an error of its own.
  void run(const std::byte* from, std::byte* to, Exchanges& exchanges) override {
    first_->run(from, array_, exchanges);
    exchanges.run(barrier_, nullptr, nullptr);
    second_->run(array_, to, exchanges);
    exchanges.run(barrier_, nullptr, nullptr);
  }

 private:
  std::unique_ptr<Leg> first_;
  std::unique_ptr<Leg> second_;
  std::byte* array_;
  Executor& barrier_;
};

/// The one axis that may be split, if the second station transforms it.
std::optional<int> slab_axis(const std::vector<Station>& stations) {
  if (stations.size() != 2 || stations[0].axes.empty() || stations[1].axes.size() != 1) return {};
  const geometry::Decomposition& slabs = *stations[0].spectrum_side.decomposition;
  for (int a = 0; a < slabs.extents().size(); ++a) {
    if (a != stations[1].axes[0] && !slabs.is_whole(a)) return {};
  }
  return stations[1].axes[0];
}

/// The least stride between planes with which every slab but the last fills whole granules.
std::int64_t plane_stride(const geometry::Decomposition& slabs, int axis,
                          std::int64_t plane_bytes) {
  const std::int64_t granule = device::mapping_granule();
  std::int64_t planes = granule;
  for (int rank = 0; rank + 1 < slabs.ranks(); ++rank) {
    planes = std::gcd(planes, slabs.box(rank).extent(axis));
  }
  return round_up(plane_bytes, granule / planes);
}

}  // namespace

std::optional<CommonArray> CommonArray::make(Workshop& workshop, Exchanges& exchanges,
                                             const std::vector<Station>& stations) {
  exchange::Site& site = workshop.site();
  const std::optional<int> axis = slab_axis(stations);
  if (!axis || !site.maps_all_ranks()) return {};

  const Station::Side& side = stations[0].spectrum_side;
  const Extents& extents = side.decomposition->extents();
  const std::int64_t element_bytes = workshop.problem().element_bytes(side.is_complex);
  CommonArray array;
  array.order_ = workshop.order_for(stations[0].axes);
  std::stable_partition(array.order_.begin(), array.order_.end(),
                        [&](int a) { return a != *axis; });
  array.view_ = geometry::dense_view(extents, array.order_);
  const std::int64_t plane_bytes = array.view_.strides[*axis] * element_bytes;
  const std::int64_t stride = plane_stride(*side.decomposition, *axis, plane_bytes);
  // More padding than this would break the promise of one pencil.
  if (!site.world.all(16 * (stride - plane_bytes) <= plane_bytes)) return {};
  array.view_.strides[*axis] = stride / element_bytes;

  const Box slab = side.decomposition->box(site.world.rank());
  array.bytes_ = slab.empty() ? 0 : slab.extent(*axis) * stride;
  array.block_ = site.heap.allocate(array.bytes_, "Fft");
  bool is_one_array = true;
  for (int rank = 0; rank < site.world.size(); ++rank) {
    const Box box = side.decomposition->box(rank);
    is_one_array &=
        box.empty() || array.block_->part(rank) - array.block_->part(0) == box.lo[*axis] * stride;
  }
  if (!site.world.all(is_one_array)) return {};

  const geometry::Placement nothing =
      array.place(side.decomposition, site.world.rank()).part({slab.lo, slab.lo}, array.view_);
  array.barrier_ = &exchanges.add({{}, {}, nothing, nothing, 1, true, nullptr, 1, Sync::barrier});
  return array;
}

geometry::Placement CommonArray::place(const SharedDecomposition& decomposition, int rank) const {
  const geometry::Placement own(decomposition, rank, {.order = order_});
  return own.box().empty() ? own : own.part(own.box(), view_.at(own.box().lo));
}

std::unique_ptr<Leg> CommonArray::make_leg(Workshop& workshop, const Stage& first,
                                           const Stage& second) const {
  std::unique_ptr<Leg> into = make_local_leg(workshop, first);
  return std::make_unique<CommonLeg>(std::move(into), make_local_leg(workshop, second),
                                     block_->part(0), *barrier_);
}

}  // namespace gridloom::fft
