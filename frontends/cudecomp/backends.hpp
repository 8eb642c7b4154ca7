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
  std::string_view suffix;
  const char* text;
  Protocol protocol;
};

using Backends = std::span<const Backend>;

// clang-format off
inline constexpr std::array<Backend, 8> transpose_backends{{
  {CUDECOMP_TRANSPOSE_COMM_MPI_P2P,    "MPI_P2P",    "MPI_P2P",             {Transport::mpi,     Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_MPI_P2P_PL, "MPI_P2P_PL", "MPI_P2P (pipelined)", {Transport::mpi,     Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_MPI_A2A,    "MPI_A2A",    "MPI_A2A",             {Transport::mpi,     Sync::barrier}},
  {CUDECOMP_TRANSPOSE_COMM_NCCL,       "NCCL",       "NCCL",                {Transport::nccl,    Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NCCL_PL,    "NCCL_PL",    "NCCL (pipelined)",    {Transport::nccl,    Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM,    "NVSHMEM",    "NVSHMEM",             {Transport::nvshmem, Sync::barrier}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM_PL, "NVSHMEM_PL", "NVSHMEM (pipelined)", {Transport::nvshmem, Sync::signal}},
  {CUDECOMP_TRANSPOSE_COMM_NVSHMEM_SM, "NVSHMEM_SM", "NVSHMEM_SM",          {Transport::nvshmem, Sync::signal}},
}};

inline constexpr std::array<Backend, 5> halo_backends{{
  {CUDECOMP_HALO_COMM_MPI,              "MPI",              "MPI",                {Transport::mpi,     Sync::signal}},
  {CUDECOMP_HALO_COMM_MPI_BLOCKING,     "MPI_BLOCKING",     "MPI (blocking)",     {Transport::mpi,     Sync::barrier}},
  {CUDECOMP_HALO_COMM_NCCL,             "NCCL",             "NCCL",               {Transport::nccl,    Sync::signal}},
  {CUDECOMP_HALO_COMM_NVSHMEM,          "NVSHMEM",          "NVSHMEM",            {Transport::nvshmem, Sync::signal}},
  {CUDECOMP_HALO_COMM_NVSHMEM_BLOCKING, "NVSHMEM_BLOCKING", "NVSHMEM (blocking)", {Transport::nvshmem, Sync::barrier}},
}};
// clang-format on

/// Null for a value that is not one of `backends`.
inline const Backend* find(Backends backends, int value) {
  return value >= 1 && value <= std::ssize(backends) ? &backends[value - 1] : nullptr;
}

}  // namespace gridloom::cudecomp
