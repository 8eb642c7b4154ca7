// Fields of numbers, and which of their ghosts an exchange fills, worked out cell by cell.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

#include <gridloom/front_end.hpp>

#include "support/dice.hpp"
#include "support/team.hpp"

namespace gridloom::testing {

/// An element type. Its parts are read and written as doubles.
struct Numbers {
  detail::Element element;
  double (*load)(const std::byte* part);
  void (*store)(std::byte* part, double value);
};

template <class T, class Part = T>
constexpr Numbers numbers_of() {
  return {detail::element_of<T>(),
          [](const std::byte* at) {
            Part part;
            std::memcpy(&part, at, sizeof part);
            return static_cast<double>(part);
          },
          [](std::byte* at, double value) {
            // Integers wrap around.
            using Wide = std::conditional_t<std::is_integral_v<Part>, std::int64_t, double>;
            const auto part = static_cast<Part>(static_cast<Wide>(value));
            std::memcpy(at, &part, sizeof part);
          }};
}

inline constexpr std::array number_types{numbers_of<double>(),
                                         numbers_of<float>(),
                                         numbers_of<std::complex<double>, double>(),
                                         numbers_of<std::int32_t>(),
                                         numbers_of<std::complex<float>, float>(),
                                         numbers_of<std::int64_t>(),
                                         numbers_of<std::int16_t>(),
                                         numbers_of<std::uint8_t>()};

/// A whole number from 1 to 97 that depends on the cell and the seed.
inline double small_number(const Extents& cell, std::uint64_t seed) {
  std::byte drawn{};
  Pattern{1, seed}.write(cell, &drawn);
  return 1 + std::to_integer<int>(drawn) % 97;
}

/// 1 to 5 axes, and few enough cells for an oracle that is not optimised.
inline Extents few_cells(Dice& dice) {
  Extents extents = dice.extents();
  for (std::int64_t& n : extents) n = 1 + (n - 1) % (extents.size() > 3 ? 3 : 21 / extents.size());
  return extents;
}

class NumberField : public Field {
 public:
  NumberField(const Context& context, const Layout& layout, const Numbers& type, Kind kind)
      : Field(context, layout.size() * type.element.bytes, kind), layout_(layout), type_(type) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// The owned cells and the ghosts of any rank.
  [[nodiscard]] Box stored_box(int rank) const {
    Box box = layout_.box(rank);
    if (box.empty()) return box;
    for (int a = 0; a < box.axes(); ++a) {
      box.lo[a] -= layout_.halo()[a];
      box.hi[a] += layout_.halo()[a];
    }
    return box;
  }

  // These two use the model.
  double get(const Extents& cell, int part) { return type_.load(place_of(cell, part)); }
  template <class ValueOf>
  void set(const Extents& cell, const ValueOf& value_of) {
    for (int part = 0; part < type_.element.bytes / type_.element.part_bytes; ++part) {
      type_.store(place_of(cell, part), value_of(part));
    }
  }

  /// Has the model take the memory's zeros, whose signs depend on the order of the arithmetic.
  void ignore_signs_of_zeros(Memory memory) {
    std::vector<std::byte> actual(bytes().size());
    transfer(memory, actual.data(), bytes().data(), actual.size());
    for (std::size_t at = 0; at < actual.size(); at += type_.element.part_bytes) {
      const double found = type_.load(&actual[at]);
      if (found == 0 && type_.load(&model()[at]) == 0) type_.store(&model()[at], found);
    }
  }

 private:
  std::byte* place_of(const Extents& cell, std::int64_t part) {
    return &model()[layout_.index(cell) * type_.element.bytes + part * type_.element.part_bytes];
  }

  Layout layout_;
  Numbers type_;
};

inline std::vector<detail::Field> spans_of(const std::vector<NumberField>& fields) {
  std::vector<detail::Field> spans;
  spans.reserve(fields.size());
  for (const NumberField& field : fields) {
    spans.push_back({field.bytes().data(), static_cast<std::size_t>(field.layout().size())});
  }
  return spans;
}

inline void call(detail::UntypedPlan& plan, const std::vector<detail::Field>& spans,
                 bool is_started, Stream stream = {}) {
  const detail::Fields all(spans.data(), spans.size());
  if (!is_started) return plan.run_fields(all, all, stream);
  plan.start_fields(all, all, stream);
  plan.finish();
}

inline bool is_periodic(const HaloOptions& options, int axis) {
  return !options.periodic.empty() && options.periodic[axis];
}

/// The rule for a coordinate that lies beyond a wall.
inline Wall rule_at(const HaloOptions& options, int axis, std::int64_t at) {
  if (options.walls.empty()) return Wall::none;
  return at < 0 ? options.walls[axis].low : options.walls[axis].high;
}

/// Whether `cell` is a ghost around `owned` that `options` ask for.
inline bool is_filled(const Extents& cell, const Layout& layout, const Box& owned,
                      const HaloOptions& options) {
  int outside = 0;
  for (int a = 0; a < cell.size(); ++a) {
    const bool is_below = cell[a] < owned.lo[a];
    const std::int64_t layer = is_below ? owned.lo[a] - cell[a] : cell[a] - owned.hi[a] + 1;
    if (layer <= 0) continue;
    ++outside;
    if (!options.axes.empty() && std::ranges::count(options.axes, a) == 0) return false;
    if (!options.sides.empty() && options.sides[a] == (is_below ? Side::high : Side::low)) {
      return false;
    }
    if (!options.width.empty() && layer > options.width[a % options.width.size()]) return false;
    const bool is_beyond = cell[a] < 0 || cell[a] >= layout.extents()[a];
    if (is_beyond && !is_periodic(options, a) && rule_at(options, a, cell[a]) == Wall::none) {
      return false;
    }
  }
  return options.faces_only ? outside == 1 : outside >= 1;
}

/// `cell`, brought into the array along the periodic axes.
inline Extents wrapped_cell(Extents cell, const Layout& layout, const HaloOptions& options) {
  for (int a = 0; a < cell.size(); ++a) {
    const std::int64_t n = layout.extents()[a];
    if (is_periodic(options, a)) cell[a] = (cell[a] % n + n) % n;
  }
  return cell;
}

}  // namespace gridloom::testing
