#include "api/arguments.hpp"

#include "api/access.hpp"

namespace gridloom::detail {

void check_layout(const Runtime& runtime, const char* name, const geometry::Placement& placement,
                  std::int64_t element_bytes, group::Shared& shared) {
  const group::Group& world = runtime.world();
  if (placement.decomposition().ranks() != world.size() || placement.rank() != world.rank()) {
    refuse("{} was made for rank {} of {}, but this context has {} ranks", name, placement.rank(),
           placement.decomposition().ranks(), world.size());
  }
  exchange::check_size(name, placement, element_bytes);
  shared.add(name, placement.describe_shared());
}

std::shared_ptr<exchange::Workspace> workspace_for(const Runtime& runtime,
                                                   const std::optional<Workspace>& given) {
  if (!given) return runtime.workspace();
  if (Access::runtime(*given).get() != &runtime) refuse("workspace belongs to another context");
  return Access::workspace(*given);
}

std::string numbered(Runtime& runtime, const char* kind) {
  return fmt::format("{} #{}", kind, runtime.count_plan());
}

}  // namespace gridloom::detail
