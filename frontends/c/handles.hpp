// A handle is a number that is never given out twice, not an address. So one that has been
// destroyed is refused, and cannot come to stand for a newer object.
#pragma once

#include <any>
#include <memory>
#include <optional>
#include <utility>

#include <gridloom/gridloom.h>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/workspace.hpp>

#include "boundary.hpp"

// Each handle's struct only names the type of its object.

struct gridloom_context {
  using Object = gridloom::Context;
};

struct gridloom_layout {
  using Object = gridloom::Layout;
};

struct gridloom_workspace {
  using Object = gridloom::Workspace;
};

namespace gridloom::c {

// The table of all handles, which any thread may use. An entry is an `Owner`.
GRIDLOOM_API void* add_entry(std::any owner);
GRIDLOOM_API const std::any* find_entry(const void* handle);
GRIDLOOM_API void remove_entry(const void* handle);

template <class Handle>
using Owner = std::shared_ptr<typename Handle::Object>;

template <class Handle, class... Args>
void create(Handle** handle, Args&&... args) {
  *handle = static_cast<Handle*>(
      add_entry(std::make_shared<typename Handle::Object>(std::forward<Args>(args)...)));
}

template <class Handle>
typename Handle::Object& object_of(const char* name, const Handle* handle) {
  if (handle == nullptr) refuse("{} is null", name);
  const auto* const owner = std::any_cast<Owner<Handle>>(find_entry(handle));
  if (owner == nullptr) refuse("{} has been destroyed, or is not a handle of this type", name);
  return **owner;
}

template <class Handle>
std::optional<typename Handle::Object> optional_object_of(const char* name, const Handle* handle) {
  if (handle == nullptr) return std::nullopt;
  return object_of(name, handle);
}

/// Does nothing unless `handle` is alive.
template <class Handle>
void destroy(const Handle* handle) {
  if (std::any_cast<Owner<Handle>>(find_entry(handle)) != nullptr) remove_entry(handle);
}

}  // namespace gridloom::c
