// What the opaque pointers stand for. Each is a number that is never given out twice, so a stale or
// foreign one is refused, and cannot come to stand for a newer object.
#pragma once

#include <cudecomp.h>

#include <map>
#include <memory>

#include "descriptor.hpp"
#include "team.hpp"

namespace gridloom::cudecomp {

class Handle {
 public:
  explicit Handle(MPI_Comm comm) : team_(comm) {}

  Team& team() { return team_; }

  cudecompGridDesc_t add(const Config& config);
  Descriptor& find(cudecompGridDesc_t grid_desc);
  void remove(cudecompGridDesc_t grid_desc);
  /// Collective.
  void close();

 private:
  Team team_;
  std::map<cudecompGridDesc_t, Descriptor> descriptors_;
};

/// Collective.
cudecompHandle_t add_handle(MPI_Comm comm);
Handle& find(cudecompHandle_t handle);
std::unique_ptr<Handle> remove_handle(cudecompHandle_t handle);

inline Descriptor& find(cudecompHandle_t handle, cudecompGridDesc_t grid_desc) {
  return find(handle).find(grid_desc);
}

}  // namespace gridloom::cudecomp
