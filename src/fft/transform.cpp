#include "fft/transform.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

using geometry::Placement;

/// Below this, timing FFTW's algorithms takes longer than a thousand transforms would gain.
constexpr std::int64_t least_measured_bytes = 256 * kib;

/// The decomposition that the caller wants the spectrum in, or null.
SharedDecomposition wanted_end(const Transform::Request& request) {
  if (request.spectrum != nullptr) return request.spectrum->shared_decomposition();
  if (request.options.transposed) return nullptr;
  return request.field.decomposition().resized(request.problem.spectrum_extents);
}

}  // namespace

Transform::Transform(exchange::Site& site, const Request& request)
    : site_(site),
      problem_(request.problem),
      turn_(request.workspace),
      exchanges_(site, request.name, request.make_executor) {
  const FftOptions& options = request.options;
  const Placement& field = request.field;
  const std::int64_t pencil_bytes = geometry::whole(problem_.spectrum_extents).volume() /
                                    site.world.size() *
                                    problem_.element_bytes(problem_.types.is_spectrum_complex);
  std::vector<Station> stations;
  group::all_or_none(site.world, request.name, [&] {
    stations = find_itinerary(problem_, field, wanted_end(request), options.whole_axis);
    const bool measure = !options.reproducible && pencil_bytes >= least_measured_bytes;
    workshop_ = std::make_unique<Workshop>(
        site, request.name, problem_, field.options().order, pencil_bytes,
        site.on_device() ? make_gpu_engine() : request.make_host_engine(measure));
  });

  const bool may_fuse = options.strategy != FftStrategy::staged;
  if (may_fuse && site.on_device())
    common_array_ = CommonArray::make(*workshop_, exchanges_, stations);

  LayoutOptions storage = options.storage;
  if (storage.order.empty()) {
    storage.order = !options.transposed ? field.options().order
                    : common_array_     ? common_array_->order()
                                        : workshop_->order_for(stations.back().axes);
  }
  spectrum_ = workshop_->together([&] {
    if (request.spectrum != nullptr) return *request.spectrum;
    return Placement(stations.back().spectrum_side.decomposition, field.rank(), storage);
  });

  for (const Direction direction : {forward, backward}) {
    courses_.emplace_back(
        *workshop_, exchanges_,
        Course::Request{direction, stations, direction == forward ? field : *spectrum_,
                        direction == forward ? *spectrum_ : field, options.preserve_input, may_fuse,
                        common_array_ ? &*common_array_ : nullptr});
  }

  const auto largest = [&](int pencil) {
    return std::max(courses_[forward].pencil_bytes[pencil],
                    courses_[backward].pencil_bytes[pencil]);
  };
  first_pencil_bytes_ = largest(0);
  request.workspace->reserve(largest(0) + largest(1), request.name);
  info_ = courses_[forward].info;
  info_.workspace_bytes = common_array_ ? common_array_->bytes() : largest(0) + largest(1);
  info_.staging_bytes = workshop_->together([&] { return workshop_->allocate(); });
  exchanges_.describe(info_);
  if (common_array_) info_.direct_peers = site.world.size() - 1;
  // Both directions meet at a common array's barrier.
  if (!common_array_ && info_.exchanges > 0 && site.world.size() > 1) {
    handshake_.emplace(site, request.name, exchanges_);
  }
  description_ =
      fmt::format("{} on rank {}\n{}", request.name, field.rank(), courses_[forward].description);
  fields_.reserve(copy::max_fields);
}

void Transform::run(Direction direction, detail::Fields in, detail::Fields out, Stream stream) {
  const Course& course = courses_[direction];
  std::array<std::byte*, 2> pencils{};
  try {
    admit(site_, course.contract, in, out, fields_);
    for (const exchange::Field& field : fields_) {
      exchange::Claim::await(site_, course.contract.input(field), stream);
      exchange::Claim::await(site_, course.contract.output(field), stream);
    }
    pencils = take_workspace(stream);
  } catch (...) {
    exchanges_.fail_here(copy::Verdict::refused);
    fields_.assign(std::max<std::size_t>(in.size(), 1), {});
  }
  for (const exchange::Field& field : fields_) {
    exchanges_.begin_field(stream, {&field != &fields_.back(), direction == backward});
    if (handshake_ && &field == &fields_.front()) handshake_->run(exchanges_);
    course.run(field, pencils, exchanges_);
  }
  turn_.end();
  exchanges_.raise_if_failed();
}

// Taking turns at the workspace also keeps this plan's calls on different streams apart.
std::array<std::byte*, 2> Transform::take_workspace(Stream stream) {
  turn_.ask();
  group::wait_until([&] { return turn_.has_come(); });
  std::byte* const start = turn_.begin(stream, site_.on_device() ? device::capture_id(stream) : 0);
  if (start == nullptr) return {};
  return {start, start + first_pencil_bytes_};
}

}  // namespace gridloom::fft
