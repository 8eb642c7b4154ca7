// The Fortran module's transposes and halo updates, whose arrays may be strided. These functions
// are not for other callers.
#include <cudecomp.h>
#include <gridloom_descriptor.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

#include "boundary.hpp"
#include "handles.hpp"

namespace gridloom::cudecomp {
namespace {

using FortranArray = gridloom_fortran_array;

/// An array itself if it is contiguous, and otherwise a copy of its elements that is.
class Contiguous {
 public:
  Contiguous(const char* name, const FortranArray& array, const Descriptor& descriptor)
      : array_(array) {
    if (array.rank < 0) {
      refuse(
          "{} is described in another compiler's way: compile gridloom_descriptor.c with "
          "gfortran, and link it",
          name);
    }
    if (gridloom_fortran_is_contiguous(&array)) return;
    if (descriptor.context()->memory() != Memory::host || array.count == INT64_MAX) {
      refuse("{} is not contiguous", name);
    }
    copy_.resize(array.count * array.element_bytes);
    for (std::int64_t i = 0; i < array.count; ++i) {
      std::memcpy(&copy_[i * array.element_bytes], element(i), array.element_bytes);
    }
  }

  [[nodiscard]] void* data() { return copy_.empty() ? array_.address : copy_.data(); }

  void write_back() const {
    if (copy_.empty()) return;
    for (std::int64_t i = 0; i < array_.count; ++i) {
      std::memcpy(element(i), &copy_[i * array_.element_bytes], array_.element_bytes);
    }
  }

 private:
  [[nodiscard]] std::byte* element(std::int64_t index) const {
    auto* at = static_cast<std::byte*>(array_.address);
    for (int d = 0; d < array_.rank; ++d) {
      at += index % array_.shape[d] * array_.strides[d];
      index /= array_.shape[d];
    }
    return at;
  }

  const FortranArray& array_;
  std::vector<std::byte> copy_;
};

}  // namespace
}  // namespace gridloom::cudecomp

using namespace gridloom::cudecomp;

extern "C" {
#pragma GCC visibility push(default)

cudecompResult_t cudecomp_fortran_transpose(Direction direction, cudecompHandle_t handle,
                                            cudecompGridDesc_t grid_desc, const FortranArray* input,
                                            const FortranArray* output, const FortranArray* work,
                                            cudecompDataType_t dtype, const int32_t* input_halo,
                                            const int32_t* output_halo,
                                            const int32_t* input_padding,
                                            const int32_t* output_padding, cudaStream_t stream) {
  constexpr std::array functions{cudecompTransposeXToY, cudecompTransposeYToZ,
                                 cudecompTransposeZToY, cudecompTransposeYToX};
  cudecompResult_t result = CUDECOMP_RESULT_SUCCESS;
  const cudecompResult_t refusal = guarded("cudecompTranspose", [&] {
    const Descriptor& descriptor = find(handle, grid_desc);
    // A strided array that is both gets two copies, and so the call is out of place.
    Contiguous from("input", *input, descriptor);
    Contiguous to("output", *output, descriptor);
    Contiguous scratch("work", *work, descriptor);
    result =
        functions.at(direction)(handle, grid_desc, from.data(), to.data(), scratch.data(), dtype,
                                input_halo, output_halo, input_padding, output_padding, stream);
    to.write_back();
  });
  return std::max(refusal, result);
}

cudecompResult_t cudecomp_fortran_update_halos(int axis, cudecompHandle_t handle,
                                               cudecompGridDesc_t grid_desc,
                                               const FortranArray* input, const FortranArray* work,
                                               cudecompDataType_t dtype, const int32_t* halo,
                                               const bool* periods, int32_t dim,
                                               const int32_t* padding, cudaStream_t stream) {
  constexpr std::array functions{cudecompUpdateHalosX, cudecompUpdateHalosY, cudecompUpdateHalosZ};
  cudecompResult_t result = CUDECOMP_RESULT_SUCCESS;
  const cudecompResult_t refusal = guarded("cudecompUpdateHalos", [&] {
    const Descriptor& descriptor = find(handle, grid_desc);
    Contiguous field("input", *input, descriptor);
    Contiguous scratch("work", *work, descriptor);
    result = functions.at(axis)(handle, grid_desc, field.data(), scratch.data(), dtype, halo,
                                periods, dim, padding, stream);
    field.write_back();
  });
  return std::max(refusal, result);
}

#pragma GCC visibility pop
}
