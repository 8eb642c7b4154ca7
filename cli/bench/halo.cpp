// One periodic exchange on X pencils, of faces, edges and corners.
#include <memory>

#include <gridloom/halo.hpp>

#include "bench/baseline/neighbours.hpp"
#include "bench/baseline/synchronised_puts.hpp"
#include "bench/copy_limit.hpp"
#include "bench/element.hpp"
#include "bench/oracle.hpp"
#include "bench/workload.hpp"

namespace gridloom::cli {
namespace {

using Fields = std::vector<Bytes>;

template <class T>
Contender library(Backend& backend, const Layout& layout, const Fields& fields, Routes& routes) {
  const HaloOptions options{.periodic = {true, true, true},
                            .fields = static_cast<int>(fields.size())};
  const auto plan = std::make_shared<Halo<T>>(backend.context(), layout, options);
  routes.include(plan->info());
  std::vector<std::span<T>> typed;
  for (const Bytes field : fields) typed.push_back(elements_of<T>(field));
  const auto step = [plan, typed, stream = backend.stream()] { plan->run(typed, stream); };
  return {"gridloom", Role::library, {step}};
}

Contender send_and_receive(Backend& backend, const Pencils& pencils, const Layout& layout,
                           const Fields& fields, int element_bytes) {
  const auto plan = std::make_shared<baseline::Neighbours>(backend, layout, pencils.ranks(), fields,
                                                           element_bytes);
  return {"MPI_Isend/Irecv", Role::baseline, {[plan] { plan->run(); }}};
}

/// Why the MPI baseline cannot do this case, or nothing.
std::string baseline_obstacle(const Pencils& pencils, const Case& which, std::int64_t ghost_bytes) {
  const Extents parts{1, pencils.ranks()[0], pencils.ranks()[1]};
  for (int a = 0; a < 3; ++a) {
    if (which.width > which.size[a] / parts[a]) return "the halo is wider than a neighbour";
  }
  return baseline::fits_mpi_counts(ghost_bytes) ? "" : "too large for MPI's 32-bit counts";
}

void check(const Contender& contender, Backend& backend, const Layout& layout, const Fields& fields,
           int element_bytes) {
  for (Oracle oracle{element_bytes}; const Bytes field : fields) {
    backend.write(field, [&](Bytes host) { oracle.fill(layout, host); });
    ++oracle.field;
  }
  contender.run_cycle();
  for (Oracle oracle{element_bytes}; const Bytes field : fields) {
    oracle.check(layout, backend.read(field), contender.name);
    ++oracle.field;
  }
}

}  // namespace

Workload halo_workload(Backend& backend, const Pencils& pencils, const Case& which,
                       const Baselines& baselines) {
  const int element_bytes = which.element_bytes;
  const Layout layout = pencils.along(0, {.halo = Extents::filled(3, which.width)});
  if (which.halo_variant != HaloVariant::plain) {
    return halo_variant_workload(backend, layout, which, baselines);
  }
  Fields fields;
  for (int f = 0; f < which.fields; ++f) {
    fields.push_back(backend.allocate(layout.size() * element_bytes, which.buffers));
  }

  Workload work;
  work.bytes = (layout.size() - layout.box().volume()) * element_bytes * which.fields;
  work.contenders.push_back(with_element(
      element_bytes, [&]<class T>() { return library<T>(backend, layout, fields, work.routes); }));

  const PlainCopy ghosts{backend.allocate(work.bytes, which.buffers).data(),
                         backend.allocate(work.bytes, which.buffers).data(), work.bytes};
  for (const Contender& limit : copy_limits(backend, {ghosts})) work.contenders.push_back(limit);

  if (baselines.synchronised_puts) {
    baseline::add_synchronised_puts(work, backend, {{layout, layout, fields, fields, which.width}},
                                    element_bytes);
  }
  if (baselines.mpi) {
    if (const std::string why = baseline_obstacle(pencils, which, work.bytes); why.empty()) {
      work.contenders.push_back(send_and_receive(backend, pencils, layout, fields, element_bytes));
    } else {
      work.notes.push_back("no MPI baseline: " + why);
    }
  }

  work.check = [&backend, layout, fields, element_bytes](const Contender& contender) {
    check(contender, backend, layout, fields, element_bytes);
  };
  return work;
}

}  // namespace gridloom::cli
