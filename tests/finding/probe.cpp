// Prints what the run-time search finds, in a process that has searched for nothing else.
//
// Usage: probe nvshmem | probe nccl | probe under ROOT
#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include <gridloom/error.hpp>

#include "support/search.hpp"
#include "transport/nccl/finder.hpp"
#include "transport/nvshmem/granularity.hpp"

namespace {

using namespace gridloom;
using namespace gridloom::transport;

void report_nvshmem() {
  const auto& [library, version] = nvshmem::find();
  for (int context = 0; context < 2; ++context) nvshmem::protect_old_version(version, false, true);
  const char* granularity = std::getenv("NVSHMEM_CUMEM_GRANULARITY");
  fmt::print("library {}\nversion {}\nplugin {}\ngranularity {}\n", library.path(),
             to_string(version), SharedLibrary({"nvshmem_bootstrap_uid.so.3"}).path(),
             granularity != nullptr ? granularity : "unset");
}

void report_under(const char* root) {
  const Package package{"nvshmem", "libnvshmem_host.so.3", "tools, release ", GRIDLOOM_CUDA_MAJOR,
                        std::string(root) + "/built"};
  fmt::print("library {}\n", search_for(package).path());
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string_view what = count > 1 ? arguments[1] : "";
  if (what == "nvshmem") {
    report_nvshmem();
  } else if (what == "nccl") {
    fmt::print("library {}\n", nccl::find().path());
  } else if (what == "under" && count == 3) {
    report_under(arguments[2]);
  } else {
    return 2;
  }
  return 0;
} catch (const Error& error) {
  fmt::print("{}: {}\n", error.kind() == ErrorKind::unsupported ? "unsupported" : "error",
             error.what());
  return 1;
}
