#pragma once

#include <cstdint>

#include <gridloom/options.hpp>

#include "support/integer.hpp"

namespace gridloom::transport::ucx {

constexpr std::int64_t chunk_bytes(Memory memory) {
  return memory == Memory::device ? 4 * mib : mib;
}

}  // namespace gridloom::transport::ucx
