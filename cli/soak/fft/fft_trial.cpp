#include "fft/fft_trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/harness.hpp"
#include "support/text.hpp"

namespace gridloom::testing {
namespace {

template <class Real>
void put(std::byte* at, Exact value, std::size_t bytes) {
  const std::complex<Real> narrow(value);
  std::memcpy(at, &narrow, bytes);
}

template <class Real>
Exact get(const std::byte* at, std::size_t bytes) {
  Real parts[2] = {};
  std::memcpy(parts, at, bytes);
  return {parts[0], parts[1]};
}

std::string spelled(Exact value) { return fmt::format("({}, {})", value.real(), value.imag()); }

void expect_model(const Field& field, const char* role) {
  const std::string difference = field.difference();
  if (!difference.empty()) harness.report(fmt::format("An FFT's {}: {}", role, difference));
}

}  // namespace

FftTrial::FftTrial(const Context& context, const Layout& layout, detail::FftTypes types,
                   const FftOptions& options, const Storage& storage)
    : FftPlan(detail::plan_fft(context, layout, types, options)),
      context_(context),
      layout_(layout),
      types_(types),
      options_(options),
      storage_(storage) {
  const std::int64_t field_bytes = layout.size() * element_bytes(side(true));
  const std::int64_t mode_bytes = spectrum().size() * element_bytes(side(false));
  const int offset = storage.offset * types.real_bytes;
  for (int f = 0; f < storage.fields; ++f) {
    fields_.emplace_back(context,
                         storage.in_place ? std::max(field_bytes, mode_bytes) : field_bytes,
                         storage.in, offset);
    if (!storage.in_place) fields_.emplace_back(context, mode_bytes, storage.out, offset);
  }
}

FftTrial::Side FftTrial::side(bool is_field) const {
  return is_field ? Side{layout_, types_.is_field_complex}
                  : Side{spectrum(), types_.is_spectrum_complex};
}

std::int64_t FftTrial::element_bytes(const Side& side) const {
  return types_.real_bytes * (side.is_complex ? 2 : 1);
}

Field& FftTrial::field(bool is_field, int index) {
  return fields_[storage_.in_place ? index : 2 * index + (is_field ? 0 : 1)];
}

long double FftTrial::factor(bool is_forward, const Solution& solution) const {
  const long double whole = is_forward ? 1 : solution.round_trip;
  if (options_.scaling == Scaling::symmetric || options_.scaling == Scaling::orthonormal)
    return whole / std::sqrt(solution.round_trip);
  const bool divides = options_.scaling == (is_forward ? Scaling::forward : Scaling::backward);
  return divides ? whole / solution.round_trip : whole;
}

void FftTrial::exercise() {
  for (const bool is_forward : {true, false}) {
    prepare(is_forward);
    run();
    check();
  }
}

void FftTrial::prepare(bool is_forward, const Solution* given) {
  is_forward_ = is_forward;
  solutions_.clear();
  for (Field& each : fields_) each.poison();
  const Side in = side(is_forward);
  const std::int64_t bytes = element_bytes(in);
  for (int f = 0; f < storage_.fields; ++f) {
    const Solution& solution = solutions_.emplace_back(
        given != nullptr
            ? *given
            : random_solution(layout_.extents(), options_, types_.is_field_complex, next_series()));
    std::byte* model = field(is_forward, f).model().data();
    for_each_cell(in.layout.box(), [&](const Extents& cell) {
      (types_.real_bytes == 4 ? put<float> : put<double>)(model + in.layout.index(cell) * bytes,
                                                          is_forward ? solution.field(cell)
                                                                     : solution.spectrum(cell),
                                                          bytes);
    });
  }
  for (Field& each : fields_) each.upload();
}

void FftTrial::call(bool only_starts, Stream stream) {
  std::array<std::array<std::span<std::byte>, 3>, 2> spans;
  for (const bool is_field : {false, true}) {
    const auto count = static_cast<std::size_t>((is_field ? layout_ : spectrum()).size());
    for (int f = 0; f < storage_.fields; ++f) {
      spans[is_field][f] = {field(is_field, f).bytes().data(), count};
    }
  }
  const detail::Fields fields(spans[1].data(), storage_.fields);
  const detail::Fields modes(spans[0].data(), storage_.fields);
  if (only_starts) {
    is_forward_ ? start_forward_fields(fields, modes, stream)
                : start_backward_fields(modes, fields, stream);
  } else {
    is_forward_ ? forward_fields(fields, modes, stream) : backward_fields(modes, fields, stream);
  }
}

long double FftTrial::check(Stream stream) {
  context_.synchronize(stream);
  const Side out = side(!is_forward_);
  const std::int64_t bytes = element_bytes(out);
  const long double epsilon = types_.real_bytes == 4 ? std::numeric_limits<float>::epsilon()
                                                     : std::numeric_limits<double>::epsilon();
  long double energy = 0;
  for (int f = 0; f < storage_.fields; ++f) {
    const Solution& solution = solutions_[f];
    const long double scale = factor(is_forward_, solution);
    // The fields are of order 1, and their modes of the root of the cells summed.
    const long double size = scale * (is_forward_ ? std::sqrt(solution.round_trip) : 1);
    Field& result = field(!is_forward_, f);
    std::vector<std::byte> actual(result.bytes().size());
    transfer(context_.memory(), actual.data(), result.bytes().data(), actual.size());
    int wrong = 0;
    for_each_cell(out.layout.box(), [&](const Extents& cell) {
      const std::int64_t at = out.layout.index(cell) * bytes;
      const Exact found = (types_.real_bytes == 4 ? get<float> : get<double>)(&actual[at], bytes);
      const Exact wanted = scale * (is_forward_ ? solution.spectrum(cell) : solution.field(cell));
      const long double limit = 40 * epsilon * size;
      if (!(std::norm(found - wanted) <= limit * limit * (1 + std::norm(wanted / size))) &&
          wrong++ == 0) {
        harness.report(fmt::format("{}: {} is {} instead of {}\n{}",
                                   is_forward_ ? "forward" : "backward", to_string(cell),
                                   spelled(found), spelled(wanted), describe()));
      }
      energy += std::norm(found);
      std::memcpy(&result.model()[at], &actual[at], bytes);
    });
    if (storage_.in_place && !options_.preserve_input) {
      // What is left of the input may hold anything.
      const Side in = side(is_forward_);
      for_each_cell(in.layout.box(), [&](const Extents& cell) {
        const std::int64_t at = in.layout.index(cell) * element_bytes(in);
        std::memcpy(&result.model()[at], &actual[at], element_bytes(in));
      });
    }
    expect_model(result, "output");
    if (!storage_.in_place && options_.preserve_input) expect_model(field(is_forward_, f), "input");
  }
  return energy;
}

}  // namespace gridloom::testing
