// Halos that add, carry unlike fields or fill walls, each beside the plain exchange that it should
// cost little more than. Fields are products of one line along each axis, and so are the results.
#include <array>
#include <map>
#include <memory>
#include <set>

#include <gridloom/halo.hpp>

#include "bench/copy_limit.hpp"
#include "bench/element.hpp"
#include "bench/workload.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

/// Along one axis, the value at a global coordinate, owned or ghost.
using Profile = std::function<double(int axis, std::int64_t at)>;

bool is_owned(const Layout& layout, int axis, std::int64_t at) {
  return at >= layout.box().lo[axis] && at < layout.box().hi[axis];
}

/// Small whole numbers, which repeat with the array.
double repeating_value(const Layout& layout, int axis, std::int64_t at) {
  const std::int64_t n = layout.extents()[axis];
  return static_cast<double>(1 + ((at % n + n) % n * 7 + axis) % 11);
}

/// How many of the boxes along `axis` store cell `at`, or an image of it.
int copies_of(const Layout& layout, int axis, std::int64_t at) {
  std::set<std::pair<std::int64_t, std::int64_t>> ranges;
  for (int rank = 0; rank < world::size(); ++rank) {
    const Box box = layout.box(rank);
    if (!box.empty()) ranges.emplace(box.lo[axis], box.hi[axis]);
  }
  int copies = 0;
  for (const auto& [lo, hi] : ranges) {
    for (std::int64_t i = lo - layout.halo()[axis]; i < hi + layout.halo()[axis]; ++i) {
      copies += (i - at) % layout.extents()[axis] == 0 ? 1 : 0;
    }
  }
  return copies;
}

/// What an exchange leaves in ghosts that were zero. It knows the rules that `channel_walls` uses.
double filled_value(const Layout& layout, int axis, std::int64_t at, bool is_periodic, Wall rule) {
  const std::int64_t n = layout.extents()[axis];
  if (is_periodic || (at >= 0 && at < n)) return repeating_value(layout, axis, at);
  if (rule == Wall::none) return 0;
  const std::int64_t end = at < 0 ? 0 : n - 1;
  const auto mirrored = [&](std::int64_t to) {
    return filled_value(layout, axis, to, false, rule);
  };
  if (rule == Wall::antireflect) return 2 * mirrored(end) - mirrored(n > 1 ? 2 * end - at : 0);
  return (rule == Wall::symmetric ? 1 : -1) * mirrored(2 * end - at + (at < 0 ? -1 : 1));
}

template <class T>
struct ProductField {
  Layout layout;
  Bytes memory;
  Profile before;
  Profile after;

  /// Calls `visit(element, product)` for all stored cells, in the natural order that they have.
  template <class Visit>
  void each_cell(Bytes host, const Profile& profile, const Visit& visit) const {
    if (layout.size() == 0) return;
    std::array<std::vector<double>, 3> lines{{{1}, {1}, {1}}};
    for (int a = 0; a < layout.axes(); ++a) {
      lines[a].clear();
      const std::int64_t ghosts = layout.halo()[a];
      for (auto at = layout.box().lo[a] - ghosts; at < layout.box().hi[a] + ghosts; ++at) {
        lines[a].push_back(profile(a, at));
      }
    }
    T* element = elements_of<T>(host).data();
    for (const double z : lines[2]) {
      for (const double y : lines[1]) {
        for (const double x : lines[0]) visit(*element++, static_cast<T>(x * y * z));
      }
    }
  }

  void fill(Backend& backend) const {
    backend.write(memory, [&](Bytes host) {
      each_cell(host, before, [](T& element, T value) { element = value; });
    });
  }

  void check(Backend& backend, const std::string& culprit) const {
    const Bytes host = backend.read(memory);
    each_cell(host, after, [&](const T& element, T value) {
      if (element == value) return;
      fail(ErrorKind::system, "{} left a wrong value in element {} of a field of {} on rank {}",
           culprit, &element - elements_of<T>(host).data(), to_string(layout.extents()),
           world::rank());
    });
  }
};

/// A contender's fields, and how it calls its plan on them.
template <class T>
class Fieldset {
 public:
  Fieldset(Backend& backend, const Case& which) : backend_(&backend), buffers_(which.buffers) {}

  void add_filled(const Layout& layout, const AxisList<bool>& periodic, const Walls& walls = {}) {
    add(
        layout,
        [=](int a, std::int64_t at) {
          return is_owned(layout, a, at) ? repeating_value(layout, a, at) : 0;
        },
        [=](int a, std::int64_t at) {
          const Wall rule = walls.empty() ? Wall::none : walls[a].low;
          return filled_value(layout, a, at, periodic[a], rule);
        });
  }

  void add_summed(const Layout& layout) {
    add(
        layout, [=](int a, std::int64_t at) { return repeating_value(layout, a, at); },
        [=](int a, std::int64_t at) {
          return is_owned(layout, a, at) ? repeating_value(layout, a, at) * copies_of(layout, a, at)
                                         : 0;
        });
  }

