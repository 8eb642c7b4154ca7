#include <gridloom/io.hpp>

#include "io/npy.hpp"
#include "support/replacement.hpp"

namespace gridloom {

FileInfo inspect_file(const Context& context, const std::string& path) {
  const io::Call call(context, "inspect_file", path, [](group::Shared&) {});
  return io::Source(call, path).header().info;
}

void detail::save_field(const Context& context, const std::string& path, const Layout& layout,
                        ElementType type, Field field, const SaveOptions& options, Stream stream) {
  const io::Operand operand{layout, type, field, false, options.staging_bytes, stream};
  std::optional<io::NpyWriter> writer;
  const io::Call call(context, "save", path, [&](group::Shared& shared) {
    io::check_suffix(path);
    writer.emplace(context, operand, options.order, shared);
  });
  std::optional<Replacement> replacement;
  call.on_root([&] { replacement.emplace(path); });
  writer->write(call, call.world().broadcast(replacement ? replacement->path() : "", 0));
  call.on_root([&] { replacement->commit(); });
}

void detail::load_field(const Context& context, const std::string& path, const Layout& layout,
                        ElementType type, Field field, const LoadOptions& options, Stream stream) {
  const io::Operand operand{layout, type, field, true, options.staging_bytes, stream};
  const io::Call call(context, "load", path, [&](group::Shared& shared) {
    io::NpyReader::check(context, operand, options, shared);
  });
  io::NpyReader(call, path, operand, options).read();
}

}  // namespace gridloom
