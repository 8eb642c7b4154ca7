// The cycle X-Y-Z-Y-X.
#include <algorithm>
#include <array>
#include <memory>

#include <gridloom/transpose.hpp>

#include "bench/baseline/alltoall.hpp"
#include "bench/baseline/synchronised_puts.hpp"
#include "bench/copy_limit.hpp"
#include "bench/element.hpp"
#include "bench/oracle.hpp"
#include "bench/workload.hpp"

namespace gridloom::cli {
namespace {

struct Pencil {
  int axis;
  Layout layout;
  Bytes memory;
};

struct Transposition {
  Pencil from;
  Pencil to;
};

using Cycle = std::array<Transposition, 4>;

Layout layout_along(const Pencils& pencils, int axis, PencilOrder order) {
  if (order == PencilOrder::natural) return pencils.along(axis);
  return pencils.along(axis, {.order = {axis, (axis + 1) % 3, (axis + 2) % 3}});
}

/// Each pencil gets a buffer that could hold any of the three.
Cycle make_cycle(Backend& backend, const Pencils& pencils, const Case& which) {
  std::int64_t cells = 0;
  for (int axis = 0; axis < 3; ++axis) cells = std::max(cells, pencils.along(axis).size());
  const auto pencil = [&](int axis) {
    return Pencil{axis, layout_along(pencils, axis, which.order),
                  backend.allocate(cells * which.element_bytes, which.buffers)};
  };
  const Pencil x = pencil(0);
  const Pencil y = pencil(1);
  const Pencil z = pencil(2);
  return {{{x, y}, {y, z}, {z, y}, {y, x}}};
}

Cycle in_place(Cycle cycle) {
  const Bytes memory = cycle[0].from.memory;
  for (Transposition& each : cycle) each.from.memory = each.to.memory = memory;
  return cycle;
}

template <class T>
Contender library(Backend& backend, const Cycle& cycle, Routes& routes) {
  Contender contender{"gridloom", Role::library};
  for (const auto& [from, to] : cycle) {
    const auto plan = std::make_shared<Transpose<T>>(backend.context(), from.layout, to.layout);
    routes.include(plan->info());
    contender.steps.push_back([plan, in = elements_of<T>(from.memory),
                               out = elements_of<T>(to.memory),
                               stream = backend.stream()] { plan->run(in, out, stream); });
  }
  return contender;
}

Contender alltoall(Backend& backend, const Pencils& pencils, const Cycle& cycle,
                   int element_bytes) {
  Contender contender{"MPI_Alltoallv", Role::baseline};
  const baseline::MessageBuffers buffers(backend, std::ssize(cycle[0].from.memory));
  for (const auto& [from, to] : cycle) {
    const int grid_axis = std::min(from.axis, to.axis);
    const auto plan = std::make_shared<baseline::Alltoall>(
        backend, buffers, from.layout, to.layout, pencils.ranks(), grid_axis, element_bytes);
    contender.steps.push_back(
        [plan, in = from.memory.data(), out = to.memory.data()] { plan->run(in, out); });
  }
  return contender;
}

void check(const Contender& contender, Backend& backend, const Cycle& cycle, const Oracle& oracle) {
  const Pencil& first = cycle[0].from;
  backend.write(first.memory, [&](Bytes host) { oracle.fill(first.layout, host); });
  for (std::size_t step = 0; step < cycle.size(); ++step) {
    const auto& [from, to] = cycle[step];
    // On the way back the destination still holds the right answer.
    if (to.memory.data() != from.memory.data()) backend.clear(to.memory);
    contender.steps[step]();
    oracle.check(to.layout, backend.read(to.memory),
                 contender.name + " from " + "XYZ"[from.axis] + " to " + "XYZ"[to.axis]);
  }
}

}  // namespace

Workload transpose_workload(Backend& backend, const Pencils& pencils, const Case& which,
                            const Baselines& baselines) {
  const Cycle cycle = make_cycle(backend, pencils, which);
  const Cycle library_cycle = which.buffers == Buffers::in_place ? in_place(cycle) : cycle;

  Workload work;
  work.contenders.push_back(with_element(which.element_bytes, [&]<class T>() {
    return library<T>(backend, library_cycle, work.routes);
  }));

  std::vector<PlainCopy> copies;
  for (const auto& [from, to] : cycle) {
    copies.push_back(
        {from.memory.data(), to.memory.data(), to.layout.size() * which.element_bytes});
    work.bytes += copies.back().bytes;
  }
  for (const Contender& limit : copy_limits(backend, copies)) work.contenders.push_back(limit);

  if (baselines.synchronised_puts) {
    std::vector<baseline::Exchange> exchanges;
    for (const auto& [from, to] : cycle) {
      exchanges.push_back({from.layout, to.layout, {from.memory}, {to.memory}});
    }
    baseline::add_synchronised_puts(work, backend, exchanges, which.element_bytes);
  }
  if (baselines.mpi &&
      baseline::fits_mpi_counts(std::ssize(cycle[0].from.memory) / which.element_bytes)) {
    work.contenders.push_back(alltoall(backend, pencils, cycle, which.element_bytes));
  } else if (baselines.mpi) {
    work.notes.emplace_back("no MPI baseline: a pencil is too large for MPI's 32-bit counts");
  }
  if (which.buffers == Buffers::in_place) work.notes.emplace_back("only gridloom works in place");

  work.check = [&backend, cycle, library_cycle,
                oracle = Oracle{which.element_bytes}](const Contender& contender) {
    check(contender, backend, contender.role == Role::library ? library_cycle : cycle, oracle);
  };
  return work;
}

}  // namespace gridloom::cli
