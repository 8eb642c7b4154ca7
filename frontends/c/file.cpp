#include <gridloom/io.hpp>

#include "arguments.hpp"
#include "handles.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

static_assert(static_cast<int>(ElementType::complex128) + 1 == GRIDLOOM_COMPLEX128);

/// What saving and loading have in common.
struct Transfer {
  ElementType type{};
  SaveOptions options;
  Stream stream;
};

Transfer check_transfer(const char* path, const gridloom_layout* layout, int type,
                        std::int64_t count, const gridloom_file_options* options) {
  required("path", path);
  object_of("layout", layout);
  require_at_least("count", count, 0);
  const auto given = read("options", options);
  return {to_enum("type", type, ElementType::complex128, GRIDLOOM_BOOL),
          {.order = to_optional_enum("order", given.order, FileOrder::fortran),
           .staging_bytes = to_optional(given.staging_bytes).value_or(default_file_staging_bytes)},
          Stream::from_handle(given.stream)};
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
  Transfer it;
  return collective(
      __func__, context, [&] { it = check_transfer(path, layout, type, count, options); },
      [&] {
        save(object_of("context", context), path, object_of("layout", layout), it.type, data, count,
             it.options, it.stream);
      });
}

gridloom_status gridloom_load(const gridloom_context* context, const char* path,
                              const gridloom_layout* layout, int type, void* data, int64_t count,
                              const gridloom_file_options* options) {
  Transfer it;
  return collective(
      __func__, context, [&] { it = check_transfer(path, layout, type, count, options); },
      [&] {
        load(object_of("context", context), path, object_of("layout", layout), it.type, data, count,
             {.staging_bytes = it.options.staging_bytes}, it.stream);
      });
}
