#include <gridloom/records.hpp>

#include <unistd.h>

#include <filesystem>

#include "io/source.hpp"
#include "io/transfer.hpp"

namespace gridloom::detail {
namespace {

void make_record_file(const std::filesystem::path& path, bool empties) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) {
    fail(ErrorKind::system, "cannot make the folder {}: {}", path.parent_path().string(),
         error.message());
  }
  const File file(path, File::updating);
  if (empties && ftruncate(file.descriptor(), 0) != 0) fail_to("empty " + path.string());
}

}  // namespace

RecordFile::RecordFile(const Context& context, const std::string& path, Mode mode)
    : context_(context), mode_(mode) {
  const io::Call call(context, "open", path,
                      [&](group::Shared& shared) { shared.add("mode", static_cast<int>(mode)); });
  call.on_root([&] {
    path_ = std::filesystem::absolute(path);
    if (mode != reading) return make_record_file(path_, mode == emptying);
    const File must_open(path_, File::reading);
  });
  path_ = call.world().broadcast(path_, 0);
}

void RecordFile::write(std::int64_t offset, const Layout& layout, ElementType type,
                       Field field) const {
  const io::Operand operand{layout, type, field, false, default_file_staging_bytes, {}};
  const io::Call call(context_, "write", path_, [&](group::Shared& shared) {
    if (mode_ == reading) fail(ErrorKind::invalid_state, "{} was opened for reading", path_);
    operand.check(context_, shared);
    shared.add("offset", offset);
  });
  io::Transfer transfer(call, operand, {layout.extents(), type, FileOrder::fortran});
  std::optional<File> file;
  call.on_storage([&] {
    if (transfer.uses_file()) file = io::open_shared(path_, File::writing);
  });
  transfer.write(file ? &*file : nullptr, offset);
  // Other hosts see the bytes once the file is closed.
  call.on_storage([&] { file.reset(); });
}

void RecordFile::read(std::int64_t offset, const Layout& layout, ElementType type,
                      Field field) const {
  const io::Operand operand{layout, type, field, true, default_file_staging_bytes, {}};
  const io::Call call(context_, "read", path_, [&](group::Shared& shared) {
    operand.check(context_, shared);
    shared.add("offset", offset);
  });
  io::Transfer transfer(call, operand, {layout.extents(), type, FileOrder::fortran});
  std::optional<File> file;
  call.on_storage([&] {
    if (!transfer.uses_file()) return;
    file = io::open_shared(path_, File::reading);
    const io::Element& element = io::element_of(type);
    const std::int64_t end = offset + geometry::whole(layout.extents()).volume() * element.bytes;
    if (file->size() >= end) return;
    refuse("the file is too short: it has {} bytes, and a record of {} {} at offset {} needs {}",
           file->size(), to_string(layout.extents()), element.name, offset, end);
  });
  transfer.read([&](std::int64_t first, std::span<std::byte> cells) {
    const io::Element& element = io::element_of(type);
    file->read(offset + first * element.bytes, cells);
    io::decode(cells, element, false);
  });
}

}  // namespace gridloom::detail
