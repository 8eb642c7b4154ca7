#pragma once

#include "support/gpu.hpp"
#include "support/shared_library.hpp"
#include "support/team.hpp"

namespace gridloom::testing {

inline bool on_nccl() { return configuration().transport == Transport::nccl; }

inline constexpr const char* needs_stand_in_nccl = "needs the stand-in NCCL";
inline bool on_stand_in_nccl() { return on_nccl() && gpu::is_stand_in(); }

/// Breaks the links of this rank's communicators.
inline void cut_nccl_links() {
  const SharedLibrary library({SharedLibrary::loaded_path("libnccl")});
  library.require<void()>("gridloom_standin_nccl_cut_links")();
}

}  // namespace gridloom::testing
