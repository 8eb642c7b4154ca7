#include "io/call.hpp"

#include <chrono>
#include <future>

#include "api/access.hpp"
#include "support/fail.hpp"

namespace gridloom::io {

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

}  // namespace gridloom::io
