#include "handles.hpp"

#include <cstdint>
#include <mutex>
#include <unordered_map>

namespace gridloom::c {
namespace {

struct Table {
  std::mutex mutex;
  std::uintptr_t latest = 0;
  std::unordered_map<const void*, std::any> entries;
};

/// Never destroyed, so that handles may be used at exit, or left alive.
Table& table() {
  static auto* const only = new Table;
  return *only;
}

}  // namespace

void* add_entry(std::any owner) {
  const std::lock_guard lock(table().mutex);
  void* const handle = reinterpret_cast<void*>(++table().latest);
  table().entries.emplace(handle, std::move(owner));
  return handle;
}

const std::any* find_entry(const void* handle) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().entries.find(handle);
  return found != table().entries.end() ? &found->second : nullptr;
}

void remove_entry(const void* handle) {
  std::unique_lock lock(table().mutex);
  const auto entry = table().entries.extract(handle);
  lock.unlock();  // Other threads need not wait for the object's destructor.
}

}  // namespace gridloom::c
