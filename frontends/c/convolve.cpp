#include "fft.hpp"
#include "handles.hpp"

using namespace gridloom;
using namespace gridloom::c;

struct gridloom_multiplier {
  using Object = Multiplier;
};

namespace {

detail::Numbers to_numbers(const char* name, int type, const void* data, std::int64_t count) {
  require_between("type", type, GRIDLOOM_FLOAT32, GRIDLOOM_COMPLEX128);
  if (count < 0) refuse("the count of {} is {}", name, count);
  if (count > 0 && data == nullptr) refuse("{} is null", name);
  const bool is_single = type == GRIDLOOM_FLOAT32 || type == GRIDLOOM_COMPLEX64;
  return {{data, static_cast<std::size_t>(count)}, is_single ? 4 : 8, type >= GRIDLOOM_COMPLEX64};
}

void set_along(AxisList<AxisValues>& all, int axis, const detail::Numbers& numbers) {
  require_between("axis", axis, 0, max_axes - 1);
  const AxisValues copy(numbers);
  while (all.size() <= axis) all.push_back({});
  all[axis] = copy;
}

void take_multipliers(Transform& fft, int count, const gridloom_multiplier* const* handles) {
  require_at_least("count", count, 1);
  fft.multipliers.clear();
  for (const gridloom_multiplier* handle : std::span(&required("multipliers", handles), count)) {
    fft.multipliers.push_back(object_of("multiplier", handle));
  }
}

/// Fails the plan for multipliers like those that have been taken.
[[noreturn]] void refuse_convolution(Transform& fft, std::size_t count, const Error& reason,
                                     Stream stream) {
  std::optional<int> axis;
  for (const Multiplier& taken : fft.multipliers) {
    if (taken.tridiagonal) axis = taken.tridiagonal->axis;
  }
  detail::refuse_convolve(fft, count, axis, reason, stream);
}

/// `take` gives the FFT a multiplier for each of the `count` results.
template <class Take>
gridloom_status convolve(const char* call, gridloom_fft* fft, const void* field,
                         std::int64_t field_count, int count, Buffers results,
                         gridloom_stream handle, const Take& take) {
  return guarded(call, [&] {
    Transform& it = object_of("fft", fft);
    const Stream stream = Stream::from_handle(handle);
    const auto check = [&] {
      take(it);
      require_at_least("field_count", field_count, 0);
    };
    it.lists.take(count, results, results, check, [&](std::size_t fields, const Error& reason) {
      refuse_convolution(it, fields, reason, stream);
    });
    it.convolve_fields({field, static_cast<std::size_t>(field_count)}, it.multipliers,
                       it.lists.out(), stream);
  });
}

}  // namespace

gridloom_status gridloom_multiplier_create(gridloom_multiplier** multiplier) {
  return local(__func__, [&] {
    prepare("multiplier", multiplier);
    create(multiplier);
  });
}

gridloom_status gridloom_multiplier_set_values(gridloom_multiplier* multiplier, int type,
                                               const void* values, int64_t count) {
  return local(__func__, [&] {
    object_of("multiplier", multiplier).values = to_numbers("values", type, values, count);
  });
}

gridloom_status gridloom_multiplier_set_factors(gridloom_multiplier* multiplier, int axis, int type,
                                                const void* numbers, int64_t count) {
  return local(__func__, [&] {
    Multiplier& it = object_of("multiplier", multiplier);
    set_along(it.factors, axis, to_numbers("numbers", type, numbers, count));
  });
}

gridloom_status gridloom_multiplier_set_divisor_terms(gridloom_multiplier* multiplier, int axis,
                                                      int type, const void* numbers,
                                                      int64_t count) {
  return local(__func__, [&] {
    Multiplier& it = object_of("multiplier", multiplier);
    set_along(it.divisor_terms, axis, to_numbers("numbers", type, numbers, count));
  });
}

gridloom_status gridloom_multiplier_set_tridiagonal(gridloom_multiplier* multiplier, int axis,
                                                    int type, const void* below, const void* centre,
                                                    const void* above, int64_t count) {
  return local(__func__, [&] {
    const auto diagonal = [&](const char* name, const void* numbers) {
      return AxisValues(to_numbers(name, type, numbers, count));
    };
    object_of("multiplier", multiplier).tridiagonal = Tridiagonal{
        axis, diagonal("below", below), diagonal("centre", centre), diagonal("above", above)};
  });
}

void gridloom_multiplier_destroy(gridloom_multiplier* multiplier) { destroy(multiplier); }

gridloom_status gridloom_fft_convolve(gridloom_fft* fft, const void* field, int64_t field_count,
                                      const gridloom_multiplier* multiplier, void* result,
                                      int64_t result_count, gridloom_stream stream) {
  return convolve(__func__, fft, field, field_count, 1, {"result", &result, result_count}, stream,
                  [&](Transform& it) { take_multipliers(it, 1, &multiplier); });
}

gridloom_status gridloom_fft_convolve_array(gridloom_fft* fft, const void* field,
                                            int64_t field_count, int type, const void* values,
                                            int64_t value_count, void* result, int64_t result_count,
                                            gridloom_stream stream) {
  const auto take = [&](Transform& it) {
    it.multipliers.assign(1, {.values = to_numbers("values", type, values, value_count)});
  };
  return convolve(__func__, fft, field, field_count, 1, {"result", &result, result_count}, stream,
                  take);
}

gridloom_status gridloom_fft_convolve_several(gridloom_fft* fft, const void* field,
                                              int64_t field_count, int count,
                                              gridloom_multiplier* const* multipliers,
                                              void* const* results, int64_t result_count,
                                              gridloom_stream stream) {
  return convolve(__func__, fft, field, field_count, count, {"results", results, result_count},
                  stream, [&](Transform& it) { take_multipliers(it, count, multipliers); });
}

gridloom_status gridloom_fft_plan_convolve(gridloom_fft* fft, int count,
                                           gridloom_multiplier* const* multipliers) {
  return guarded(__func__, [&] {
    Transform& it = object_of("fft", fft);
    check_call(
        [&] { take_multipliers(it, count, multipliers); },
        [&](const Error& reason) { refuse_convolution(it, std::max(count, 1), reason, {}); });
    it.plan_convolve(it.multipliers);
  });
}
