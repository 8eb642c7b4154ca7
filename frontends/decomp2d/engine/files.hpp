// Records: global arrays in Fortran order with no header, in streams or in files of their own.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <gridloom/records.hpp>

#include "decomposition.hpp"

namespace gridloom::decomp2d {

/// One rank's share of a record.
struct Record {
  Field field;
  Grid grid;
  int pencil;
  Element stored;  ///< As the file has it.
};

/// The next record of the stream (`io_name`, `folder`) if that is open, or else the start of the
/// file `name` in `folder`.
struct Place {
  std::string io_name;
  std::string folder;
  std::string name;
};

/// All calls are collective.
class Files {
 public:
  explicit Files(const Decomposition& decomposition) : decomposition_(decomposition) {}

  /// These two do nothing if that is already so.
  void open(const std::string& io_name, const std::string& path, detail::RecordFile::Mode mode);
  void close(const std::string& io_name, const std::string& path);

  /// Unless it `advances`, a stream's next record starts where this one does.
  void write(const Place& place, const Record& record, bool advances);
  void read(const Place& place, const Record& record);

 private:
  struct Stream {
    detail::RecordFile file;
    std::int64_t offset = 0;
  };

  /// Calls `move(stream)` on the open stream, or on one that is opened for it alone.
  template <class Move>
  void at(const Place& place, detail::RecordFile::Mode mode, const Move& move);

  const Decomposition& decomposition_;
  std::map<std::pair<std::string, std::string>, Stream> streams_;
};

}  // namespace gridloom::decomp2d
