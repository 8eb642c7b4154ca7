// What the constructors of all plans check. Each runs within `Runtime::construct`.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gridloom/workspace.hpp>

#include "api/runtime.hpp"

namespace gridloom::detail {

void check_layout(const Runtime& runtime, const char* name, const geometry::Placement& placement,
                  std::int64_t element_bytes, group::Shared& shared);

/// The one that was `given`, or else the context's.
std::shared_ptr<exchange::Workspace> workspace_for(const Runtime& runtime,
                                                   const std::optional<Workspace>& given);

/// The kind of plan, and which of its context's plans it is, counted from 1.
std::string numbered(Runtime& runtime, const char* kind);

}  // namespace gridloom::detail
