#include "fft.hpp"

#include "handles.hpp"
#include "options.hpp"
#include "tuner.hpp"

using namespace gridloom;
using namespace gridloom::c;

template <>
inline constexpr std::size_t gridloom::c::first_size<gridloom_fft_options> =
    offsetof(gridloom_fft_options, modes);

namespace {

struct Step {
  decltype(&Transform::forward_fields) call;
  bool is_forward;
};

constexpr Step forward_step{&Transform::forward_fields, true};
constexpr Step backward_step{&Transform::backward_fields, false};
constexpr Step start_forward_step{&Transform::start_forward_fields, true};
constexpr Step start_backward_step{&Transform::start_backward_fields, false};

detail::FftTypes to_types(int field_type, int mode_type) {
  require_between("field_type", field_type, GRIDLOOM_FLOAT32, GRIDLOOM_COMPLEX128);
  const bool is_single = field_type == GRIDLOOM_FLOAT32 || field_type == GRIDLOOM_COMPLEX64;
  const int complex_type = is_single ? GRIDLOOM_COMPLEX64 : GRIDLOOM_COMPLEX128;
  if (mode_type != complex_type && mode_type != field_type) {
    refuse("mode_type = {} must be complex in the precision of field_type = {}, or the same",
           mode_type, field_type);
  }
  return {is_single ? 4 : 8, field_type == complex_type, mode_type == complex_type};
}

FftOptions to_fft_options(const gridloom_fft_options* options, const Extents& extents) {
  const auto given = read("options", options);
  const int axes = extents.size();
  FftOptions it{.axes = unskipped(given.skip, axes),
                .modes = to_list(given.modes, axes),
                .scaling = to_enum("scaling", given.scaling, Scaling::orthonormal),
                .transposed = given.untransposed == 0,
                .storage = convert("options->storage", given.storage, axes),
                .preserve_input = given.overwrite_input == 0,
                .reproducible = given.reproducible != 0,
                .strategy = to_enum("strategy", given.strategy, FftStrategy::staged),
                .workspace = optional_object_of("workspace", given.workspace),
                .fields = given.fields != 0 ? given.fields : 1};
  for (int a = 0; a < axes; ++a) it.bases.push_back(to_enum("bases", given.bases[a], Basis::dst4));
  for (int a = 0; a < it.modes.size(); ++a) {
    if (it.modes[a] == 0) it.modes[a] = extents[a];
  }
  if (given.has_real_axis != 0) it.real_axis = given.real_axis;
  if (given.has_whole_axis != 0) it.whole_axis = given.whole_axis;
  it.spectrum = optional_object_of("spectrum", given.spectrum);
  return it;
}

void copy_out(const std::vector<double>& all, const char* name, double* to, std::int64_t count) {
  require_at_least("count", count, std::ssize(all));
  if (!all.empty()) std::copy(all.begin(), all.end(), &required(name, to));
}

gridloom_status transform_fields(const char* call, gridloom_fft* fft, Step step, int fields,
                                 Buffers in, Buffers out, gridloom_stream handle) {
  return guarded(call, [&] {
    Transform& it = object_of("fft", fft);
    const Stream stream = Stream::from_handle(handle);
    const auto no_check = [] {};
    it.lists.take(fields, in, out, no_check, [&](std::size_t count, const Error& reason) {
      detail::refuse_call(it,
                          step.is_forward ? detail::FftCall::forward : detail::FftCall::backward,
                          count, reason, stream);
    });
    (it.*step.call)(it.lists.in(), it.lists.out(), stream);
  });
}

}  // namespace

gridloom_status gridloom_fft_create(const gridloom_context* context, const gridloom_layout* field,
                                    int field_type, int mode_type,
                                    const gridloom_fft_options* options, gridloom_fft** fft) {
  detail::FftTypes types;
  FftOptions settings;
  const auto check = [&] {
    prepare("fft", fft);
    types = to_types(field_type, mode_type);
    settings = to_fft_options(options, object_of("field", field).extents());
  };
  return collective(__func__, context, check, [&] {
    create(fft, object_of("context", context), object_of("field", field), types, settings);
  });
}

gridloom_status gridloom_fft_spectrum(const gridloom_fft* fft, gridloom_layout** spectrum) {
  return local(__func__, [&] {
    prepare("spectrum", spectrum);
    create(spectrum, object_of("fft", fft).spectrum());
  });
}

gridloom_status gridloom_fft_get_wavenumbers(const gridloom_fft* fft, int axis, double* wavenumbers,
                                             int64_t count) {
  return local(__func__, [&] {
    copy_out(object_of("fft", fft).wavenumbers(axis), "wavenumbers", wavenumbers, count);
  });
}

gridloom_status gridloom_fft_get_wavenumbers_with(const gridloom_fft* fft, int axis,
                                                  const gridloom_wavenumber_options* options,
                                                  double* wavenumbers, int64_t count) {
  return local(__func__, [&] {
    const auto given = read("options", options);
    WavenumberOptions units{.nyquist = given.zero_nyquist != 0 ? Nyquist::zero : Nyquist::keep};
    if (given.length != 0) units.length = given.length;
    copy_out(object_of("fft", fft).wavenumbers(axis, units), "wavenumbers", wavenumbers, count);
  });
}

