// What the handles stand for, where more than one file needs to know.
#pragma once

#include <optional>

#include <gridloom/gridloom.h>
#include <gridloom/context.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/workspace.hpp>

struct gridloom_context {
  gridloom::Context context;
};

struct gridloom_layout {
  gridloom::Layout layout;
};

struct gridloom_workspace {
  gridloom::Workspace workspace;
};

namespace gridloom::c {

inline std::optional<Workspace> to_workspace(const gridloom_workspace* handle) {
  return handle != nullptr ? std::optional(handle->workspace) : std::nullopt;
}

}  // namespace gridloom::c
