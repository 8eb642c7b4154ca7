#include "descriptor.hpp"

#include <limits>

#include "backends.hpp"
#include "buffers.hpp"

namespace gridloom::cudecomp {
namespace {

/// A workspace up to this size is cheaper to keep than to do without.
constexpr std::int64_t small_pencil_bytes = 4 << 20;

constexpr const char* work_out_of_reach =
    "a rank did not make the same call, or on a GPU only some ranks have changed to a `work` that "
    "is not from cudecompMalloc, which needs GRIDLOOM_CUDECOMP_OWN_WORKSPACE=1";

/// Only a buffer's length is known. Other memory is taken to be long enough.
template <class T, class Void>
std::span<T> span_at(Void* address) {
  const std::optional<Tail> tail = tail_of(address);
  const std::size_t bytes = tail ? tail->bytes : std::numeric_limits<std::ptrdiff_t>::max() / 2;
  return {static_cast<T*>(address), bytes / sizeof(T)};
}

/// A refusal fails a plan for good, so the next call must make another.
template <class Cache, class Call>
void forget_if_refused(Cache& cache, typename Cache::iterator entry, const Call& call) {
  try {
    call();
  } catch (const Error&) {
    cache.erase(entry);
    throw;
  }
}

}  // namespace

Descriptor::Descriptor(Team& team, const Config& config)
    : team_(team),
      grid_(config, team.rank()),
      transposing_(team.venue(find(transpose_backends, config.transpose_comm_backend)->protocol)),
      updating_(team.venue(find(halo_backends, config.halo_comm_backend)->protocol)) {
  for (int axis = 0; axis < 3; ++axis) {
    pencils_.emplace_back(*context(), config.gdims, grid_.box(axis));
  }
}

Layout Descriptor::layout(int axis, const Margins& margins) const {
  return pencils_[axis].with(layout_options(grid_.config(), axis, margins));
}

bool Descriptor::is_in_reach(const void* work) const {
  const std::optional<Tail> tail = tail_of(work);
  return tail && tail->context == context().get();
}

template <class T>
Descriptor::CachedTranspose<T> Descriptor::plan_transpose(const TransposeCall& call,
                                                          bool own_workspace) {
  // Peers write straight into outputs that have the planned margins, so those are this call's. But
  // a plan's halo extents must be the same on all ranks.
  Margins from = call.from;
  Margins to = call.to;
  std::vector<std::int64_t> halos(from.halo.begin(), from.halo.end());
  halos.insert(halos.end(), to.halo.begin(), to.halo.end());
  if (team_.first_difference(halos) >= 0) from.halo = to.halo = {};

  const AxisPair axes = transposes[call.direction];
  Transpose<T> plan(*context(), layout(axes.from, from), layout(axes.to, to),
                    {.symmetric_only = !own_workspace,
                     .max_fields = 1,
                     .sync = transposing_.sync,
                     .exit_on_failure = true});
  const bool needs_reach =
      !own_workspace && !team_.all(plan.info().direct_peers == 0, "a rank did not finish planning");
  return {std::move(plan), needs_reach};
}

template <class T>
void Descriptor::transpose(std::map<Direction, CachedTranspose<T>>& cache,
                           const TransposeCall& call) {
  const AxisPair axes = transposes[call.direction];
  auto entry = cache.find(call.direction);
  const bool is_first = entry == cache.end();
  if (is_first) {
    const bool own_workspace =
        grid_.largest_pencil(axes.to) <= small_pencil_bytes / std::int64_t{sizeof(T)} ||
        variable("GRIDLOOM_CUDECOMP_OWN_WORKSPACE") == "1";
    entry = cache.emplace(call.direction, plan_transpose<T>(call, own_workspace)).first;
  }

  // Getting a workspace takes all ranks. On the host, where the call waits for peers anyway, they
  // vote each time. On a GPU, a rank whose `work` is still in reach only enqueues.
  CachedTranspose<T>& cached = entry->second;
  if (cached.needs_reach) {
    const bool in_reach = is_in_reach(call.work);
    const bool votes = is_first || !in_reach || context()->memory() == Memory::host;
    if (votes && !team_.all(in_reach, work_out_of_reach)) cached = plan_transpose<T>(call, true);
  }

  if (const std::array margins{call.from, call.to}; cached.margins != margins) {
    cached.plan.restride(layout(axes.from, call.from), layout(axes.to, call.to));
    cached.margins = margins;
  }
  forget_if_refused(cache, entry, [&] {
    cached.plan.lend(span_at<std::byte>(call.work));
    cached.plan.run(span_at<const T>(call.input), span_at<T>(call.output), call.stream);
  });
}

template <class T>
void Descriptor::update_halos(std::map<HaloKey, CachedHalo<T>>& cache, const HaloCall& call) {
  const HaloKey key{call.axis, call.dim, call.periodic, call.margins.halo};
  auto entry = cache.find(key);
  if (entry == cache.end()) {
    HaloOptions options{.periodic = {false, false, false},
                        .axes = {call.dim},
                        .span_ghosts = true,
                        .max_fields = 1,
                        .sync = updating_.sync,
                        .exit_on_failure = true};
    options.periodic[call.dim] = call.periodic;
    Halo<T> plan(*updating_.context, layout(call.axis, call.margins), options);
    entry = cache.emplace(key, CachedHalo<T>{std::move(plan), call.margins.padding}).first;
  }

  CachedHalo<T>& cached = entry->second;
  if (cached.padding != call.margins.padding) {
    cached.plan.restride(layout(call.axis, call.margins));
    cached.padding = call.margins.padding;
  }
  forget_if_refused(cache, entry, [&] {
    cached.plan.lend(span_at<std::byte>(call.work));
    cached.plan.run(span_at<T>(call.field), call.stream);
  });
}

template <class Visit>
void Descriptor::with_plans(std::int64_t element_bytes, const Visit& visit) {
  element_bytes == 4 ? visit(narrow_) : element_bytes == 8 ? visit(middle_) : visit(wide_);
}

void Descriptor::run(std::int64_t element_bytes, const TransposeCall& call) {
  with_plans(element_bytes, [&](auto& plans) { transpose(plans.transposes, call); });
}

void Descriptor::run(std::int64_t element_bytes, const HaloCall& call) {
  with_plans(element_bytes, [&](auto& plans) { update_halos(plans.halos, call); });
}

}  // namespace gridloom::cudecomp
