// For builds without a GPU runtime, in which `--memory=device` fails before any test runs.
#include <stdexcept>

#include "support/gpu.hpp"

namespace gridloom::testing::gpu {
namespace {

[[noreturn]] void unavailable() { throw std::runtime_error("this build has no GPU support"); }

}  // namespace

bool is_stand_in() { return false; }

std::shared_ptr<std::byte> allocate_managed(std::int64_t /*bytes*/) { unavailable(); }

void delay(Stream /*stream*/, double /*seconds*/) { unavailable(); }

Gate::Gate(Stream stream) : stream_(stream) { unavailable(); }
Gate::~Gate() = default;
void Gate::open() { unavailable(); }

std::function<void(Stream)> capture(Stream /*stream*/, const std::function<void()>& /*enqueue*/) {
  unavailable();
}

std::int64_t free_bytes() { unavailable(); }

}  // namespace gridloom::testing::gpu
