#include <gridloom/context.hpp>
#include <gridloom/workspace.hpp>

#include "api/access.hpp"
#include "api/runtime.hpp"
#include "group/caller.hpp"
#include "support/settings.hpp"
#include "transport/table.hpp"

namespace gridloom {
namespace {

/// Reporting a bad setting takes a group, and making that takes a timeout.
double startup_timeout(const ContextOptions& options) {
  try {
    return *resolve(options).timeout;
  } catch (const Error&) {
    return 600;
  }
}

}  // namespace

using detail::Access;

const char* version() noexcept { return GRIDLOOM_VERSION; }

Context::Context(MPI_Comm comm, const ContextOptions& options)
    : runtime_(detail::Runtime::make(group::Group::duplicate(comm, startup_timeout(options)),
                                     options)) {}

Context::Context(const Bootstrap& bootstrap, const ContextOptions& options)
    : runtime_(detail::Runtime::make(transport::connect(bootstrap, startup_timeout(options)),
                                     options)) {}

int Context::rank() const { return Access::runtime(*this)->world().rank(); }
int Context::size() const { return Access::runtime(*this)->world().size(); }
Memory Context::memory() const { return options().memory; }
const ContextOptions& Context::options() const { return Access::runtime(*this)->options(); }
std::int64_t Context::workspace_bytes() const { return Access::runtime(*this)->workspace_bytes(); }

void Context::progress() const {
  group::refuse_forked_child();
  while (group::advance_all()) {
  }
}

void Context::synchronize(Stream stream) const { Access::runtime(*this)->synchronize(stream); }
void Context::close() { Access::runtime(*this)->close(); }

void detail::take_least(const Context& context, std::span<std::int64_t> values) {
  Access::runtime(context)->require_open();
  Access::runtime(context)->world().reduce(values, group::Reduction::min);
}

void detail::refuse_on(const Bootstrap& bootstrap, const Error& refusal) {
  group::all_or_none(*transport::connect(bootstrap, startup_timeout({})), "Context",
                     [&] { throw Error(refusal); });
}

Workspace::Workspace(const Context& context) : runtime_(Access::runtime(context)) {
  const auto selected = runtime_->select();
  runtime_->construct("Workspace", [](group::Shared&) {});
  workspace_ = runtime_->make_workspace();
}

std::int64_t Workspace::bytes() const { return workspace_ ? workspace_->bytes() : 0; }

}  // namespace gridloom
