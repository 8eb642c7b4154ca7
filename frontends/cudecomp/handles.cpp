#include "handles.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include <gridloom/process.hpp>

namespace gridloom::cudecomp {
namespace {

struct Handles {
  std::mutex mutex;
  std::map<cudecompHandle_t, std::unique_ptr<Handle>> live;
};

/// Never destroyed: many programs end without cleaning up, after MPI and the GPU runtime have.
Handles& handles() {
  static auto* const only = new Handles;
  return *only;
}

void* next_number() {
  static std::atomic<std::uintptr_t> latest = 0;
  return reinterpret_cast<void*>(++latest);
}

}  // namespace

cudecompGridDesc_t Handle::add(const Config& config) {
  auto* const grid_desc = static_cast<cudecompGridDesc_t>(next_number());
  descriptors_.try_emplace(grid_desc, team_, config);
  return grid_desc;
}

Descriptor& Handle::find(cudecompGridDesc_t grid_desc) {
  const auto found = descriptors_.find(required("grid_desc", grid_desc));
  if (found == descriptors_.end()) refuse("grid_desc is another handle's, or has been destroyed");
  return found->second;
}

void Handle::remove(cudecompGridDesc_t grid_desc) {
  find(grid_desc);
  descriptors_.erase(grid_desc);
}

void Handle::close() {
  descriptors_.clear();
  team_.close();
}

cudecompHandle_t add_handle(MPI_Comm comm) {
  auto made = std::make_unique<Handle>(comm);
  auto* const handle = static_cast<cudecompHandle_t>(next_number());
  const std::lock_guard lock(handles().mutex);
  handles().live.emplace(handle, std::move(made));
  return handle;
}

Handle& find(cudecompHandle_t handle) {
  if (detail::is_forked_child()) refuse("handle belongs to the process that forked this one");
  const std::lock_guard lock(handles().mutex);
  const auto found = handles().live.find(required("handle", handle));
  if (found == handles().live.end()) refuse("handle is not from cudecompInit, or is finalised");
  return *found->second;
}

std::unique_ptr<Handle> remove_handle(cudecompHandle_t handle) {
  find(handle);
  const std::lock_guard lock(handles().mutex);
  return std::move(handles().live.extract(handle).mapped());
}

}  // namespace gridloom::cudecomp
