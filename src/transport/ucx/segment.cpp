#include "transport/ucx/segment.hpp"

#include <utility>

namespace gridloom::transport::ucx {

Segment::Segment(const Fabric& fabric, std::shared_ptr<std::byte> memory, std::int64_t bytes)
    : context_(fabric.worker.context()), memory_(std::move(memory)), bytes_(bytes) {
  if (bytes == 0) return;
  ucp_mem_map_params_t params{};
  params.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                      UCP_MEM_MAP_PARAM_FIELD_FLAGS | UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
  params.address = data();
  params.length = bytes;
  params.flags = fabric.shares_keys ? symmetric_key_flag : 0;
  params.memory_type = fabric.memory;
  ucp_mem_h handle = nullptr;
  check(locked(api().mem_map, context_, &params, &handle), "ucp_mem_map");
  registration_ = {handle, [context = context_](ucp_mem_h registered) {
                     locked(api().mem_unmap, context, registered);
                   }};
}

std::string Segment::card(std::uint64_t port) const {
  const CardHeader header{port, reinterpret_cast<std::uint64_t>(data()), bytes_};
  std::string card(reinterpret_cast<const char*>(&header), sizeof header);
  if (!registration_) return card;
  void* packed = nullptr;
  std::size_t length = 0;
  check(locked(api().rkey_pack, context_, registration_.get(), &packed, &length), "ucp_rkey_pack");
  const std::shared_ptr<void> owner(packed, api().rkey_buffer_release);
  return card.append(static_cast<const char*>(packed), length);
}

}  // namespace gridloom::transport::ucx
