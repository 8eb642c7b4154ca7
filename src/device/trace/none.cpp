// The ranges of a build without NVTX.
#include "device/trace.hpp"

namespace gridloom::device {

void Range::push(const char* /*name*/) noexcept {}
void Range::pop() noexcept {}

}  // namespace gridloom::device
