#include "array.hpp"

#include <map>
#include <mutex>

#include "arguments.hpp"
#include "handles.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

struct Arrays {
  std::mutex mutex;
  std::map<const void*, LibraryArray> by_address;
};

/// Never destroyed, so that arrays may be freed at exit, or not at all.
Arrays& arrays() {
  static auto* const only = new Arrays;
  return *only;
}

const LibraryArray& required_array(const void* address) {
  const LibraryArray* const array = find_array(address);
  if (array == nullptr) {
    refuse("array = {} is not from gridloom_allocate, or has been freed", address);
  }
  return *array;
}

void copy_whole(const void* array, void* to, const void* from, std::int64_t count,
                gridloom_stream stream) {
  const LibraryArray& entry = required_array(array);
  if (count != entry.count) refuse("count = {}, but the array has {}", count, entry.count);
  if (count == 0) return;
  if (to == nullptr || from == nullptr) refuse("host is null");
  entry.allocation.copy(to, from, count, Stream::from_handle(stream));
}

}  // namespace

LibraryArray* gridloom::c::find_array(const void* address) {
  const std::lock_guard lock(arrays().mutex);
  const auto found = arrays().by_address.find(address);
  return found != arrays().by_address.end() ? &found->second : nullptr;
}

gridloom_status gridloom_allocate(const gridloom_context* context, int64_t count,
                                  int64_t element_bytes, void** array) {
  const auto check = [&] {
    prepare("array", array);
    require_at_least("count", count, 0);
    require_at_least("element_bytes", element_bytes, 1);
  };
  return collective(__func__, context, check, [&] {
    // Even an empty array needs an address of its own.
    const std::int64_t room = std::max<std::int64_t>(count, 1);
    detail::Allocation allocation(object_of("context", context), room, element_bytes);
    *array = allocation.data();
    const std::lock_guard lock(arrays().mutex);
    arrays().by_address.emplace(*array, LibraryArray{std::move(allocation), count, element_bytes});
  });
}

gridloom_status gridloom_free(void* array) {
  return local(__func__, [&] {
    if (array == nullptr) return;
    required_array(array);
    const std::lock_guard lock(arrays().mutex);
    arrays().by_address.erase(array);
  });
}

gridloom_status gridloom_copy_from_host(void* array, const void* host, int64_t count,
                                        gridloom_stream stream) {
  return local(__func__, [&] { copy_whole(array, array, host, count, stream); });
}

gridloom_status gridloom_copy_to_host(const void* array, void* host, int64_t count,
                                      gridloom_stream stream) {
  return local(__func__, [&] { copy_whole(array, host, array, count, stream); });
}
