// Which GPU the stand-in imitates. GRIDLOOM_STANDIN_GPU names it, and may change between contexts.
#pragma once

#include <cstdlib>
#include <string_view>

namespace gridloom::standin {

enum class Model {
  hopper,  ///< Orders the network's writes.
  ampere,  ///< Shows them only after a flush.
  grace,   ///< The same, but its driver claims that they are ordered, and so never flushes.
  /// Pinned memory has another address in kernels, and a running kernel sees no peer's stores into
  /// device memory. This one holds for the whole process.
  amd,
};

inline Model model() {
  const char* text = std::getenv("GRIDLOOM_STANDIN_GPU");
  const std::string_view name = text != nullptr ? text : "";
  if (name == "ampere") return Model::ampere;
  if (name == "grace") return Model::grace;
  return name == "amd" ? Model::amd : Model::hopper;
}

/// What a block may have.
inline int shared_bytes() {
  return (model() == Model::amd ? 64 : model() == Model::ampere ? 163 : 227) * 1024;
}

}  // namespace gridloom::standin
