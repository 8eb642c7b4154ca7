// In C an array is its address, so the allocations are kept here.
#include <map>
#include <mutex>

#include <gridloom/array.hpp>

#include "arguments.hpp"
#include "handles.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

class Registry {
 public:
  struct Entry {
    detail::Allocation allocation;
    std::int64_t count;
  };

  void* add(Entry entry) {
    void* const address = entry.allocation.data();
    const std::lock_guard lock(mutex_);
    entries_.emplace(address, std::move(entry));
    return address;
  }

  const Entry& at(const void* array) {
    const std::lock_guard lock(mutex_);
    return find(array)->second;
  }

  void remove(const void* array) {
    const std::lock_guard lock(mutex_);
    entries_.erase(find(array));
  }

 private:
  using Entries = std::map<const void*, Entry>;

  Entries::iterator find(const void* array) {
    const auto found = entries_.find(array);
    if (found == entries_.end()) {
      refuse("array = {} is not from gridloom_allocate, or has been freed", array);
    }
    return found;
  }

  std::mutex mutex_;
  Entries entries_;
};

/// Never destroyed, so that arrays may be freed at exit, or not at all.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

void copy_whole(const void* array, void* to, const void* from, std::int64_t count,
                gridloom_stream stream) {
  const Registry::Entry& entry = registry().at(array);
  if (count != entry.count) refuse("count = {}, but the array has {}", count, entry.count);
  if (count == 0) return;
  if (to == nullptr || from == nullptr) refuse("host is null");
  entry.allocation.copy(to, from, count, Stream::from_handle(stream));
}

}  // namespace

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
    *array = registry().add({{context->context, room, element_bytes}, count});
  });
}

gridloom_status gridloom_free(void* array) {
  return local(__func__, [&] {
    if (array != nullptr) registry().remove(array);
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
