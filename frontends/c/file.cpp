#include <gridloom/io.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

FileOptions check_transfer(const char* path, const gridloom_layout* layout, int type,
                           std::int64_t count, const gridloom_file_options* options) {
  required("path", path);
  object_of("layout", layout);
  require_at_least("count", count, 0);
  to_element_type(type);
  return convert("options", options);
}

}  // namespace

gridloom_status gridloom_inspect_file(const gridloom_context* context, const char* path,
                                      gridloom_file_info* info) {
  const auto check = [&] {
    required("path", path);
    check_size("info", info);
  };
  return collective(__func__, context, check, [&] {
    const FileInfo header = inspect_file(object_of("context", context), path);
    gridloom_file_info facts{};
    facts.axes = header.extents.size();
    facts.type = GRIDLOOM_BOOL + static_cast<int>(header.type);
    facts.order = GRIDLOOM_FILE_ORDER_C + static_cast<int>(header.order);
    std::copy(header.extents.begin(), header.extents.end(), facts.extents);
    write("info", info, facts);
  });
}

gridloom_status gridloom_save(const gridloom_context* context, const char* path,
                              const gridloom_layout* layout, int type, const void* data,
                              int64_t count, const gridloom_file_options* options) {
  FileOptions it;
  return collective(
      __func__, context, [&] { it = check_transfer(path, layout, type, count, options); },
      [&] {
        save(object_of("context", context), path, object_of("layout", layout),
             to_element_type(type), data, count, it.saving, it.stream);
      });
}

gridloom_status gridloom_load(const gridloom_context* context, const char* path,
                              const gridloom_layout* layout, int type, void* data, int64_t count,
                              const gridloom_file_options* options) {
  FileOptions it;
  return collective(
      __func__, context, [&] { it = check_transfer(path, layout, type, count, options); },
      [&] {
        load(object_of("context", context), path, object_of("layout", layout),
             to_element_type(type), data, count, it.loading, it.stream);
      });
}
