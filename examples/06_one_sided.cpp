// Passes blocks round a ring with puts and signals.   mpirun -n 4 06_one_sided [--device]
#include <algorithm>
#include <cstdio>
#include <string_view>
#include <vector>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

constexpr std::int64_t block = 1000;

/// Collects every rank's block on every rank, and returns how many values are wrong here.
long gather_round_a_ring(const gl::Context& ctx) {
  const int me = ctx.rank();
  const int ranks = ctx.size();
  gl::Array<int> blocks(ctx, ranks * block);
  gl::Window<int> window(ctx, blocks, {.signals = ranks});

  std::vector<int> host(blocks.size(), -1);
  std::fill_n(host.begin() + me * block, block, me);
  blocks.copy_from(host);
  window.barrier();  // No put may land before its target has filled its array.

  // Each step forwards the block that the step before brought. On a GPU the loop only enqueues.
  for (int step = 1; step < ranks; ++step) {
    const std::int64_t offset = (me - step + 1 + ranks) % ranks * block;
    // Puts may overtake each other, so each has a signal of its own.
    const gl::Signal arrived{.index = step, .value = 1};
    window.put_signal((me + 1) % ranks, offset, std::span(blocks).subspan(offset, block), arrived);
    window.wait(arrived);
  }

  blocks.copy_to(host);
  long wrong = 0;
  for (std::int64_t i = 0; i < blocks.size(); ++i) wrong += host[i] != i / block;
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool on_device = argc == 2 && std::string_view(argv[1]) == "--device";
  long wrong = 1;
  if (argc > 1 && !on_device) {
    std::fputs("usage: 06_one_sided [--device]\n", stderr);
  } else {
    try {
      gl::Context ctx(MPI_COMM_WORLD,
                      {.memory = on_device ? gl::Memory::device : gl::Memory::host});
      wrong = gather_round_a_ring(ctx);
      std::printf("rank %d: %ld values are wrong\n", ctx.rank(), wrong);
    } catch (const gl::Error& error) {  // Such as a transport that has no puts across nodes.
      std::fprintf(stderr, "%s\n", error.what());
    }
  }
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
