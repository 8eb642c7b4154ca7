// Chooses a process grid and settings by timing the caller's own work.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <gridloom/export.hpp>
#include <gridloom/fft.hpp>
#include <gridloom/front_end.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/options.hpp>
#include <gridloom/pencils.hpp>

namespace gridloom {

namespace detail {

/// An FFT as the tuner sees it. The core library does not link gridloom::fft, so it reaches FFTs
/// only through the function below, which is compiled into the caller.
struct AnyFft {
  Layout spectrum;
  int exchanges = 0;
  std::function<void(Fields field, Fields modes, Stream)> there_and_back;
};

inline AnyFft plan_any_fft(const Context& context, const Layout& layout, FftTypes types,
                           const FftOptions& options) {
  const auto fft = std::make_shared<UntypedFft>(context, layout, types, options);
  return {fft->spectrum(), fft->info().exchanges, [fft](Fields field, Fields modes, Stream stream) {
            fft->forward_fields(field, modes, stream);
            fft->backward_fields(modes, field, stream);
          }};
}

}  // namespace detail

// The work to time. The tuner makes its own contexts and arrays, so options may not name a
// `Workspace` or a `Layout`. A `weight` is how often the item runs, relative to the others, and 0
// leaves it out. `own_memory` says that the program's fields are not in an `Array`.

/// A transpose from the pencils along one axis to those along another.
struct TransposeWork {
  int from = 0;
  int to = 1;
  LayoutOptions from_storage{};
  LayoutOptions to_storage{};
  std::int64_t element_bytes = 8;
  int fields = 1;  ///< In each call, at most 16.
  bool in_place = false;
  bool own_memory = false;
  double weight = 1;
};

/// A halo exchange on the pencils along `axis`, of `options.fields` fields in each call.
struct HaloWork {
  int axis = 0;
  LayoutOptions storage{};
  HaloOptions options{};
  std::int64_t element_bytes = 8;
  bool own_memory = false;
  double weight = 1;
};

/// An FFT of a field on the pencils along `axis`, forward and back. The default types are those of
/// `Fft<double>`.
struct FftWork {
  int axis = 0;
  LayoutOptions storage{};
  FftOptions options{};  ///< A `strategy` other than `automatic` is fixed.
  int real_bytes = 8;    ///< 4 for single precision.
  bool is_field_complex = false;
  bool is_spectrum_complex = true;
  bool in_place = false;
  bool own_memory = false;
  double weight = 1;
  /// Not an option: what the tuner plans the FFT with.
  decltype(&detail::plan_any_fft) planner = detail::plan_any_fft;
};

using Work = std::variant<TransposeWork, HaloWork, FftWork>;

/// A transport and a sync mode.
struct Protocol {
  Transport transport = Transport::mpi;
  Sync sync = Sync::signal;

  friend bool operator==(const Protocol&, const Protocol&) = default;
};

/// One combination of settings, and how it fared.
struct Candidate {
  enum class Outcome {
    timed,
    dropped,  ///< Its first trials were hopeless, and `seconds` is the best of those.
    failed,
  };

  AxisList<int> ranks{};
  Protocol protocol{};
  std::int64_t chunk_bytes = 0;  ///< 0 is the transport's choice.
  FftStrategy fft_strategy = FftStrategy::automatic;

  Outcome outcome = Outcome::timed;
  /// The weighted sum of the work's times, on the slowest rank: the median of the trials.
  double seconds = 0;
  double spread = 0;      ///< Between the trials' quartiles, in seconds.
  std::string failure{};  ///< The error's message.
};

/// All ranks must pass the same values, except as in `ContextOptions` and for `file` and
/// `progress`.
struct TuneOptions {
  /// What is given here or by its environment variable is fixed. Otherwise `transport`, `sync` and
  /// `chunk_bytes` are tuned. So is a transport of `automatic`.
  ContextOptions context{};
  /// If `ranks` is given it is fixed.
  PencilOptions pencils{};

  /// The process grids to choose from. The default is all that leave the fewest ranks empty.
  std::vector<AxisList<int>> grids{};
  /// The protocols to choose from. The default is all that can run here. A fixed transport or sync
  /// mode overrides that part of each.
  std::vector<Protocol> protocols{};

  int warmups = 2;
  int trials = 7;
  /// Drops a candidate whose first trials take this many times the best so far. 0 drops none.
  double drop_ratio = 1.5;
  /// Times every combination in full, where the default varies one setting at a time.
  bool exhaustive = false;

  /// GRIDLOOM_TUNE_FILE: keeps results, so that a second run measures nothing. Rank 0 alone reads
  /// and writes it. An empty name, which is the default, keeps none.
  std::optional<std::string> file{};
  /// Measures even if the file has the answer, and replaces that.
  bool retune = false;

  /// Called after each measurement, on the ranks that give it. It must not communicate.
  std::function<void(const Candidate&)> progress{};
};

/// The tuner's choice, which is the same on all ranks.
struct Tuning {
  ContextOptions context{};  ///< The caller's, with the choice filled in.
  PencilOptions pencils{};   ///< The same.
  FftStrategy fft_strategy = FftStrategy::automatic;

  /// All that were tried, the choice first, and then from fast to slow.
  std::vector<Candidate> candidates{};
  bool from_file = false;
};

/// Collective. Times `work` on pencils of `extents`, and returns the fastest settings. On a GPU it
/// uses the current device. It fails only if an argument is wrong, a rank stops answering, or no
/// candidate works.
GRIDLOOM_API Tuning tune(MPI_Comm comm, const Extents& extents, const std::vector<Work>& work,
                         const TuneOptions& options = {});

}  // namespace gridloom
