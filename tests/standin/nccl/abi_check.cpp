// The transport and the stand-in share their declarations, so NCCL's own header checks those.
#include <nccl.h>

#include "transport/nccl/abi.hpp"

namespace gridloom::transport::nccl::abi {

static_assert(sizeof(UniqueId) == sizeof(ncclUniqueId));
static_assert(sizeof(Result) == sizeof(ncclResult_t) && sizeof(int) == sizeof(ncclDataType_t));
static_assert(success == ncclSuccess && in_progress == ncclInProgress && uint8 == ncclUint8);

}  // namespace gridloom::transport::nccl::abi
