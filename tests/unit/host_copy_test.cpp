#include "kernels/host/host_copy.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <span>
#include <sstream>
#include <thread>
#include <vector>

#include "support/simd_targets.hpp"

namespace gridloom::kernels {
namespace {

using geometry::View;
using std::int64_t;

constexpr std::array<int64_t, 14> element_sizes{1, 2, 4, 8, 16, 3, 6, 12, 24, 32, 40, 64, 65, 300};

/// Bytes that end at an inaccessible page, or start at one, so that a stray read faults too.
class FencedBuffer {
 public:
  FencedBuffer(int64_t size, bool at_end) {
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t usable = (size + page - 1) / page * page;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* start = mmap(nullptr, usable + 2 * page, PROT_NONE, flags, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(usable + 2 * page)};
    if (mprotect(&mapping_[page], usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    madvise(start, mapping_.size(), MADV_NOHUGEPAGE);  // Keeps a sparse buffer small.
    data_ = &mapping_[page + (at_end ? usable - size : 0)];
  }
  FencedBuffer(const FencedBuffer&) = delete;
  ~FencedBuffer() { munmap(mapping_.data(), mapping_.size()); }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::span<std::byte> mapping_;
  std::byte* data_;
};

/// The bytes from a buffer's start to the end of the block.
int64_t reach(const Shape& shape, const View& view) {
  if (shape.bytes() == 0) return 0;
  Extents last = shape.extents;
  for (int64_t& index : last) --index;
  return (view.at(last).offset + 1) * shape.element_bytes;
}

/// The oracle: calls `visit(from, to)` with the byte offsets of every cell.
template <class Visit>
void for_each_cell(const Shape& shape, int axis, int64_t from, int64_t to, const Visit& visit) {
  if (axis == shape.extents.size()) {
    return visit((shape.from.offset + from) * shape.element_bytes,
                 (shape.to.offset + to) * shape.element_bytes);
  }
  for (int64_t i = 0; i < shape.extents[axis]; ++i) {
    for_each_cell(shape, axis + 1, from + i * shape.from.strides[axis],
                  to + i * shape.to.strides[axis], visit);
  }
}

std::string describe(const Shape& shape) {
  std::ostringstream text;
  text << shape.element_bytes << "-byte elements, (extent, from, to) =";
  for (int a = 0; a < shape.extents.size(); ++a) {
    text << " (" << shape.extents[a] << ", " << shape.from.strides[a] << ", " << shape.to.strides[a]
         << ")";
  }
  return text.str();
}

class HostCopyTest : public ::testing::Test {
 protected:
  ~HostCopyTest() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t pick(int64_t lo, int64_t hi) {
    return lo + static_cast<int64_t>(random_() % (hi - lo + 1));
  }

  /// Any order, and at times padding, an offset, or gaps along the fastest axis.
  View random_view(const Extents& extents) {
    Order order;
    for (int a = 0; a < extents.size(); ++a) order.push_back(a);
    std::shuffle(order.begin(), order.end(), random_);
    View view{pick(0, 1) * pick(0, 70), extents};
    int64_t stride = pick(0, 7) == 0 ? pick(2, 3) : 1;
    for (const int axis : order) {
      view.strides[axis] = stride;
      stride *= std::max<int64_t>(extents[axis], 1) + (pick(0, 2) == 0 ? pick(1, 2) : 0);
    }
    return view;
  }

  /// Of 1 to 5 axes, short and long, and of at least half of `bytes`.
  Shape random_shape(int64_t bytes) {
    const int64_t element = element_sizes[pick(0, pick(0, 1) ? 4 : element_sizes.size() - 1)];
    Extents extents = Extents::filled(static_cast<int>(pick(1, max_axes)), 1);
    int64_t cells = std::max<int64_t>(bytes / element, 1);
    for (int a = 1; a < extents.size(); ++a) {
      extents[a] = pick(1, std::min<int64_t>(cells, pick(0, 1) ? 4 : 600));
      cells /= extents[a];
    }
    extents[0] = cells;
    return {extents, random_view(extents), random_view(extents), element};
  }

  /// Compares the whole destination, with its gaps and guard bytes, on each target and `Stores`.
  void check(const Shape& shape, ThreadPool* pool = nullptr) {
    SCOPED_TRACE(describe(shape));
    const int64_t from_bytes = reach(shape, shape.from);
    const FencedBuffer from(from_bytes, pick(0, 1));
    auto noise = static_cast<std::uint32_t>(random_());
    for (std::byte& byte : std::span(from.data(), from_bytes)) {
      noise = noise * 1664525 + 1013904223;
      byte = static_cast<std::byte>(noise >> 24);
    }

    constexpr std::byte guard{0xA5};
    const int64_t start = 128 + (pick(0, 1) ? pick(0, 63) : 0);
    std::vector<std::byte> expected(start + reach(shape, shape.to) + 128, guard);
    for_each_cell(shape, 0, 0, 0, [&](int64_t in, int64_t out) {
      std::memcpy(&expected[start + out], from.data() + in, shape.element_bytes);
    });

    const FencedBuffer to(std::ssize(expected), false);
    for (const int64_t target : targets_) {
      hwy::SetSupportedTargetsForTest(target);
      for (const Stores stores : {Stores::cached, Stores::streaming}) {
        std::memset(to.data(), static_cast<int>(guard), expected.size());
        HostCopy(shape, stores).run(from.data(), to.data() + start, pool);
        ASSERT_EQ(std::memcmp(to.data(), expected.data(), expected.size()), 0)
            << simd_target() << (stores == Stores::cached ? ", cached" : ", streaming");
      }
    }
  }

  std::vector<int64_t> targets_ = testing::simd_targets();
  std::mt19937_64 random_{1};
};

TEST_F(HostCopyTest, MatchesTheOracleOnRandomShapes) {
  for (int i = 0; i < 1500 && !HasFailure(); ++i) check(random_shape(pick(1, 1 << pick(0, 18))));
}

TEST_F(HostCopyTest, MatchesTheOracleWithThreads) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    for (int i = 0; i < 12 && !HasFailure(); ++i)
      check(random_shape(pick(1 << 19, 1 << 21)), &pool);
    check({{300'001, 2}, {0, {1, 300'002}}, {0, {1, 300'004}}, 4}, &pool);
    check({{6, 6, 6, 6, 6}, {0, {1296, 216, 36, 6, 1}}, {0, {1, 6, 36, 216, 1296}}, 300}, &pool);
  }
}

TEST_F(HostCopyTest, TransposesAroundTheEdgesOfStripsAndTiles) {
  for (const int64_t element : {1, 2, 3, 4, 8, 16, 24, 40, 64}) {
    for (const int64_t column_bytes : {64, 256, 320, 512, 2048}) {
      for (const int64_t columns : {2, 15, 16, 17, 257}) {
        for (const int64_t extra : {-1, 0, 1}) {
          const int64_t rows = column_bytes / element + extra;
          check({{rows, columns}, {0, {columns, 1}}, {0, {1, rows + pick(0, 1)}}, element});
        }
      }
    }
  }
}

TEST_F(HostCopyTest, PermutesAFewComponentsIntoEveryOrder) {
  for (const int64_t element : {1, 2, 4, 8}) {
    for (const int64_t components : {2, 3, 4, 5}) {
      const Extents extents{pick(70, 300) / element, pick(130, 200), components};
      for (const Order& from : {Order{0, 1, 2}, Order{2, 0, 1}}) {
        Order to{0, 1, 2};
        do {
          check({extents, geometry::dense_view(extents, from), geometry::dense_view(extents, to),
                 element});
        } while (std::next_permutation(to.begin(), to.end()));
      }
    }
  }
}

TEST_F(HostCopyTest, CopiesRunsOfEveryLength) {
  for (int64_t run = 1; run <= 400; ++run)
    check({{run, 9}, {0, {1, run + 3}}, {0, {1, run + 1}}, 1});
}

TEST_F(HostCopyTest, AnEmptyBlockTouchesNothing) {
  for (const Extents& extents : {Extents{0, 5}, Extents{5, 0}, Extents{0, 0}}) {
    HostCopy({extents, {7, {1, 5}}, {7, {5, 1}}, 8}, Stores::streaming).run(nullptr, nullptr);
  }
}

TEST_F(HostCopyTest, ReachesBeyondFourGibibytes) {
  constexpr int64_t far = (int64_t{1} << 32) / 299 + 1;
  for (const Shape& shape : {Shape{{300, 300}, {0, {far, 1}}, {0, {1, far}}, 1},
                             Shape{{300, 300}, {0, {1, far}}, {0, {1, far}}, 1},
                             Shape{{3, 300}, {0, {1, far}}, {0, {1, far}}, 1}}) {
    for (const Stores stores : {Stores::cached, Stores::streaming}) {
      const FencedBuffer from(reach(shape, shape.from), true);
      const FencedBuffer to(reach(shape, shape.to), true);
      for_each_cell(shape, 0, 0, 0, [&](int64_t in, int64_t) {
        from.data()[in] = static_cast<std::byte>(pick(1, 255));
      });
      HostCopy(shape, stores).run(from.data(), to.data());
      int64_t wrong = 0;
      for_each_cell(shape, 0, 0, 0,
                    [&](int64_t in, int64_t out) { wrong += from.data()[in] != to.data()[out]; });
      EXPECT_EQ(wrong, 0) << describe(shape);
    }
  }
}

// Guard bytes cannot reveal a kernel that reads a neighbour and writes it back.
TEST_F(HostCopyTest, LeavesConcurrentNeighboursAlone) {
  constexpr int64_t rows = 67;
  constexpr int64_t columns = 500;
  const View whole{0, {1, 2 * rows}};
  for (const View& source : {View{0, {columns, 1}}, View{0, {1, rows}}}) {
    for (const Stores stores : {Stores::cached, Stores::streaming}) {
      std::vector<std::byte> to(2 * rows * columns * 4);
      const auto write_half = [&](int64_t half) {
        const Shape shape{{rows, columns}, source, whole.at({half * rows, 0}), 4};
        const HostCopy copy(shape, stores);
        for (int round = 1; round <= 20; ++round) {
          const std::vector from(shape.bytes(), static_cast<std::byte>(round + 100 * half));
          copy.run(from.data(), to.data());
          for_each_cell(shape, 0, 0, 0,
                        [&](int64_t in, int64_t out) { ASSERT_EQ(to[out], from[in]); });
        }
      };
      std::thread neighbour(write_half, 1);
      write_half(0);
      neighbour.join();
    }
  }
}

TEST(StoresFor, StreamsOnlyLargeCalls) {
  EXPECT_EQ(stores_for(0), Stores::cached);
  EXPECT_EQ(stores_for(1 << 20), Stores::cached);
  EXPECT_EQ(stores_for(int64_t{1} << 32), Stores::streaming);
}

TEST(ThreadPool, RunsEachPartOnceForEachCaller) {
  ThreadPool pool(4);
  ASSERT_EQ(pool.size(), 4);
  std::vector<int> calls(4);
  const auto call_often = [&] {
    for (int i = 0; i < 200; ++i) pool.run([&](int part) { ++calls[part]; });
  };
  std::thread other(call_often);
  call_often();
  other.join();
  EXPECT_EQ(calls, std::vector<int>(4, 400));
}

}  // namespace
}  // namespace gridloom::kernels
