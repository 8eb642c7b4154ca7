// Flips one bit on one of two ranks. The benchmark's check must name the cell and end the job,
// though the other rank is waiting in a collective.
#include <vector>

#include <gridloom/pencils.hpp>

#include "bench/oracle.hpp"
#include "world.hpp"

int main() {
  using namespace gridloom;
  return cli::world::run([] {
    const Context context(MPI_COMM_WORLD);
    const Layout layout = Pencils(context, {9, 7, 6}, {.ranks = {1, 2}}).along(0);
    const cli::Oracle oracle{.element_bytes = 16};

    std::vector<std::byte> memory(layout.size() * oracle.element_bytes);
    oracle.fill(layout, memory);
    if (context.rank() == 1) memory.back() ^= std::byte{1};
    oracle.check(layout, memory, "a flipped bit");
    MPI_Barrier(MPI_COMM_WORLD);
    return 0;
  });
}
