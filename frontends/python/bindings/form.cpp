#include "form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace gridloom::python {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument(why); }

/// As Python prints a tuple.
std::string to_string(std::span<const std::int64_t> values) {
  return fmt::format("({}{})", fmt::join(values, ", "), values.size() == 1 ? "," : "");
}

bool is_gpu(dlpack::Device device) {
  return device.device_type == nb::device::cuda::value ||
         device.device_type == nb::device::rocm::value;
}

bool is_host(dlpack::Device device) {
  return device.device_type == nb::device::cpu::value ||
         device.device_type == nb::device::cuda_host::value ||
         device.device_type == nb::device::rocm_host::value;
}

std::string to_string(dlpack::Device device) {
  if (is_host(device)) return "cpu";
  if (is_gpu(device) || device.device_type == nb::device::cuda_managed::value) {
    return "GPU " + std::to_string(device.device_id);
  }
  return "of DLPack type " + std::to_string(device.device_type);
}

/// In elements. A tensor without strides is in C order.
Extents strides_of(const dlpack::Tensor& tensor) {
  if (tensor.strides != nullptr) return std::span(tensor.strides, tensor.ndim);
  Extents strides = Extents::filled(tensor.ndim, 1);
  for (int a = tensor.ndim - 1; a > 0; --a) strides[a - 1] = strides[a] * tensor.shape[a];
  return strides;
}

std::byte* data_of(const dlpack::Tensor& tensor) {
  return static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
}

}  // namespace

Peek::Peek(nb::handle capsule) {
  const auto contents = [&](const char* name) {
    return PyCapsule_IsValid(capsule.ptr(), name) != 0 ? PyCapsule_GetPointer(capsule.ptr(), name)
                                                       : nullptr;
  };
  if (auto* managed = static_cast<dlpack::Managed*>(contents("dltensor"))) {
    tensor = &managed->tensor;
    return;
  }
  auto* versioned = static_cast<dlpack::Versioned*>(contents("dltensor_versioned"));
  if (versioned == nullptr || versioned->major != 1) refuse("gives no capsule of DLPack 0 or 1");
  tensor = &versioned->tensor;
  flags = versioned->flags;
}

Extents local_shape(const Layout& layout) {
  Extents shape = layout.box().extents();
  for (int a = 0; a < shape.size(); ++a) shape[a] += shape[a] > 0 ? 2 * layout.halo()[a] : 0;
  return shape;
}

Form::Form(const Layout& layout, const std::string& dtype, int gpu)
    : shape_(local_shape(layout)),
      strides_(layout.strides()),
      size_(layout.size()),
      type_(dlpack::find_type(dtype).type),
      gpu_(gpu) {}

std::span<std::byte> Form::admit(nb::handle capsule, bool is_written) const {
  const Peek array(capsule);
  if (const std::string why = why_unmatched(*array.tensor); !why.empty()) refuse(why);
  if (const std::string why = why_unusable(array, is_written); !why.empty()) refuse(why);
  return {size_ == 0 ? nullptr : data_of(*array.tensor), size_};
}

bool Form::matches(nb::handle capsule) const {
  return why_unmatched(*Peek(capsule).tensor).empty();
}

bool Form::is_usable(nb::handle capsule, bool is_written) const {
  return why_unusable(Peek(capsule), is_written).empty();
}

std::string Form::why_unmatched(const dlpack::Tensor& tensor) const {
  if (tensor.dtype != type_) {
    return "has dtype " + dlpack::name_of(tensor.dtype) + ", but must have dtype " +
           dlpack::name_of(type_);
  }
  const std::span<const std::int64_t> shape(tensor.shape, tensor.ndim);
  if (!std::ranges::equal(shape, shape_)) {
    return "has shape " + to_string(shape) + ", but its layout has shape " + to_string(shape_);
  }
  // Frameworks differ in what else they say of an empty array.
  if (size_ == 0) return {};

  const dlpack::Device device = tensor.device;
  const bool is_on_ours = device.device_type == nb::device::cuda_managed::value ||
                          (is_gpu(device) && device.device_id == gpu_);
  if (gpu_ < 0 ? is_host(device) : is_on_ours) return {};
  return "is on device " + to_string(device) + ", but the context is for " +
         (gpu_ < 0 ? "host memory" : "GPU " + std::to_string(gpu_));
}

std::string Form::why_unusable(const Peek& array, bool is_written) const {
  if (size_ == 0) return {};
  const Extents strides = strides_of(*array.tensor);
  for (int a = 0; a < shape_.size(); ++a) {
    if (shape_[a] > 1 && strides[a] != strides_[a]) {
      return "has strides " + to_string(strides) + ", but its layout has strides " +
             to_string(strides_) + ", counted in elements";
    }
  }
  constexpr std::uint64_t unwritable = dlpack::Versioned::read_only | dlpack::Versioned::copied;
  if (is_written && (array.flags & unwritable) != 0) return "is read-only, but the call writes it";
  const std::int64_t alignment = dlpack::bytes_of(type_) / (dlpack::is_complex(type_) ? 2 : 1);
  if (reinterpret_cast<std::uintptr_t>(data_of(*array.tensor)) % alignment != 0) {
    return "is not aligned to " + std::to_string(alignment) + " bytes";
  }
  return {};
}

}  // namespace gridloom::python
