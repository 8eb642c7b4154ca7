// libFuzzer's entry point, for the probe that the macro PROBE names.
#include <cstdint>

#include "probes.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gridloom::testing::PROBE({reinterpret_cast<const char*>(data), size});
  return 0;
}
