// The real GPU kernel, on the stand-in, which aborts on a misaligned access as a GPU would.
#include "kernels/gpu/gpu_copy.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "unit/draws.hpp"

namespace gridloom::kernels {
namespace {

using testing::Draws;
using testing::element_of;
using testing::for_seeds;

constexpr std::array cell_sizes{1, 2, 4, 8, 16};
constexpr std::array odd_sizes{3, 6, 12, 24, 32, 40, 65};

/// Device memory full of noise, with guard bytes on both sides, and what it should come to hold.
class Guarded {
 public:
  Guarded(Draws& draws, std::int64_t bytes, int misalignment)
      : start_(guard + misalignment),
        expected_(start_ + bytes + guard),
        memory_(device::allocate(std::ssize(expected_))) {
    for (std::byte& value : expected_) value = static_cast<std::byte>(draws.between(0, 255));
    std::copy(expected_.begin(), expected_.end(), memory_.get());
  }

  [[nodiscard]] std::byte* data() const { return memory_.get() + start_; }
  [[nodiscard]] std::byte* expected() { return expected_.data() + start_; }

  void check() const {
    const auto wrong = std::mismatch(expected_.begin(), expected_.end(), memory_.get()).first;
    EXPECT_TRUE(wrong == expected_.end()) << "at byte " << wrong - expected_.begin() - start_;
  }

 private:
  static constexpr int guard = 256;
  int start_;
  std::vector<std::byte> expected_;
  device::Buffer memory_;
};

/// The bytes of a buffer up to the last cell of the `side` of any shape.
std::int64_t reach(const Batch& batch, geometry::View Shape::*side) {
  std::int64_t bytes = 0;
  for (const Shape& shape : batch) {
    if (shape.bytes() == 0) continue;
    Extents last = shape.extents;
    for (std::int64_t& index : last) --index;
    bytes = std::max(bytes, (element_of(shape.*side, last) + 1) * shape.element_bytes);
  }
  return bytes;
}

/// Adds a shape that writes behind the others.
void add_shape(Draws& draws, Batch& batch, const Extents& extents, int element_bytes) {
  Shape shape{extents, draws.view(extents), draws.view(extents), element_bytes};
  shape.to.offset += reach(batch, &Shape::to) / element_bytes;
  batch.push_back(shape);
}

/// Runs `batch`, which is number `index` in `copies`, and checks every byte of every buffer.
void check_run(Draws& draws, const GpuCopy& copies, int index, const Batch& batch, int fields,
               bool writes = true) {
  const auto buffer = [&](geometry::View Shape::*side) {
    const int misalignment = draws.coin() ? 0 : draws.one_of(cell_sizes);
    return Guarded(draws, reach(batch, side), misalignment);
  };
  std::vector<Guarded> all;
  std::vector<Buffers> buffers;
  for (int f = 0; f < fields; ++f) {
    Guarded from = buffer(&Shape::from);
    Guarded to = buffer(&Shape::to);
    for (const Shape& shape : writes ? batch : Batch{}) {
      const std::int64_t bytes = shape.element_bytes;
      for_each_cell(geometry::whole(shape.extents), [&](const Extents& cell) {
        std::memcpy(to.expected() + element_of(shape.to, cell) * bytes,
                    from.expected() + element_of(shape.from, cell) * bytes, bytes);
      });
    }
    buffers.push_back({from.data(), to.data()});
    all.insert(all.end(), {from, to});
  }
  copies.run(index, buffers, {});
  device::synchronize({});
  for (const Guarded& memory : all) memory.check();
}

TEST(GpuCopy, RandomBatches) {
  for_seeds(200, [](Draws& draws) {
    const int element_bytes = draws.coin() ? draws.one_of(cell_sizes) : draws.one_of(odd_sizes);
    std::vector<Batch> batches(2);
    for (Batch& batch : batches) {
      for (int left = draws.between(0, 4); left > 0; --left) {
        add_shape(draws, batch, draws.coin() ? draws.extents() : draws.list(3, 0, 9),
                  element_bytes);
      }
    }
    const GpuCopy copies(batches, nullptr);
    for (const int index : {1, 0})
      check_run(draws, copies, index, batches[index], draws.between(1, 3));
  });
}

// Multiples of 16 allow the widest accesses, and other extents leave ragged tiles.
TEST(GpuCopy, PlanesOfSeveralTiles) {
  for_seeds(200, [](Draws& draws) {
    const int multiple = draws.coin() ? 16 : 1;
    Extents extents = draws.list(2, 1, 200 / multiple);
    for (std::int64_t& extent : extents) extent *= multiple;
    extents.push_back(draws.between(1, 2));
    Batch batch;
    add_shape(draws, batch, extents, draws.one_of(cell_sizes));
    check_run(draws, GpuCopy(batch), 0, batch, 1);
  });
}

TEST(GpuCopy, TheMostFieldsAndMoreShapesThanThreads) {
  Draws draws(1);
  Batch batch;
  while (batch.size() < gpu::block_threads + 10) add_shape(draws, batch, draws.list(2, 1, 10), 4);
  check_run(draws, GpuCopy(batch), 0, batch, max_fields);
}

TEST(GpuCopy, AFailedPlanWritesNothing) {
  Draws draws(1);
  Batch batch;
  add_shape(draws, batch, {40, 30}, 8);
  gpu::DeviceState state{};
  const GpuCopy copies({batch}, &state);
  check_run(draws, copies, 0, batch, 2);
  state.failed = FailureCode{FailureCode::refused, 1}.word();
  check_run(draws, copies, 0, batch, 2, /*writes=*/false);
}

TEST(Divisor, AgreesWithDivisionBelow2To31) {
  constexpr std::uint32_t largest = (1U << 31U) - 1;
  for_seeds(5000, [](Draws& draws) {
    const std::uint32_t power = 1U << draws.between(1, 30);
    const std::uint32_t value =
        power + (draws.coin() ? draws.between(-1, 1) : draws.between(0, power - 1));
    const std::uint32_t last_multiple = largest / value * value;
    const std::uint32_t any = draws.between(0, largest);
    for (const std::uint32_t n :
         {0U, value - 1, value, any, last_multiple - 1, last_multiple, largest}) {
      std::uint32_t quotient = n;
      EXPECT_EQ(gpu::Divisor::of(value).split(quotient), n % value);
      EXPECT_EQ(quotient, n / value);
    }
  });
}

// With a task for each destination, the blocks' first tiles must lie in all of them.
TEST(GpuCopy, TheTilesInFlightReachEveryPeer) {
  constexpr std::uint32_t blocks = 396;
  for (const int peers : {1, 3, 7, 15, 71}) {
    for (const std::uint32_t each : {6U, 1000U}) {
      gpu::Launch work;
      work.peer_count = peers;
      work.tiles = each * (peers + 1);
      std::vector<int> visits(work.tiles);
      std::set<std::uint32_t> reached;
      for (std::uint32_t block = 0; block < blocks; ++block) {
        const gpu::Part part = gpu::Part::of(work, block, blocks);
        for (std::uint32_t t = block / part.count; t < part.tiles; t += part.blocks) {
          ++visits[part.first_tile + t];
          reached.insert((part.first_tile + t) / each);
          if (each > blocks) break;
        }
      }
      EXPECT_EQ(reached.size(), peers + 1);
      EXPECT_EQ(std::ranges::count(visits, 1), each > blocks ? blocks : work.tiles);
    }
  }
}

}  // namespace
}  // namespace gridloom::kernels
