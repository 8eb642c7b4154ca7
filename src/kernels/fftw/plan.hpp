// The only part that names FFTW.
#pragma once

#include <memory>

#include "kernels/engine.hpp"

namespace gridloom::kernels {

/// All the lines of an operation along one axis, as one plan of FFTW's.
std::unique_ptr<Kernel> plan_with_fftw(const Operation& operation, bool measure);

}  // namespace gridloom::kernels
