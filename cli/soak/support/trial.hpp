#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "support/field.hpp"

namespace gridloom::testing {

inline constexpr std::array element_sizes{1, 2, 3, 4, 8, 16, 24};

/// The fields that a plan is called on. A halo exchange and a call in place use only `out`.
struct Storage {
  Kind in = Kind::array;
  Kind out = Kind::array;
  bool in_place = false;
  int fields = 1;
  int element_bytes = 8;  ///< One of `element_sizes`.
  int offset = 0;         ///< Bytes past an aligned address.
};

/// The three ways for data to land: in an array, in the caller's memory, and in place.
inline constexpr std::array output_kinds{Storage{}, Storage{.in = Kind::own, .out = Kind::own},
                                         Storage{.in_place = true}};

/// A plan, its fields, and what a call must do to them.
///
/// A step is `prepare`, a call, `wait` and `check`. Each step of each field has new values.
class Trial {
 public:
  /// Collective.
  static Trial transpose(const Context& context, const Layout& from, const Layout& to,
                         const Storage& storage = {}, const TransposeOptions& options = {});
  static Trial halo(const Context& context, const Layout& layout, const HaloOptions& options = {},
                    const Storage& storage = {});

  /// Collective. The same plan on other fields, whose element size must be the same.
  [[nodiscard]] Trial with(const Storage& storage) const;

  /// Collective. The same plan, restrided, on fields that are stored as `from` and `to` say.
  [[nodiscard]] Trial restrided(const Layout& from, const Layout& to, const Storage& storage) const;

  /// Writes the next step's input, and poisons all else.
  void prepare();
  void run(Stream stream = {});
  void start(Stream stream = {});
  void wait(Stream stream = {}) const { context_.synchronize(stream); }
  /// Compares every byte of every field with the oracle. Only the first failure is reported.
  void check();

  /// Takes whole steps, with `run`.
  void exercise(int steps = 2);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Plan& plan() const;
  /// Lets go of the plan, and keeps the fields.
  void drop_plan() { plan_.reset(); }

  /// The outputs, and then any inputs.
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }

  /// A plan without its element type.
  class AnyPlan;

 private:
  Trial(Context context, Layout from, Layout to, std::optional<HaloOptions> halo,
        std::shared_ptr<AnyPlan> plan, const Storage& storage);

  [[nodiscard]] Field& input(int field) { return fields_[fields_.size() - count() + field]; }
  [[nodiscard]] int count() const { return storage_.fields; }
  [[nodiscard]] Pattern pattern(int field) const;
  void call(bool whole, Stream stream);

  Context context_;
  Layout from_;
  Layout to_;
  std::optional<HaloOptions> halo_;
  Storage storage_;
  std::vector<Field> fields_;
  std::shared_ptr<AnyPlan> plan_;
  std::uint64_t step_ = 0;
  bool failed_ = false;
};

}  // namespace gridloom::testing
