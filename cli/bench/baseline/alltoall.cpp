#include "bench/baseline/alltoall.hpp"

#include "geometry/boxes.hpp"

namespace gridloom::cli::baseline {

geometry::View Alltoall::Messages::append(const Box& box, const Order& order) {
  counts.push_back(static_cast<int>(box.volume()));
  offsets.push_back(static_cast<int>(total));
  total += box.volume();
  return geometry::dense_view(box.extents(), order, offsets.back());
}

Alltoall::Alltoall(const Backend& backend, const MessageBuffers& buffers, const Layout& from,
                   const Layout& to, const AxisList<int>& grid, int grid_axis, int element_bytes)
    : buffers_(buffers), element_bytes_(element_bytes) {
  MPI_Type_contiguous(element_bytes, MPI_BYTE, &element_);
  MPI_Type_commit(&element_);

  if (grid[grid_axis] == 1) {
    const Box& box = from.box();
    local_ =
        block_copy(backend, {{box.extents(), view_of(from, box), view_of(to, box), element_bytes}});
    return;
  }

  const int stride = grid_axis == 0 ? grid[1] : 1;
  const int first = world::rank() - world::rank() / stride % grid[grid_axis] * stride;
  peers_ = world::split(first);

  // Messages keep the sender's memory order, so only the unpack permutes.
  std::vector<kernels::Shape> packs;
  std::vector<kernels::Shape> unpacks;
  for (int p = 0; p < grid[grid_axis]; ++p) {
    const int peer = first + p * stride;
    const Box out = geometry::intersection(from.box(), to.box(peer));
    const Box in = geometry::intersection(to.box(), from.box(peer));
    packs.push_back(
        {out.extents(), view_of(from, out), sent_.append(out, from.order()), element_bytes});
    unpacks.push_back(
        {in.extents(), received_.append(in, from.order()), view_of(to, in), element_bytes});
  }
  pack_ = block_copy(backend, packs);
  unpack_ = block_copy(backend, unpacks);
}

Alltoall::~Alltoall() { MPI_Type_free(&element_); }

void Alltoall::run(const std::byte* in, std::byte* out) const {
  if (local_) return local_(in, out);
  pack_(in, buffers_.outbox());
  MPI_Alltoallv(buffers_.post(sent_.total * element_bytes_), sent_.counts.data(),
                sent_.offsets.data(), element_, buffers_.inbox(), received_.counts.data(),
                received_.offsets.data(), element_, *peers_);
  unpack_(buffers_.collect(received_.total * element_bytes_), out);
}

}  // namespace gridloom::cli::baseline
