// The whole array is cut into stripes, and each round moves one between its owners and the root. If
// all ranks are to get it, it goes on from rank 0 down a binary tree.
#include <gridloom/gather.hpp>

#include <algorithm>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "io/call.hpp"
#include "io/staging.hpp"
#include "io/stripes.hpp"

namespace gridloom::io {
namespace {

/// Every `step`th cell of a region. Those are the cells of the whole array, counted from 0.
struct Selection {
  Selection(const Extents& grid, const std::optional<Box>& wanted, const Extents& steps)
      : region(wanted.value_or(geometry::whole(grid))),
        step(geometry::per_axis<std::int64_t>("step", steps, grid.size(), 1)) {
    if (region.lo.size() != grid.size() || region.hi.size() != grid.size()) {
      refuse("region from {} to {} must have {} axes", to_string(region.lo), to_string(region.hi),
             grid.size());
    }
    for (int a = 0; a < grid.size(); ++a) {
      if (region.lo[a] < 0 || region.lo[a] > region.hi[a] || region.hi[a] > grid[a]) {
        refuse("region = {} must have 0 <= lo <= hi <= extents = {}", to_string(region),
               to_string(grid));
      }
      if (step[a] < 1) refuse("step = {} must be positive", to_string(step));
      step[a] = std::min(step[a], grid[a]);
    }
  }

  /// Those that lie in a box of the grid.
  [[nodiscard]] Box within(const Box& cells) const {
    Box box = geometry::intersection(region, cells);
    for (int a = 0; a < box.axes(); ++a) {
      box.lo[a] = divide_up(box.lo[a] - region.lo[a], step[a]);
      box.hi[a] = divide_up(box.hi[a] - region.lo[a], step[a]);
    }
    return box;
  }

  /// The smallest box of the grid that holds `box`, which is not empty.
  [[nodiscard]] Box around(Box box) const {
    for (int a = 0; a < box.axes(); ++a) {
      box.lo[a] = region.lo[a] + box.lo[a] * step[a];
      box.hi[a] = region.lo[a] + (box.hi[a] - 1) * step[a] + 1;
    }
    return box;
  }

  Box region;
  Extents step;
};

/// One rank's share of a gather or a scatter.
class Gatherer {
 public:
  /// Checks the arguments, and adds those that the ranks must share.
  Gatherer(detail::Runtime& runtime, const Layout& layout, std::int64_t element_bytes,
           detail::Field field, detail::Destination whole, const GatherOptions& options,
           bool is_gather, Stream stream, group::Shared& shared)
      : world_(runtime.world()),
        placement_(detail::Access::placement(layout)),
        selection_(layout.extents(), options.region, options.step),
        element_bytes_(element_bytes),
        root_(options.root.value_or(0)),
        is_for_all_(!options.root),
        field_(static_cast<std::byte*>(const_cast<void*>(field.data))),
        field_on_gpu_(runtime.resources().on_device()) {
    detail::check_layout(runtime, "layout", placement_, element_bytes, shared);
    check_rank("root", root_, world_);
    const std::int64_t capacity = items_per_buffer(options.staging_bytes, buffers, element_bytes);
    detail::FieldCheck(placement_, element_bytes).admit(runtime, field, !is_gather, stream);

    const Box all = selection_.within(selection_.region);
    if (has_whole()) {
      const Order order = options.order.empty()
                              ? layout.order()
                              : geometry::per_axis("order", options.order, layout.axes(), 0);
      geometry::check_distinct_axes("order", order, layout.axes());
      const detail::Field given = whole.provide(whole.target, all.volume());
      if (given.count != static_cast<std::size_t>(all.volume())) {
        refuse("whole has {} elements, but must have {}, for extents {}", given.count, all.volume(),
               to_string(all.extents()));
      }
      const executor::Use use(given.data, all.volume() * element_bytes, is_gather);
      if (overlap(use, {field.data, layout.size() * element_bytes, !is_gather})) {
        refuse("whole overlaps this rank's array");
      }
      whole_ = static_cast<std::byte*>(const_cast<void*>(given.data));
      whole_on_gpu_ = check_memory(runtime, "whole", use, stream);
      whole_view_ = geometry::dense_view(all.extents(), order);
    }
    await_stream(runtime, stream);
    if (!all.empty()) {
      stripes_.emplace(FileInfo{.extents = all.extents(), .order = nearest_order(layout.order())},
                       capacity, 1);
      staging_.emplace(runtime.resources(), buffers, stripes_->largest() * element_bytes,
                       field_on_gpu_, stream);
    }
    shared.add("bytes in an element", element_bytes);
    shared.add("root", is_for_all_ ? "none" : std::to_string(root_));
    shared.add("region", to_string(selection_.region));
    shared.add("step", to_string(selection_.step));
    shared.add("staging_bytes", options.staging_bytes);
  }

  /// The ranks agree after each round, so that none waits for longer than a round takes.
  void run(const Call& call, void (Gatherer::*move)(const Box& stripe)) {
    for (std::int64_t round = 0; stripes_ && round < stripes_->rounds(); ++round) {
      call.exchange([&] { (this->*move)(stripes_->box(0, round)); });
      call.on_all([&] { staging_->finish(); });
    }
  }

