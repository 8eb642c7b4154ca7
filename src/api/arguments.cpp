#include "api/arguments.hpp"

#include <vector>

#include "api/access.hpp"
#include "executor/claim.hpp"
#include "support/integer.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::detail {

void check_layout(const Runtime& runtime, const char* name, const geometry::Placement& placement,
                  std::int64_t element_bytes, group::Shared& shared) {
  const group::Group& world = runtime.world();
  if (placement.decomposition().ranks() != world.size() || placement.rank() != world.rank()) {
    refuse("{} was made for rank {} of {}, but this context has {} ranks", name, placement.rank(),
           placement.decomposition().ranks(), world.size());
  }
  executor::check_size(name, placement, element_bytes);
  shared.add(name, placement.describe_shared());
}

void check_fits(Runtime& runtime, const char* name, const geometry::Placement& placement,
                std::int64_t element_bytes) {
  const executor::Resources& resources = runtime.resources();
  const Extents& halo = placement.options().halo;
  double cells = 0;
  for (const int rank :
       resources.on_device() ? std::vector{placement.rank()} : resources.heap.mapped_ranks()) {
    const Box box = placement.decomposition().box(rank);
    double stored = box.empty() ? 0 : 1;
    for (int a = 0; a < box.axes(); ++a) stored *= static_cast<double>(box.extent(a) + 2 * halo[a]);
    cells += stored;
  }
  const double needed = cells * static_cast<double>(element_bytes) / gib;
  if (needed < 1) return;  // Asking a GPU for its size is slow.
  const double capacity =
      static_cast<double>(resources.on_device() ? device::properties(resources.gpu).memory_bytes
                                                : symmetric::host_pages(false)->capacity()) /
      gib;
  if (needed <= capacity) return;
  fail(ErrorKind::out_of_memory,
       "{} with extents {} is too large: it needs {:.1f} GiB with halo {}, and this {} has "
       "{:.1f} GiB of memory",
       name, to_string(placement.decomposition().extents()), needed, to_string(halo),
       resources.on_device() ? "GPU" : "node", capacity);
}

FieldCheck::FieldCheck(const geometry::Placement& placement, std::int64_t element_bytes)
    : requirements_{.in = {placement, element_bytes},
                    .out = {placement, element_bytes},
                    .single_span = true} {}

void FieldCheck::admit(Runtime& runtime, Field field, bool is_written, Stream stream) {
  executor::check_arguments(runtime.resources(), requirements_, {&field, 1}, {&field, 1}, checked_);
  executor::Claim::await(runtime.resources(), {field.data, requirements_.out, is_written}, stream);
}

std::shared_ptr<executor::Workspace> workspace_for(const Runtime& runtime,
                                                   const std::optional<Workspace>& given) {
  if (!given) return runtime.workspace();
  if (Access::runtime(*given).get() != &runtime) refuse("workspace belongs to another context");
  return Access::workspace(*given);
}

void check_fields(int fields, group::Shared& shared) {
  if (fields < 1 || fields > kernels::max_fields) {
    refuse("fields = {} must be from 1 to {}", fields, kernels::max_fields);
  }
  shared.add("fields", fields);
}

std::string numbered(Runtime& runtime, const char* kind) {
  return fmt::format("{} #{}", kind, runtime.count_plan());
}

}  // namespace gridloom::detail
