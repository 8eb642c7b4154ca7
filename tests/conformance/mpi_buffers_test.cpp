// Which memory a device context hands to MPI. Any MPI can take the stand-in's device memory.
#include <set>
#include <string>

#include "support/mpi_calls.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// Where the large messages of a transpose with contiguous blocks start and end.
std::set<std::string> places_under(const Team& team, MpiBuffers buffers) {
  const Context context = team.context(
      {.transport = Transport::mpi, .ranks_per_node = 1, .chunk_bytes = 0, .mpi_buffers = buffers});
  const Slabs slabs(context, {128, 128});
  Trial trial = Trial::transpose(context, slabs.across(0), slabs.across(1));
  std::set<std::string> places;
  watch_mpi_buffers([&](const void* buffer, int count) {
    if (count < 16384) return;
    const bool is_device = device::locate(buffer).kind == device::Location::device;
    std::string place = is_device ? "device slot" : "pinned slot";
    for (const Field& field : trial.fields()) {
      const Bytes bytes = field.bytes();
      if (buffer >= bytes.data() && buffer < bytes.data() + bytes.size()) place = "array";
    }
    places.insert(place);
  });
  trial.exercise();
  watch_mpi_buffers(nullptr);
  return places;
}

TEST_ON(2, Settings, MpiGetsAGpusArraysOnlyOnRequest) {
  if (!on_device() || !gpu::is_stand_in()) GTEST_SKIP() << "needs the stand-in GPU";
  using Places = std::set<std::string>;
  EXPECT_EQ(places_under(team, MpiBuffers::pinned), Places{"pinned slot"});
  EXPECT_EQ(places_under(team, MpiBuffers::device), Places{"device slot"});
  EXPECT_TRUE(places_under(team, MpiBuffers::in_place).contains("array"));
  EXPECT_FALSE(places_under(team, MpiBuffers::automatic).contains("array"));
}

}  // namespace
}  // namespace gridloom::testing
