#include "mpi_file.hpp"

#include <string>

#include "errors.hpp"

namespace gridloom::decomp2d {
namespace {

void check_mpi(int result, const char* action) {
  if (result == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw Error(ErrorKind::system, fmt::format("cannot {} fh: {}", action, text.substr(0, length)));
}

/// The part of a file that one call moves: an array of `extents`, of which this rank has `box`.
struct Part {
  Extents extents;
  Box box;
  int element_bytes;
};

void move_part(MPI_File file, std::int64_t& offset, const Part& part, const void* cells,
               bool is_read) {
  if (file == MPI_FILE_NULL) refuse("fh is not an open file");
  if (offset < 0) refuse("disp = {} must not be negative", offset);
  const auto& [extents, box, element_bytes] = part;
  const std::int64_t end = offset + extents[0] * extents[1] * extents[2] * element_bytes;
  if (is_read) {
    MPI_Offset size = 0;
    check_mpi(MPI_File_get_size(file, &size), "find the size of");
    if (size < end) refuse("the file is too short: it has {} bytes, and needs {}", size, end);
  }

  // Rows are counted, since cells may be too many for an `int`.
  const int rows = box.empty() ? 0 : static_cast<int>(box.extent(1) * box.extent(2));
  MPI_Datatype element = MPI_DATATYPE_NULL;
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Datatype view = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(element_bytes, MPI_BYTE, &element);
  MPI_Type_contiguous(box.empty() ? 1 : static_cast<int>(box.extent(0)), element, &row);
  if (box.empty()) {
    MPI_Type_dup(element, &view);
  } else {
    MPI_Type_create_subarray(3, AxisList<int>(extents).begin(),
                             AxisList<int>(box.extents()).begin(), AxisList<int>(box.lo).begin(),
                             MPI_ORDER_FORTRAN, element, &view);
  }
  for (MPI_Datatype* type : {&row, &view}) MPI_Type_commit(type);

  check_mpi(MPI_File_set_view(file, offset, MPI_BYTE, view, "native", MPI_INFO_NULL), "view");
  MPI_Status status;
  if (is_read) {
    check_mpi(MPI_File_read_all(file, const_cast<void*>(cells), rows, row, &status), "read");
  } else {
    check_mpi(MPI_File_write_all(file, cells, rows, row, &status), "write");
  }
  check_mpi(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL), "view");
  for (MPI_Datatype* type : {&element, &row, &view}) MPI_Type_free(type);
  offset = end;
}

Part part_of(const Decomposition& decomposition, const Record& record) {
  decomposition.check_shape(record.field, record.grid, record.pencil);
  return {record.grid.extents(), decomposition.ranks().box(record.grid, record.pencil),
          static_cast<int>(record.stored.bytes())};
}

Part scalars(int count, int own_count, int element_bytes) {
  if (count < 0) refuse("n = {} must not be negative", count);
  return {{count, 1, 1}, {{0, 0, 0}, {own_count, 1, 1}}, element_bytes};
}

}  // namespace

void write_record(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                  const Record& record) {
  const Part part = part_of(decomposition, record);
  const Contiguous cells(record.field);
  move_part(file, offset, part, cells.input().data, false);
}

void read_record(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                 const Record& record) {
  const Part part = part_of(decomposition, record);
  const Contiguous cells(record.field);
  move_part(file, offset, part, cells.output().data, true);
  cells.store();
}

void write_scalars(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                   const void* values, int count, int element_bytes) {
  const int own_count = decomposition.context().rank() == 0 ? count : 0;
  move_part(file, offset, scalars(count, own_count, element_bytes), values, false);
}

void read_scalars(MPI_File file, std::int64_t& offset, void* values, int count, int element_bytes) {
  move_part(file, offset, scalars(count, count, element_bytes), values, true);
}

}  // namespace gridloom::decomp2d
