#include "io/call.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "api/access.hpp"
#include "executor/claim.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::io {

Call::Call(const Context& context, const char* name,
           const std::function<void(group::Shared&)>& check)
    : runtime_(*detail::Access::runtime(context)), selected_(runtime_.select()), subject_(name) {
  runtime_.construct(name, check);
}

Call::Call(const Context& context, const char* name, const std::string& path,
           const std::function<void(group::Shared&)>& check)
    : runtime_(*detail::Access::runtime(context)),
      selected_(runtime_.select()),
      subject_(fmt::format("{} \"{}\"", name, path)) {
  runtime_.construct(name, [&](group::Shared& shared) {
    if (path.empty() || path.find('\0') != std::string::npos) {
      refuse("path must not be empty or hold a null character");
    }
    shared.add("path", path);
    check(shared);
  });
}

void Call::on_all(const std::function<void()>& step) const {
  group::all_or_none(world(), subject_, step);
}

void Call::exchange(const std::function<void()>& step) const {
  try {
    step();
  } catch (...) {
    const Error error = attributed(current_error(), subject_, world().rank());
    const bool is_late = error.kind() == ErrorKind::timeout;
    if (!world().is_broken()) {
      world().exit_notices().give_up(is_late ? group::Departure::timed_out
                                             : group::Departure::interrupted);
    }
    throw Error(error);
  }
}

void Call::on_storage(const std::function<void()>& step) const {
  constexpr std::chrono::milliseconds heartbeat(10);
  // A step is never cut off, so an interrupt takes the place of the next one.
  std::future<void> result;
  try {
    interrupts_.poll();
    // A process that may start no more threads runs the step in `get`.
    result = std::async(std::launch::async | std::launch::deferred, step);
  } catch (const Error& error) {
    result = std::async(std::launch::deferred, [error] { throw Error(error); });
  }
  bool are_all_done = false;
  while (!are_all_done) {
    are_all_done = world().all(result.wait_for(heartbeat) != std::future_status::timeout);
  }
  on_all([&] { result.get(); });
}

void Call::on_root(const std::function<void()>& step) const {
  on_storage(world().rank() == 0 ? step : [] {});
}

void await_stream(detail::Runtime& runtime, Stream stream) {
  if (!runtime.resources().on_device()) return;
  if (device::capture_id(stream) != 0) {
    fail(ErrorKind::unsupported, "a call that waits on the host cannot be captured in a graph");
  }
  // Freeing a GPU's memory waits for the device, which may be waiting for this thread.
  group::complete_all();
  runtime.synchronize(stream);
}

bool check_memory(detail::Runtime& runtime, const char* name, const executor::Use& use,
                  Stream stream) {
  if (use.bytes == 0) return false;
  if (use.start == 0) refuse("{} is null", name);
  const executor::Resources& resources = runtime.resources();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer.
  const device::Location location = device::locate(reinterpret_cast<const void*>(use.start));
  const bool on_gpu = location.kind == device::Location::device;
  if (on_gpu && location.ordinal != resources.gpu) {
    refuse("{} is memory of GPU {}, but the context is for {}", name, location.ordinal,
           resources.on_device() ? fmt::format("GPU {}", resources.gpu) : "host memory");
  }
  executor::Claim::await(resources, use, stream);
  return on_gpu;
}

std::int64_t items_per_buffer(std::int64_t staging_bytes, int buffers, std::int64_t bytes) {
  // A message counts its bytes in an int.
  if (bytes > gib) refuse("a row or an element has {} bytes, and the limit is 1 GiB", bytes);
  if (staging_bytes < buffers * bytes) {
    refuse("staging_bytes = {} must be at least {}", staging_bytes, buffers * bytes);
  }
  return std::min(staging_bytes / buffers, gib) / bytes;
}

void check_rank(const char* name, int rank, const group::Group& world) {
  if (rank < 0 || rank >= world.size()) {
    refuse("{} = {} must be from 0 to {}", name, rank, world.size() - 1);
  }
}

}  // namespace gridloom::io
