// Records and scalars in a file that the program has opened with MPI.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "files.hpp"

namespace gridloom::decomp2d {

// All of these are collective. They start at the byte `offset` and advance it, and leave the file
// with the view that it had when it was opened.

void write_record(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                  const Record& record);
void read_record(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                 const Record& record);

/// Rank 0's `values` are written, and all ranks read them.
void write_scalars(const Decomposition& decomposition, MPI_File file, std::int64_t& offset,
                   const void* values, int count, int element_bytes);
void read_scalars(MPI_File file, std::int64_t& offset, void* values, int count, int element_bytes);

}  // namespace gridloom::decomp2d
