#include "files.hpp"

namespace gridloom::decomp2d {
namespace {

using detail::RecordFile;

ElementType type_of(Element element) {
  const bool is_single = element.real_bytes == sizeof(float);
  if (element.is_complex) return is_single ? ElementType::complex64 : ElementType::complex128;
  return is_single ? ElementType::float32 : ElementType::float64;
}

/// A coarse grid may have none.
std::int64_t bytes_of(const Record& record) {
  const Extents extents = record.grid.extents();
  return extents[0] * extents[1] * extents[2] * record.stored.bytes();
}

}  // namespace

void Files::open(const std::string& io_name, const std::string& path, RecordFile::Mode mode) {
  if (streams_.contains({io_name, path})) return;
  streams_.emplace(std::pair(io_name, path), Stream{{decomposition_.context(), path, mode}});
}

void Files::close(const std::string& io_name, const std::string& path) {
  streams_.erase({io_name, path});
}

template <class Move>
void Files::at(const Place& place, RecordFile::Mode mode, const Move& move) {
  const auto entry = streams_.find({place.io_name, place.folder});
  if (entry != streams_.end()) return move(entry->second);
  const std::string path = place.folder.empty() ? place.name : place.folder + "/" + place.name;
  Stream stream{{decomposition_.context(), path, mode}};
  move(stream);
}

void Files::write(const Place& place, const Record& record, bool advances) {
  decomposition_.check_shape(record.field, record.grid, record.pencil);
  at(place, RecordFile::emptying, [&](Stream& stream) {
    if (bytes_of(record) == 0) return;
    const Contiguous cells(record.field, record.stored);
    stream.file.write(stream.offset, decomposition_.layout(record.grid, record.pencil),
                      type_of(record.stored), cells.input());
    if (advances) stream.offset += bytes_of(record);
  });
}

void Files::read(const Place& place, const Record& record) {
  decomposition_.check_shape(record.field, record.grid, record.pencil);
  at(place, RecordFile::reading, [&](Stream& stream) {
    const Contiguous cells(record.field, record.stored);
    stream.file.read(stream.offset, decomposition_.layout(record.grid, record.pencil),
                     type_of(record.stored), cells.output());
    cells.store();
    stream.offset += bytes_of(record);
  });
}

}  // namespace gridloom::decomp2d
