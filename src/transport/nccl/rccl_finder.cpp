#include <cstdlib>
#include <string>
#include <vector>

#include "support/fail.hpp"
#include "transport/nccl/finder.hpp"

namespace gridloom::transport::nccl {
namespace {

SharedLibrary load_rccl() try {
  const std::string loaded = SharedLibrary::loaded_path("librccl.so");
  if (!loaded.empty()) return SharedLibrary({loaded});

  const std::string file = "librccl.so.1";
  std::vector<std::string> candidates{"/opt/rocm/lib/" + file, file};
  if (const char* rocm = std::getenv("ROCM_PATH"); rocm != nullptr && *rocm != '\0') {
    candidates.insert(candidates.begin(), fmt::format("{}/lib/{}", rocm, file));
  }
  return SharedLibrary(candidates);
} catch (const Error& error) {
  fail(ErrorKind::unsupported, "found no RCCL: install it, or set ROCM_PATH ({})", error.what());
}

}  // namespace

const Names names{"RCCL", "librccl-net"};

const SharedLibrary& find() {
  static const SharedLibrary* const found = new SharedLibrary(load_rccl());
  return *found;
}

}  // namespace gridloom::transport::nccl
