#pragma once

#include <cstdint>
#include <optional>

#include <gridloom/axes.hpp>

namespace gridloom {

enum class Memory { host, device };

/// What carries the network route.
enum class Transport { automatic, mpi, ucx, nvshmem, nccl };

/// How ranks learn that they may write, and that a write has landed.
enum class Sync {
  signal,   ///< Each pair of peers signals the other.
  barrier,  ///< Announce, barrier, write, barrier.
};

/// Whether to flush GPU memory after the network has written it, before a kernel reads it.
enum class Flush { automatic, always, never };

/// Which memory a device context hands to MPI.
enum class MpiBuffers {
  automatic,  ///< `device` if MPI says that it takes GPU memory, and otherwise `pinned`.
  pinned,     ///< Staging slots in pinned host memory.
  device,     ///< Staging slots in GPU memory.
  in_place,   ///< The same, but a contiguous block is sent from its array, or received into it.
};

/// An option that is left out takes its environment variable, and then its default. All ranks must
/// end up with the same values, except for `timeout`, `threads`, `flush`, `report` and
/// `huge_pages`.
struct ContextOptions {
  Memory memory = Memory::host;
  std::optional<Transport> transport{};  ///< GRIDLOOM_TRANSPORT
  std::optional<Sync> sync{};            ///< GRIDLOOM_SYNC
  /// GRIDLOOM_RANKS_PER_NODE: treat each run of that many ranks as a node.
  std::optional<int> ranks_per_node{};
  /// GRIDLOOM_TIMEOUT: the longest wait for a peer in seconds, or 0 for no limit.
  std::optional<double> timeout{};
  /// GRIDLOOM_THREADS: threads that copy host memory on this rank, the caller's included.
  std::optional<int> threads{};
  /// GRIDLOOM_CHUNK_BYTES: the largest message on the network route.
  std::optional<std::int64_t> chunk_bytes{};
  std::optional<Flush> flush{};  ///< GRIDLOOM_FLUSH
  /// GRIDLOOM_SHARED_KEYS: the most distinct remote keys that UCX peers share, or 0 to share none.
  std::optional<int> shared_keys{};
  /// GRIDLOOM_REPORT: a plan prints its calls and their times when it is destroyed.
  std::optional<bool> report{};
  std::optional<MpiBuffers> mpi_buffers{};  ///< GRIDLOOM_MPI_BUFFERS
  /// GRIDLOOM_HUGE_PAGES: back host arrays with huge pages, where the kernel can.
  std::optional<bool> huge_pages{};
};

/// How a rank's box lies in its memory. The order and the halo must be the same on all ranks.
struct LayoutOptions {
  Order order{};      ///< Axes, fastest first. The default is {0, 1, ...}.
  Extents halo{};     ///< Ghost cells on both sides of each axis.
  Extents padding{};  ///< Unused elements at the high end of each axis; each rank's own affair.
};

/// Which ghosts of an axis a halo exchange fills.
enum class Side { both, low, high };

}  // namespace gridloom
