// NVSHMEM loses its whole heap when that cannot grow, so a request that would not fit must never
// reach it. Each test needs a run of its own, whose heap has not yet grown.
#include <cstdlib>
#include <optional>
#include <vector>

#include <gridloom/parse.hpp>

#include "support/integer.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// What NVSHMEM's variable says, or 0.
std::int64_t size_setting(const char* variable) {
  const char* text = std::getenv(variable);
  return on_nvshmem() && text != nullptr ? detail::parse_bytes(variable, text, {0, 256 * gib}) : 0;
}

using ByteArray = Array<std::byte>;

/// A plan and its arrays, which must survive every refusal.
Trial earlier_work(const Context& context) {
  const Slabs slabs(context, {13, 17, 5});
  return Trial::transpose(context, slabs.across(0), slabs.across(1));
}

/// Collective. Takes all of the GPU's memory but `bytes`.
device::Buffer leave_free(const Team& team, std::int64_t bytes) {
  device::Buffer taken;
  for (int turn = 0; turn < team.size(); ++turn) {
    const std::int64_t surplus = turn == team.rank() ? gpu::free_bytes() - bytes : 0;
    if (surplus > 4 * mib) taken = device::allocate(surplus);
    team.barrier();
  }
  return taken;
}

TEST_ON(all_ranks, NvshmemHeap, DoesNotGrowPastFreeMemory) {
  const std::int64_t granule = size_setting("NVSHMEM_CUMEM_GRANULARITY");
  if (granule == 0) GTEST_SKIP() << "needs NVSHMEM, with NVSHMEM_CUMEM_GRANULARITY set";
  const Context context = team.context();
  Trial trial = earlier_work(context);
  // The heap grows for the first array. Its free bytes are then in pieces of under half a granule.
  const std::int64_t piece = granule * 2 / 5;
  const ByteArray large(context, granule);
  std::vector<std::optional<ByteArray>> pieces(8);
  for (auto& array : pieces) array.emplace(context, piece);
  pieces[1].reset();
  pieces[3].reset();

  const device::Buffer taken = leave_free(team, granule * 3 / 5);
  EXPECT_TRUE(raises(ErrorKind::out_of_memory, {"NVSHMEM", "free"},
                     [&] { return ByteArray(context, 2 * piece + granule / 4); }));
  pieces[1].emplace(context, piece);  // A freed range fits.
  pieces[2].reset();
  const ByteArray joined(context, 2 * piece);  // So do two that touch.
  trial.exercise();
  earlier_work(context).exercise();  // And the end of the last granule.
}

TEST_ON(all_ranks, NvshmemHeap, DoesNotGrowPastItsLimit) {
  const std::int64_t limit = size_setting("NVSHMEM_MAX_MEMORY_PER_GPU");
  if (limit == 0) GTEST_SKIP() << "needs NVSHMEM, with NVSHMEM_MAX_MEMORY_PER_GPU set";
  const Context context = team.context();
  Trial trial = earlier_work(context);
  const ByteArray half(context, limit / 2);
  EXPECT_TRUE(raises(ErrorKind::out_of_memory, {"NVSHMEM_MAX_MEMORY_PER_GPU"},
                     [&] { return ByteArray(context, limit / 2); }));
  trial.exercise();
}

TEST_ON(all_ranks, NvshmemHeap, AFixedOneNamesTheSizeToSet) {
  const std::int64_t size = size_setting("NVSHMEM_SYMMETRIC_SIZE");
  if (size == 0) GTEST_SKIP() << "needs NVSHMEM, with a heap fixed by NVSHMEM_SYMMETRIC_SIZE";
  const Context context = team.context();
  Trial trial = earlier_work(context);
  const ByteArray half(context, size / 2);
  const auto error = error_of([&] { return ByteArray(context, 4 * size); });
  const std::string message = error ? error->what() : "there was no error";
  const std::string advice = "NVSHMEM_SYMMETRIC_SIZE=";
  const std::size_t at = message.find(advice);
  EXPECT_TRUE(at != std::string::npos && error->kind() == ErrorKind::out_of_memory) << message;
  if (at != std::string::npos) {
    EXPECT_GT(std::stoll(message.substr(at + advice.size())) * mib, size / 2 + 4 * size) << message;
  }
  trial.exercise();
}

}  // namespace
}  // namespace gridloom::testing
