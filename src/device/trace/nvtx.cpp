// NVTX is only headers: it needs no library and no GPU, and finds a profiler at its first call.
#include <nvtx3/nvToolsExt.h>

#include "device/trace.hpp"

namespace gridloom::device {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const only = nvtxDomainCreateA("Gridloom");
  return only;
}

}  // namespace

void Range::push(const char* name) noexcept {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &attributes);
}

void Range::pop() noexcept { nvtxDomainRangePop(domain()); }

}  // namespace gridloom::device
