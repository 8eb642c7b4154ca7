// What each backend value is called, and what it asks of Gridloom.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include <gridloom/tune.hpp>

#include "arguments.hpp"

namespace gridloom::cudecomp {

struct Backend {
  int value;
  std::string_view suffix;  ///< In lower case, as `parse_choice` takes it.
  const char* text;
  Protocol protocol;
};

using Backends = std::span<const Backend>;

// clang-format off
inline constexpr std::array<Backend, 8> transpose_backends{{
  {CUDECOMP_TRANSPOSE_COMM_MPI_P2P,    "mpi_p2p",    "MPI_P2P",             {Transport::mpi,     Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_MPI_P2P_PL, "mpi_p2p_pl", "MPI_P2P (pipelined)", {Transport::mpi,     Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_MPI_A2A,    "mpi_a2a",    "MPI_A2A",             {Transport::mpi,     Sync::barrier}},
  {CUDECOMP_TRANSPOSE_COMM_NCCL,       "nccl",       "NCCL",                {Transport::nccl,    Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NCCL_PL,    "nccl_pl",    "NCCL (pipelined)",    {Transport::nccl,    Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM,    "nvshmem",    "NVSHMEM",             {Transport::nvshmem, Sync::barrier}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM_PL, "nvshmem_pl", "NVSHMEM (pipelined)", {Transport::nvshmem, Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM_SM, "nvshmem_sm", "NVSHMEM_SM",          {Transport::nvshmem, Sync::signal}},
}};

inline constexpr std::array<Backend, 5> halo_backends{{
  {CUDECOMP_HALO_COMM_MPI,              "mpi",              "MPI",                {Transport::mpi,     Sync::signal}},
  {CUDECOMP_HALO_COMM_MPI_BLOCKING,     "mpi_blocking",     "MPI (blocking)",     {Transport::mpi,     Sync::barrier}},
  {CUDECOMP_HALO_COMM_NCCL,             "nccl",             "NCCL",               {Transport::nccl,    Sync::signal}},
  {CUDECOMP_HALO_COMM_NVSHMEM,          "nvshmem",          "NVSHMEM",            {Transport::nvshmem, Sync::signal}},
  {CUDECOMP_HALO_COMM_NVSHMEM_BLOCKING, "nvshmem_blocking", "NVSHMEM (blocking)", {Transport::nvshmem, Sync::barrier}},
}};
// clang-format on

/// Null for a value that is not one of `backends`.
inline const Backend* find(Backends backends, int value) {
  return value >= 1 && value <= std::ssize(backends) ? &backends[value - 1] : nullptr;
}

}  // namespace gridloom::cudecomp
