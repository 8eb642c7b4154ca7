#pragma once

#include <memory>

#include "group/communicator.hpp"

namespace gridloom::group {

/// The program's own `comm`, which is only to be duplicated.
std::unique_ptr<Communicator> borrow(MPI_Comm comm);

}  // namespace gridloom::group