  void gather(const Box& stripe) {
    const std::vector<Part> parts = parts_of(stripe);
    group::Messages messages = staging_->messages(world_);
    for (const Part& part : parts) {
      if (part.owner == world_.rank()) {
        staging_->copy({{part.box.extents(), field_view(part), packed_view(part), element_bytes_}},
                       {field_, packed()}, field_on_gpu_);
        if (part.owner != root_) messages.send(root_, bytes_of(part));
      } else if (world_.rank() == root_) {
        messages.receive(part.owner, bytes_of(part));
      }
    }
    messages.wait();
    if (is_for_all_) pass_on({packed(), packed() + stripe.volume() * element_bytes_});
    if (!has_whole()) return;
    kernels::Batch batch;
    for (const Part& part : parts) {
      batch.push_back(
          {part.box.extents(), packed_view(part), whole_view_.at(part.box.lo), element_bytes_});
    }
    staging_->copy(batch, {packed(), whole_}, whole_on_gpu_);
  }

  void scatter(const Box& stripe) {
    const std::vector<Part> parts = parts_of(stripe);
    group::Messages messages = staging_->messages(world_);
    for (const Part& part : parts) {
      if (world_.rank() != root_) {
        messages.receive(root_, bytes_of(part));
        continue;
      }
      staging_->copy(
          {{part.box.extents(), whole_view_.at(part.box.lo), packed_view(part), element_bytes_}},
          {whole_, packed()}, whole_on_gpu_);
      if (part.owner != root_) messages.send(part.owner, bytes_of(part));
    }
    messages.wait();
    for (const Part& part : parts) {
      if (part.owner != world_.rank()) continue;
      staging_->copy({{part.box.extents(), packed_view(part), field_view(part), element_bytes_}},
                     {packed(), field_}, field_on_gpu_);
    }
  }

 private:
  static constexpr int buffers = 1;

  /// Cells of the whole array that have one owner and lie in one stripe.
  struct Part {
    int owner;
    Box box;
    std::int64_t packed_at;  ///< In elements.
  };

  [[nodiscard]] bool has_whole() const { return is_for_all_ || world_.rank() == root_; }

  /// On a rank without the whole array, only its own.
  [[nodiscard]] std::vector<Part> parts_of(const Box& stripe) const {
    const geometry::Decomposition& decomposition = placement_.decomposition();
    std::vector<Part> parts;
    std::int64_t packed = 0;
    for (const int owner : has_whole() ? decomposition.owners(selection_.around(stripe))
                                       : std::vector{world_.rank()}) {
      const Box box = geometry::intersection(stripe, selection_.within(decomposition.box(owner)));
      if (!box.empty()) parts.push_back({owner, box, packed});
      packed += box.volume();
    }
    return parts;
  }

  void pass_on(std::span<std::byte> stripe) const {
    const int rank = world_.rank();
    group::Messages messages = staging_->messages(world_);
    if (rank > 0) messages.receive((rank - 1) / 2, stripe);
    messages.wait();
    for (const int child : {2 * rank + 1, 2 * rank + 2}) {
      if (child < world_.size()) messages.send(child, stripe);
    }
    messages.wait();
  }

  [[nodiscard]] std::byte* packed() const { return staging_->buffer(0); }
  [[nodiscard]] std::span<std::byte> bytes_of(const Part& part) const {
    return {packed() + part.packed_at * element_bytes_,
            static_cast<std::size_t>(part.box.volume() * element_bytes_)};
  }
  [[nodiscard]] geometry::View packed_view(const Part& part) const {
    return geometry::dense_view(part.box.extents(), placement_.options().order, part.packed_at);
  }
  [[nodiscard]] geometry::View field_view(const Part& part) const {
    geometry::View view = placement_.view(selection_.around(part.box));
    for (int a = 0; a < part.box.axes(); ++a) view.strides[a] *= selection_.step[a];
    return view;
  }

  const group::Group& world_;
  const geometry::Placement& placement_;
  Selection selection_;
  std::int64_t element_bytes_;
  int root_;
  bool is_for_all_;
  std::byte* field_;
  bool field_on_gpu_;
  std::byte* whole_ = nullptr;
  bool whole_on_gpu_ = false;
  geometry::View whole_view_;
  // Both are empty if no cell is selected.
  std::optional<Stripes> stripes_;
  std::optional<Staging> staging_;
};

}  // namespace
}  // namespace gridloom::io

namespace gridloom::detail {

void gather_field(const Context& context, const Layout& layout, std::int64_t element_bytes,
                  Field field, Destination whole, const GatherOptions& options, Stream stream) {
  std::optional<io::Gatherer> gatherer;
  const io::Call call(context, "gather", [&](group::Shared& shared) {
    gatherer.emplace(*Access::runtime(context), layout, element_bytes, field, whole, options, true,
                     stream, shared);
  });
  gatherer->run(call, &io::Gatherer::gather);
}

void scatter_field(const Context& context, const Layout& layout, std::int64_t element_bytes,
                   Field whole, Field field, const ScatterOptions& options, Stream stream) {
  const GatherOptions reversed{
      .root = options.root, .order = options.order, .staging_bytes = options.staging_bytes};
  std::optional<io::Gatherer> gatherer;
  const io::Call call(context, "scatter", [&](group::Shared& shared) {
    gatherer.emplace(*Access::runtime(context), layout, element_bytes, field, existing(whole),
                     reversed, false, stream, shared);
  });
  gatherer->run(call, &io::Gatherer::scatter);
}

std::string announce_scatter(const Context& context, const std::string& text, int root) {
  const io::Call call(context, "scatter", [&](group::Shared& shared) {
    io::check_rank("root", root, Access::runtime(context)->world());
    shared.add("root", root);
  });
  return call.world().broadcast(text, root);
}

}  // namespace gridloom::detail
