#include "descriptor.hpp"

#include <limits>

#include <gridloom/pencils.hpp>

#include "../common/environment.hpp"
#include "backends.hpp"
#include "buffers.hpp"

namespace gridloom::cudecomp {
namespace {

/// A workspace up to this size is cheaper to keep than to do without.
constexpr std::int64_t small_pencil_bytes = 4 << 20;

constexpr const char* work_out_of_reach =
    "a rank did not make the same call, or on a GPU only some ranks have changed to a `work` that "
    "is not from cudecompMalloc, which needs GRIDLOOM_CUDECOMP_OWN_WORKSPACE=1";

/// Its size counts elements. Only a buffer's is known: other memory is taken to be long enough.
template <class Byte, class Void>
std::span<Byte> span_at(Void* address, std::int64_t element_bytes = 1) {
  const std::optional<Tail> tail = tail_of(address);
  const std::size_t bytes = tail ? tail->bytes : std::numeric_limits<std::ptrdiff_t>::max() / 2;
  return {static_cast<Byte*>(address), bytes / element_bytes};
}

detail::PlanTerms terms_for(const Venue& venue) {
  return {.tight = true, .sync = venue.sync, .exit_on_failure = true};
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
      updating_(team.venue(find(halo_backends, config.halo_comm_backend)->protocol)) {}

Layout Descriptor::layout(int axis, const Margins& margins) {
  // Not in the constructor, since a grid may be too large to plan on and still be asked about.
  if (pencils_.empty()) {
    const Config& config = grid_.config();
    const bool by_columns = config.rank_order == CUDECOMP_RANK_ORDER_COL_MAJOR;
    const Pencils pencils(
        *context(), config.gdims,
        {config.pdims, by_columns ? RankOrder::column_major : RankOrder::row_major});
    for (int a = 0; a < 3; ++a) pencils_.push_back(pencils.cut(a, grid_.cuts(a)));
  }
  return pencils_[axis].with(layout_options(grid_.config(), axis, margins));
}

bool Descriptor::is_in_reach(const void* work) const {
  const std::optional<Tail> tail = tail_of(work);
  return tail && tail->context == context().get();
}

Descriptor::CachedTranspose Descriptor::plan_transpose(std::int64_t element_bytes,
                                                       const TransposeCall& call,
                                                       bool own_workspace) {
  // Peers write straight into outputs that have the planned margins, so those are this call's. But
  // a plan's halo extents must be the same on all ranks.
  Margins from = call.from;
  Margins to = call.to;
  std::vector<std::int64_t> halos(from.halo.begin(), from.halo.end());
  halos.insert(halos.end(), to.halo.begin(), to.halo.end());
  if (team_.first_difference(halos) >= 0) from.halo = to.halo = {};

  const AxisPair axes = transposes[call.direction];
  detail::UntypedPlan plan(*context(), layout(axes.from, from), layout(axes.to, to), element_bytes,
                           {.symmetric_only = !own_workspace}, terms_for(transposing_));
  const bool needs_reach =
      !own_workspace && !team_.all(plan.info().direct_peers == 0, "a rank did not finish planning");
  return {std::move(plan), needs_reach};
}

void Descriptor::run(std::int64_t element_bytes, const TransposeCall& call) {
  const AxisPair axes = transposes[call.direction];
  const TransposeKey key{element_bytes, call.direction};
  auto entry = transposes_.find(key);
  const bool is_first = entry == transposes_.end();
  if (is_first) {
    const bool own_workspace =
        grid_.largest_pencil(axes.to) <= small_pencil_bytes / element_bytes ||
        is_on("GRIDLOOM_CUDECOMP_OWN_WORKSPACE");
    entry = transposes_.emplace(key, plan_transpose(element_bytes, call, own_workspace)).first;
  }

  // Getting a workspace takes all ranks. On the host, where the call waits for peers anyway, they
  // vote each time. On a GPU, a rank whose `work` is still in reach only enqueues.
  CachedTranspose& cached = entry->second;
  if (cached.needs_reach) {
    const bool in_reach = is_in_reach(call.work);
    const bool votes = is_first || !in_reach || context()->memory() == Memory::host;
    if (votes && !team_.all(in_reach, work_out_of_reach)) {
      superseded_.push_back(std::exchange(cached, plan_transpose(element_bytes, call, true)).plan);
    }
  }

  if (const std::array margins{call.from, call.to}; cached.margins != margins) {
    detail::restride(cached.plan, layout(axes.from, call.from), layout(axes.to, call.to));
    cached.margins = margins;
  }
  const auto input = span_at<const std::byte>(call.input, element_bytes);
  const auto output = span_at<std::byte>(call.output, element_bytes);
  detail::lend(cached.plan, span_at<std::byte>(call.work));
  forget_if_refused(transposes_, entry, [&] {
    cached.plan.run_fields({&input, 1}, {&output, 1}, call.stream);
  });
}

Descriptor::CachedHalo Descriptor::plan_halo(std::int64_t element_bytes, const HaloCall& call) {
  HaloOptions options{.periodic = {false, false, false}, .axes = {call.dim}, .span_ghosts = true};
  options.periodic[call.dim] = call.periodic;
  return {{*updating_.context, layout(call.axis, call.margins), element_bytes, options,
           terms_for(updating_)},
          call.margins.padding};
}

void Descriptor::run(std::int64_t element_bytes, const HaloCall& call) {
  const HaloKey key{element_bytes, call.axis, call.dim, call.periodic, call.margins.halo};
  auto entry = halos_.find(key);
  if (entry == halos_.end()) entry = halos_.emplace(key, plan_halo(element_bytes, call)).first;

  CachedHalo& cached = entry->second;
  if (cached.padding != call.margins.padding) {
    const Layout padded = layout(call.axis, call.margins);
    detail::restride(cached.plan, padded, padded);
    cached.padding = call.margins.padding;
  }
  const auto field = span_at<std::byte>(call.field, element_bytes);
  detail::lend(cached.plan, span_at<std::byte>(call.work));
  forget_if_refused(halos_, entry, [&] {
    cached.plan.run_fields({&field, 1}, {&field, 1}, call.stream);
  });
}

}  // namespace gridloom::cudecomp
