// A sum of doubles on X pencils, beside a copy of them.
#include <memory>
#include <stdexcept>

#include <gridloom/reduce.hpp>

#include "bench/copy_limit.hpp"
#include "bench/element.hpp"
#include "bench/workload.hpp"
#include "support/text.hpp"

namespace gridloom::cli {
namespace {

/// A cell is the product of these over its axes, so a sum is the product of their sums. Every such
/// sum is exact in doubles, up to 10^13 cells.
double factor_at(int axis, std::int64_t index) { return 0.25 * ((index + axis) % 11 - 3); }

void check_sums(const Layout& layout, const Layout& result, std::span<const double> sums) {
  std::string wrong;
  for_each_cell(result.box(), [&](const Extents& place) {
    double expected = 1;
    for (int a = 0; a < place.size(); ++a) {
      const std::int64_t count = result.extents()[a] == 1 ? layout.extents()[a] : 1;
      double along = 0;
      for (std::int64_t i = 0; i < count; ++i) along += factor_at(a, place[a] + i);
      expected *= along;
    }
    const double found = sums[result.index(place)];
    if (found == expected) return;
    wrong = fmt::format("the sum at {} is {}, and not {}", to_string(place), found, expected);
  });
  if (!wrong.empty()) throw std::runtime_error(wrong);
}

}  // namespace

Workload reduce_workload(Backend& backend, const Pencils& pencils, const Case& which,
                         const Baselines& /*baselines*/) {
  const Layout layout = pencils.along(0, {.halo = Extents::filled(3, which.width)});
  ReduceOptions options;
  for (const char axis : which.summed_axes) options.axes.push_back(axis - 'x');
  const auto plan =
      std::make_shared<Reduce<double>>(backend.context(), layout, ReduceOp::sum, options);
  const Bytes field = backend.allocate(layout.size() * 8, which.buffers);
  const Bytes sums = backend.allocate(plan->result().size() * 8);
  backend.write(field, [&](Bytes host) {
    for_each_cell(layout.box(), [&](const Extents& cell) {
      elements_of<double>(host)[layout.index(cell)] =
          factor_at(0, cell[0]) * factor_at(1, cell[1]) * factor_at(2, cell[2]);
    });
  });

  Workload work;
  work.bytes = layout.box().volume() * 8;
  work.routes.include(plan->info());
  const auto step = [=, stream = backend.stream()] {
    plan->run(elements_of<const double>(field), elements_of<double>(sums), stream);
  };
  work.contenders.push_back({"gridloom", Role::library, {step}});
  const PlainCopy copy{field.data(), backend.allocate(work.bytes, which.buffers).data(),
                       work.bytes};
  for (const Contender& limit : copy_limits(backend, {copy})) work.contenders.push_back(limit);

  work.check = [=, &backend](const Contender& contender) {
    contender.run_cycle();
    check_sums(layout, plan->result(), elements_of<const double>(backend.read(sums)));
  };
  return work;
}

}  // namespace gridloom::cli
