// Distributed Fourier, cosine and sine transforms for C, with NumPy's conventions. Link
// gridloom::c_fft. The rules at the top of <gridloom/gridloom.h> hold here too.
#ifndef GRIDLOOM_GRIDLOOM_FFT_H
#define GRIDLOOM_GRIDLOOM_FFT_H

#include <gridloom/gridloom.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gridloom_fft gridloom_fft;

/// The forward transform along one axis. The cosine and sine transforms are SciPy's and FFTW's.
enum {
  GRIDLOOM_BASIS_FOURIER,
  GRIDLOOM_BASIS_DCT1,
  GRIDLOOM_BASIS_DCT2,
  GRIDLOOM_BASIS_DCT3,
  GRIDLOOM_BASIS_DCT4,
  GRIDLOOM_BASIS_DST1,
  GRIDLOOM_BASIS_DST2,
  GRIDLOOM_BASIS_DST3,
  GRIDLOOM_BASIS_DST4
};

/// Which direction divides by the product of the transformed axes' logical lengths.
enum {
  GRIDLOOM_SCALING_BACKWARD,
  GRIDLOOM_SCALING_FORWARD,
  GRIDLOOM_SCALING_SYMMETRIC,  ///< Both divide by its root.
  GRIDLOOM_SCALING_NONE,
  /// As symmetric, with the end points of cosine and sine transforms weighted so that the sum of
  /// squares is kept. It is SciPy's `norm="ortho"`.
  GRIDLOOM_SCALING_ORTHONORMAL
};

enum { GRIDLOOM_STRATEGY_AUTO, GRIDLOOM_STRATEGY_FUSED, GRIDLOOM_STRATEGY_STAGED };

/// The spectrum stays wherever the last transform leaves it, unless `spectrum`, `whole_axis` or
/// `untransposed` says otherwise.
typedef struct gridloom_fft_options {
  size_t size;
  const gridloom_workspace* workspace;     ///< Takes the place of the context's.
  const gridloom_layout* spectrum;         ///< The spectrum's very layout.
  const gridloom_layout_options* storage;  ///< Or else its order, halo and padding.
  int skip[GRIDLOOM_MAX_AXES];             ///< Does not transform these axes.
  int bases[GRIDLOOM_MAX_AXES];
  int has_real_axis;
  int real_axis;  ///< Is halved to n / 2 + 1. The default is the fastest Fourier axis in memory.
  int has_whole_axis;
  int whole_axis;    ///< Keeps this axis of the spectrum whole on each rank.
  int untransposed;  ///< Splits the spectrum among the ranks as the field is split.
  int scaling;
  int overwrite_input;  ///< Lets a call do so, which can save a GPU a copy.
  int reproducible;     ///< On the host, gives the same bits on any ranks. It can be slower.
  int strategy;
  int fields;  ///< How many of one call share their signals and messages: 1 (the default) to 16.
  /// The cells of the grid whose spectrum this is. The default is the field's extent. Forward
  /// transforms drop the other modes, and backward ones take them as 0.
  int64_t modes[GRIDLOOM_MAX_AXES];
} gridloom_fft_options;

typedef struct gridloom_wavenumber_options {
  size_t size;
  double length;     ///< Of the domain. With it, wavenumbers are in radians per unit length.
  int zero_nyquist;  ///< Gives 0 at mode n / 2 of an even Fourier axis, as odd derivatives need.
  int unused;
} gridloom_wavenumber_options;

/// What an FFT does on this rank.
typedef struct gridloom_fft_info {
  size_t size;
  int real_axis;        ///< The axis that is halved, or -1.
  int exchanges;        ///< In each direction, how often the data changes hands.
  int fused_exchanges;  ///< Those of them that take no pass over memory of their own.
  int unused;
  int64_t sent_bytes;
  int64_t workspace_bytes;
  int64_t staging_bytes;
  const char* description;  ///< A line for each step. It lives as long as the FFT.
} gridloom_fft_info;

/// Collective. The types are GRIDLOOM_FLOAT32, GRIDLOOM_FLOAT64 or complex, in one precision. Modes
/// are real only if the field is real and all its bases are cosines and sines.
GRIDLOOM_C_API gridloom_status gridloom_fft_create(const gridloom_context* context,
                                                   const gridloom_layout* field, int field_type,
                                                   int mode_type,
                                                   const gridloom_fft_options* options,
                                                   gridloom_fft** fft);

/// Makes a handle, which the caller destroys, for the layout of the modes.
GRIDLOOM_C_API gridloom_status gridloom_fft_spectrum(const gridloom_fft* fft,
                                                     gridloom_layout** spectrum);

/// Writes, for each mode that this rank owns along `axis`, its periods in the domain: 0, 1, ...,
/// -2, -1. Cosines and sines count half periods. `wavenumbers` has room for `count`.
GRIDLOOM_C_API gridloom_status gridloom_fft_get_wavenumbers(const gridloom_fft* fft, int axis,
                                                            double* wavenumbers, int64_t count);
GRIDLOOM_C_API gridloom_status gridloom_fft_get_wavenumbers_with(
    const gridloom_fft* fft, int axis, const gridloom_wavenumber_options* options,
    double* wavenumbers, int64_t count);

/// Writes what each of those modes counts for in a sum of squares. Along the real axis most count
/// twice, since their mirror images are not stored.
GRIDLOOM_C_API gridloom_status gridloom_fft_get_weights(const gridloom_fft* fft, int axis,
                                                        double* weights, int64_t count);
GRIDLOOM_C_API gridloom_status gridloom_fft_get_info(const gridloom_fft* fft,
                                                     gridloom_fft_info* info);

