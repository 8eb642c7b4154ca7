// What all the bindings share. They take only values that the Python layer has already checked:
// lists of axes as tuples, enumerations as their numbers, and arrays as DLPack capsules.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include <gridloom/front_end.hpp>
#include <gridloom/gridloom.hpp>

#include "waiting.hpp"

namespace nanobind::detail {

template <class T>
struct type_caster<gridloom::AxisList<T>> {
  NB_TYPE_CASTER(gridloom::AxisList<T>, const_name("tuple"))
  using Number = std::conditional_t<std::is_enum_v<T>, int, T>;

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (!isinstance<nanobind::tuple>(source) || len(source) > gridloom::max_axes) return false;
    value = {};
    for (const handle item : source) {
      Number number{};
      if (!try_cast(item, number)) return false;
      value.push_back(static_cast<T>(number));
    }
    return true;
  }

  static handle from_cpp(const Value& values, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    list items;
    for (const T item : values) items.append(static_cast<Number>(item));
    return nanobind::tuple(items).release();
  }
};

}  // namespace nanobind::detail

namespace gridloom::python {

/// A context that Python's threads take turns at.
class Guarded {
 public:
  explicit Guarded(Context context) : context_(std::move(context)) {}

  /// Runs `action(context)` without the GIL, once no other thread is using this context.
  template <class Action>
  auto use(const Action& action) {
    return without_gil([&] {
      const std::lock_guard lock(*mutex_);
      return action(context_);
    });
  }

  // These never change.
  [[nodiscard]] ContextOptions options() const { return context_.options(); }
  [[nodiscard]] int gpu() const { return detail::gpu_of(context_); }

 private:
  Context context_;
  std::shared_ptr<ContextMutex> mutex_ = std::make_shared<ContextMutex>();
};

inline Stream stream_at(std::uintptr_t handle) {
  return Stream::from_handle(reinterpret_cast<void*>(handle));
}

/// For what Python only passes from one call to another.
template <class T>
void bind_opaque(nb::module_& module, const char* name) {
  const nb::class_<T> registered(module, name);
}

void bind_arrays(nb::module_& module);
void bind_ffts(nb::module_& module);
void bind_options(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_reductions(nb::module_& module);

}  // namespace gridloom::python
