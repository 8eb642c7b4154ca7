// The calls that overhead.py times, made from C++ in the same process.
#include <chrono>
#include <string_view>

#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

/// Collective. The seconds that one `transpose` or `halo` takes on an array of that size.
extern "C" GRIDLOOM_API double seconds_per_call(const char* operation, bool on_device, int size,
                                                int calls) {
  const gl::Context ctx(MPI_COMM_WORLD,
                        {.memory = on_device ? gl::Memory::device : gl::Memory::host});
  const gl::Pencils pencils(ctx, {size, size, size});
  const gl::Layout x = pencils.along(0, {.order = {2, 1, 0}, .halo = {1, 1, 1}});
  const gl::Layout z = pencils.along(2, {.order = {2, 1, 0}});
  gl::Array<double> u(ctx, x), v(ctx, z);
  gl::Transpose<double> transpose(ctx, x, z);
  gl::Halo<double> halo(ctx, x, {.periodic = {true, true, true}});

  const bool is_halo = std::string_view(operation) == "halo";
  const auto time = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) is_halo ? halo.run(u) : transpose.run(u, v);
    ctx.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  time();
  return time() / calls;
}