/// These run, and fail, as a transpose does. Each count is in elements of its own buffer's type.
GRIDLOOM_C_API gridloom_status gridloom_fft_forward(gridloom_fft* fft, const void* field,
                                                    int64_t field_count, void* modes,
                                                    int64_t mode_count, gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_fft_backward(gridloom_fft* fft, const void* modes,
                                                     int64_t mode_count, void* field,
                                                     int64_t field_count, gridloom_stream stream);

/// Several fields at once. All ranks pass the same number.
GRIDLOOM_C_API gridloom_status gridloom_fft_forward_fields(gridloom_fft* fft, int fields,
                                                           const void* const* in, int64_t in_count,
                                                           void* const* out, int64_t out_count,
                                                           gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_fft_backward_fields(gridloom_fft* fft, int fields,
                                                            const void* const* in, int64_t in_count,
                                                            void* const* out, int64_t out_count,
                                                            gridloom_stream stream);

/// These begin the same calls. Until the finish, do not write the input, or touch the output's
/// owned cells.
GRIDLOOM_C_API gridloom_status gridloom_fft_start_forward(gridloom_fft* fft, const void* field,
                                                          int64_t field_count, void* modes,
                                                          int64_t mode_count,
                                                          gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_fft_start_backward(gridloom_fft* fft, const void* modes,
                                                           int64_t mode_count, void* field,
                                                           int64_t field_count,
                                                           gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_fft_start_forward_fields(gridloom_fft* fft, int fields,
                                                                 const void* const* in,
                                                                 int64_t in_count, void* const* out,
                                                                 int64_t out_count,
                                                                 gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_fft_start_backward_fields(
    gridloom_fft* fft, int fields, const void* const* in, int64_t in_count, void* const* out,
    int64_t out_count, gridloom_stream stream);

/// As `gridloom_plan_finish` and `gridloom_plan_finish_in`.
GRIDLOOM_C_API gridloom_status gridloom_fft_finish(gridloom_fft* fft);
GRIDLOOM_C_API gridloom_status gridloom_fft_finish_in(gridloom_fft* fft, gridloom_stream stream);

GRIDLOOM_C_API void gridloom_fft_destroy(gridloom_fft* fft);

/// An FFT of a field on the pencils along `axis`, forward and back.
GRIDLOOM_C_API gridloom_status gridloom_tuner_add_fft(gridloom_tuner* tuner, int axis,
                                                      const gridloom_layout_options* storage,
                                                      int field_type, int mode_type,
                                                      const gridloom_fft_options* options,
                                                      const gridloom_work_options* work);

// Convolutions

/// Its values, times the product of its factors, over the sum of its divisor terms. It is 0 where
/// that sum is 0. Any part may be left out, and setting one again replaces it. Types are those of
/// an FFT, and none of its own calls is collective.
typedef struct gridloom_multiplier gridloom_multiplier;

GRIDLOOM_C_API gridloom_status gridloom_multiplier_create(gridloom_multiplier** multiplier);

/// An array in the FFT's spectrum, of its precision and kind of memory. It is not copied.
GRIDLOOM_C_API gridloom_status gridloom_multiplier_set_values(gridloom_multiplier* multiplier,
                                                              int type, const void* values,
                                                              int64_t count);

/// These copy, from host memory, a number for each of this rank's modes along `axis`, or for all.
GRIDLOOM_C_API gridloom_status gridloom_multiplier_set_factors(gridloom_multiplier* multiplier,
                                                               int axis, int type,
                                                               const void* numbers, int64_t count);
GRIDLOOM_C_API gridloom_status gridloom_multiplier_set_divisor_terms(
    gridloom_multiplier* multiplier, int axis, int type, const void* numbers, int64_t count);

/// In place of dividing, solves with this real matrix plus the sum on its diagonal, without
/// pivoting. The FFT must skip `axis`, whose extent is `count`. The diagonals are copied from host
/// memory, and `below[0]` and the last of `above` are ignored.
GRIDLOOM_C_API gridloom_status gridloom_multiplier_set_tridiagonal(
    gridloom_multiplier* multiplier, int axis, int type, const void* below, const void* centre,
    const void* above, int64_t count);
GRIDLOOM_C_API void gridloom_multiplier_destroy(gridloom_multiplier* multiplier);

/// A forward transform, a product and a backward one, without a spectrum in memory. It runs and
/// fails as a transform does. `result` has the field's layout, and may be the field.
GRIDLOOM_C_API gridloom_status gridloom_fft_convolve(gridloom_fft* fft, const void* field,
                                                     int64_t field_count,
                                                     const gridloom_multiplier* multiplier,
                                                     void* result, int64_t result_count,
                                                     gridloom_stream stream);

/// With a multiplier's values alone.
GRIDLOOM_C_API gridloom_status gridloom_fft_convolve_array(gridloom_fft* fft, const void* field,
                                                           int64_t field_count, int type,
                                                           const void* values, int64_t value_count,
                                                           void* result, int64_t result_count,
                                                           gridloom_stream stream);

/// `count` multipliers share one forward transform. None of their results may be the field.
GRIDLOOM_C_API gridloom_status
gridloom_fft_convolve_several(gridloom_fft* fft, const void* field, int64_t field_count, int count,
                              gridloom_multiplier* const* multipliers, void* const* results,
                              int64_t result_count, gridloom_stream stream);

/// Collective. The first convolution with one multiplier, with several, or with a matrix along an
/// axis plans. This does it at once, as is needed before a graph is captured.
GRIDLOOM_C_API gridloom_status gridloom_fft_plan_convolve(gridloom_fft* fft, int count,
                                                          gridloom_multiplier* const* multipliers);

#ifdef __cplusplus
}
#endif

#endif