gridloom_status gridloom_fft_get_weights(const gridloom_fft* fft, int axis, double* weights,
                                         int64_t count) {
  return local(__func__,
               [&] { copy_out(object_of("fft", fft).weights(axis), "weights", weights, count); });
}

gridloom_status gridloom_fft_get_info(const gridloom_fft* fft, gridloom_fft_info* info) {
  return local(__func__, [&] {
    const Transform& it = object_of("fft", fft);
    const FftInfo facts = it.info();
    write("info", info,
          {.size = 0,
           .real_axis = it.real_axis().value_or(-1),
           .exchanges = facts.exchanges,
           .fused_exchanges = facts.fused_exchanges,
           .unused = 0,
           .sent_bytes = facts.sent_bytes,
           .workspace_bytes = facts.workspace_bytes,
           .staging_bytes = facts.staging_bytes,
           .description = it.description.c_str()});
  });
}

gridloom_status gridloom_fft_forward(gridloom_fft* fft, const void* field, int64_t field_count,
                                     void* modes, int64_t mode_count, gridloom_stream stream) {
  return transform_fields(__func__, fft, forward_step, 1, {"field", &field, field_count},
                          {"modes", &modes, mode_count}, stream);
}

gridloom_status gridloom_fft_backward(gridloom_fft* fft, const void* modes, int64_t mode_count,
                                      void* field, int64_t field_count, gridloom_stream stream) {
  return transform_fields(__func__, fft, backward_step, 1, {"modes", &modes, mode_count},
                          {"field", &field, field_count}, stream);
}

gridloom_status gridloom_fft_forward_fields(gridloom_fft* fft, int fields, const void* const* in,
                                            int64_t in_count, void* const* out, int64_t out_count,
                                            gridloom_stream stream) {
  return transform_fields(__func__, fft, forward_step, fields, {"in", in, in_count},
                          {"out", out, out_count}, stream);
}

gridloom_status gridloom_fft_backward_fields(gridloom_fft* fft, int fields, const void* const* in,
                                             int64_t in_count, void* const* out, int64_t out_count,
                                             gridloom_stream stream) {
  return transform_fields(__func__, fft, backward_step, fields, {"in", in, in_count},
                          {"out", out, out_count}, stream);
}

gridloom_status gridloom_fft_start_forward(gridloom_fft* fft, const void* field,
                                           int64_t field_count, void* modes, int64_t mode_count,
                                           gridloom_stream stream) {
  return transform_fields(__func__, fft, start_forward_step, 1, {"field", &field, field_count},
                          {"modes", &modes, mode_count}, stream);
}

gridloom_status gridloom_fft_start_backward(gridloom_fft* fft, const void* modes,
                                            int64_t mode_count, void* field, int64_t field_count,
                                            gridloom_stream stream) {
  return transform_fields(__func__, fft, start_backward_step, 1, {"modes", &modes, mode_count},
                          {"field", &field, field_count}, stream);
}

gridloom_status gridloom_fft_start_forward_fields(gridloom_fft* fft, int fields,
                                                  const void* const* in, int64_t in_count,
                                                  void* const* out, int64_t out_count,
                                                  gridloom_stream stream) {
  return transform_fields(__func__, fft, start_forward_step, fields, {"in", in, in_count},
                          {"out", out, out_count}, stream);
}

gridloom_status gridloom_fft_start_backward_fields(gridloom_fft* fft, int fields,
                                                   const void* const* in, int64_t in_count,
                                                   void* const* out, int64_t out_count,
                                                   gridloom_stream stream) {
  return transform_fields(__func__, fft, start_backward_step, fields, {"in", in, in_count},
                          {"out", out, out_count}, stream);
}

gridloom_status gridloom_fft_finish(gridloom_fft* fft) {
  return local(__func__, [&] { object_of("fft", fft).finish(); });
}

gridloom_status gridloom_fft_finish_in(gridloom_fft* fft, gridloom_stream stream) {
  return local(__func__, [&] { object_of("fft", fft).finish(Stream::from_handle(stream)); });
}

void gridloom_fft_destroy(gridloom_fft* fft) { destroy(fft); }

gridloom_status gridloom_tuner_add_fft(gridloom_tuner* tuner, int axis,
                                       const gridloom_layout_options* storage, int field_type,
                                       int mode_type, const gridloom_fft_options* options,
                                       const gridloom_work_options* work) {
  return local(__func__, [&] {
    WorkList& list = object_of("tuner", tuner);
    const int axes = list.extents.size();
    const detail::FftTypes types = to_types(field_type, mode_type);
    list.add(FftWork{.axis = axis,
                     .storage = convert("storage", storage, axes),
                     .options = to_fft_options(options, list.extents),
                     .real_bytes = types.real_bytes,
                     .is_field_complex = types.is_field_complex,
                     .is_spectrum_complex = types.is_spectrum_complex},
             work);
  });
}
