#include "transport/nccl/finder.hpp"

#include "support/search.hpp"

namespace gridloom::transport::nccl {

const Names names{"NCCL", "libnccl-net"};

const SharedLibrary& find() {
  static const SharedLibrary* const found =
      new SharedLibrary(search_for({.name = "nccl",
                                    .file = "libnccl.so.2",
                                    .cuda_marker = "+cuda",
                                    .cuda_major = GRIDLOOM_CUDA_MAJOR,
                                    .folder_at_build = GRIDLOOM_FOLDER_AT_BUILD}));
  return *found;
}

}  // namespace gridloom::transport::nccl