  [[nodiscard]] Contender contender(const std::string& name, Role role,
                                    const std::shared_ptr<detail::HaloCalls<T>>& plan) const {
    std::vector<std::span<T>> spans;
    spans.reserve(fields_.size());
    for (const ProductField<T>& field : fields_) spans.push_back(elements_of<T>(field.memory));
    return {name, role, {[plan, spans, stream = backend_->stream()] { plan->run(spans, stream); }}};
  }

  void check(const Contender& contender) const {
    for (const ProductField<T>& field : fields_) field.fill(*backend_);
    contender.run_cycle();
    for (const ProductField<T>& field : fields_) field.check(*backend_, contender.name);
  }

 private:
  void add(const Layout& layout, Profile before, Profile after) {
    const Bytes memory = backend_->allocate(layout.size() * std::int64_t{sizeof(T)}, buffers_);
    fields_.push_back({layout, memory, std::move(before), std::move(after)});
  }

  Backend* backend_;
  Buffers buffers_;
  std::vector<ProductField<T>> fields_;
};

/// The three velocities of a channel on a C grid, a tracer, and the surface.
std::vector<Layout> channel_layouts(const Layout& cells) {
  const Extents& n = cells.extents();
  return {cells, cells.resized({n[0], n[1] + 1, n[2]}), cells.resized({n[0], n[1], n[2] + 1}),
          cells, cells.section({{}, {}, -1})};
}

/// No slip for the velocities, and no flux for the others.
std::vector<Walls> channel_walls() {
  using enum Wall;
  return {{none, antisymmetric, antisymmetric},
          {none, antireflect, antisymmetric},
          {none, antisymmetric, antireflect},
          {none, symmetric, symmetric},
          {none, symmetric, symmetric}};
}

template <class T>
Workload variant_workload(Backend& backend, const Layout& cells, const Case& which,
                          const Baselines& baselines) {
  const Context& context = backend.context();
  const bool adds = which.halo_variant == HaloVariant::sum;
  const std::vector<Layout> layouts =
      adds ? std::vector(which.fields, cells) : channel_layouts(cells);
  const HaloOptions plain{.periodic = {true, adds, adds},
                          .fields = static_cast<int>(layouts.size())};
  HaloOptions options = plain;
  options.walls_by_layout =
      which.halo_variant == HaloVariant::walls ? channel_walls() : std::vector<Walls>();

  std::shared_ptr<detail::HaloCalls<T>> plan;
  Fieldset<T> own(backend, which);
  for (std::size_t f = 0; f < layouts.size(); ++f) {
    if (adds) {
      own.add_summed(cells);
    } else {
      own.add_filled(layouts[f], plain.periodic,
                     options.walls_by_layout.empty() ? Walls() : options.walls_by_layout[f]);
    }
  }
  if (adds) {
    plan = std::make_shared<HaloSum<T>>(context, cells, options);
  } else {
    plan = std::make_shared<Halo<T>>(context, layouts, options);
  }

  Workload work;
  work.bytes = plan->info().sent_bytes * (adds ? which.fields : 1);
  work.routes.include(plan->info());
  work.contenders.push_back(own.contender("gridloom", Role::library, plan));
  const PlainCopy ghosts{backend.allocate(work.bytes, which.buffers).data(),
                         backend.allocate(work.bytes, which.buffers).data(), work.bytes};
  for (const Contender& limit : copy_limits(backend, {ghosts})) work.contenders.push_back(limit);
  std::map<std::string, Fieldset<T>> fields_of{{"gridloom", own}};
  const auto add_baseline = [&](const std::string& name, const AxisList<bool>& periodic) {
    if (!baselines.mpi) return;
    Fieldset<T>& equal = fields_of.try_emplace(name, backend, which).first->second;
    for (int f = 0; f < plain.fields; ++f) equal.add_filled(cells, periodic);
    const HaloOptions same{.periodic = periodic, .fields = plain.fields};
    work.contenders.push_back(
        equal.contender(name, Role::baseline, std::make_shared<Halo<T>>(context, cells, same)));
  };
  add_baseline(adds ? "Halo" : "Halo of five equal fields", plain.periodic);
  // With walls every ghost is filled, and so it is in a periodic box.
  if (which.halo_variant == HaloVariant::walls) {
    add_baseline("the same, periodic on all axes", {true, true, true});
  }

  if (!adds) {
    work.notes.emplace_back("only x is periodic; the fields are u, v, w, a tracer and a surface");
  }
  work.check = [fields_of](const Contender& contender) {
    fields_of.at(contender.name).check(contender);
  };
  return work;
}

}  // namespace

Workload halo_variant_workload(Backend& backend, const Layout& cells, const Case& which,
                               const Baselines& baselines) {
  return (which.element_bytes == 4 ? variant_workload<float>
                                   : variant_workload<double>)(backend, cells, which, baselines);
}

}  // namespace gridloom::cli
