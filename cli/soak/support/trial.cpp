#include "support/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <gridloom/front_end.hpp>

#include "support/harness.hpp"

namespace gridloom::testing {

class Trial::AnyPlan {
 public:
  virtual ~AnyPlan() = default;
  virtual Plan& plan() = 0;
  /// Calls `run` if `whole`, and otherwise `start`.
  virtual void call(bool whole, std::span<const Bytes> in, std::span<const Bytes> out,
                    Stream stream) = 0;
};

namespace {

constexpr std::size_t most_fields = 40;

/// Spans of bytes, as spans of `T`.
template <class T>
class Spans {
 public:
  explicit Spans(std::span<const Bytes> fields) {
    for (const Bytes field : fields) {
      spans_.at(count_++) = {reinterpret_cast<T*>(field.data()), field.size() / sizeof(T)};
    }
  }
  [[nodiscard]] std::span<const std::span<T>> all() const { return {spans_.data(), count_}; }

 private:
  std::array<std::span<T>, most_fields> spans_{};
  std::size_t count_ = 0;
};

template <class T>
void call_plan(Transpose<T>& plan, bool whole, std::span<const Bytes> in,
               std::span<const Bytes> out, Stream stream) {
  whole ? plan.run(Spans<const T>(in).all(), Spans<T>(out).all(), stream)
        : plan.start(Spans<const T>(in).all(), Spans<T>(out).all(), stream);
}

template <class T>
void call_plan(Halo<T>& plan, bool whole, std::span<const Bytes> /*in*/, std::span<const Bytes> out,
               Stream stream) {
  whole ? plan.run(Spans<T>(out).all(), stream) : plan.start(Spans<T>(out).all(), stream);
}

template <class Typed>
class PlanOf final : public Trial::AnyPlan {
 public:
  explicit PlanOf(Typed plan) : plan_(std::move(plan)) {}
  Plan& plan() override { return plan_; }
  void call(bool whole, std::span<const Bytes> in, std::span<const Bytes> out,
            Stream stream) override {
    call_plan(plan_, whole, in, out, stream);
  }

 private:
  Typed plan_;
};

/// Makes an `Operation` of the entry in `element_sizes`, from `index` on, that has this size.
template <template <class> class Operation, std::size_t index = 0, class... Arguments>
Trial::AnyPlan* new_plan(int element_bytes, const Arguments&... arguments) {
  if constexpr (index == element_sizes.size()) {
    throw std::logic_error("element_bytes is not one of element_sizes");
  } else {
    using Typed = Operation<std::array<std::byte, element_sizes[index]>>;
    if (element_bytes == element_sizes[index]) return new PlanOf<Typed>(Typed(arguments...));
    return new_plan<Operation, index + 1>(element_bytes, arguments...);
  }
}

}  // namespace

Trial Trial::transpose(const Context& context, const Layout& from, const Layout& to,
                       const Storage& storage, const TransposeOptions& options) {
  std::shared_ptr<AnyPlan> plan(
      new_plan<Transpose>(storage.element_bytes, context, from, to, options));
  return {context, from, to, std::nullopt, std::move(plan), storage};
}

Trial Trial::halo(const Context& context, const Layout& layout, const HaloOptions& options,
                  const Storage& storage) {
  std::shared_ptr<AnyPlan> plan(new_plan<Halo>(storage.element_bytes, context, layout, options));
  return {context, layout, layout, options, std::move(plan), storage};
}

Trial Trial::with(const Storage& storage) const {
  return {context_, from_, to_, halo_, plan_, storage};
}

Trial Trial::restrided(const Layout& from, const Layout& to, const Storage& storage) const {
  Trial trial(context_, from, to, halo_, plan_, storage);
  detail::restride(plan(), from, to);
  return trial;
}

Trial::Trial(Context context, Layout from, Layout to, std::optional<HaloOptions> halo,
             std::shared_ptr<AnyPlan> plan, const Storage& storage)
    : context_(std::move(context)),
      from_(std::move(from)),
      to_(std::move(to)),
      halo_(std::move(halo)),
      storage_(storage),
      plan_(std::move(plan)) {
  const auto add = [&](std::int64_t elements, Kind kind) {
    for (int f = 0; f < count(); ++f) {
      fields_.emplace_back(context_, elements * storage.element_bytes, kind, storage.offset);
    }
  };
  if (halo_ || storage.in_place) {
    add(std::max(from_.size(), to_.size()), storage.out);
  } else {
    add(to_.size(), storage.out);
    add(from_.size(), storage.in);
  }
  // Each trial has values of its own, so that two calls cannot swap data unnoticed.
  step_ = next_series() << 32;
}

Plan& Trial::plan() const { return plan_->plan(); }

Pattern Trial::pattern(int field) const {
  return {storage_.element_bytes, step_ * most_fields + field};
}

void Trial::prepare() {
  ++step_;
  for (Field& field : fields_) field.poison();
  for (int f = 0; f < count(); ++f) {
    paint_owned(input(f).model(), from_, pattern(f));
    if (halo_) paint_spanned_ghosts(input(f).model(), from_, *halo_, pattern(f));
  }
  for (Field& field : fields_) field.upload();
}

void Trial::call(bool whole, Stream stream) {
  std::vector<Bytes> all;
  all.reserve(fields_.size());
  for (const Field& field : fields_) all.push_back(field.bytes());
  plan_->call(whole, std::span(all).last(count()), std::span(all).first(count()), stream);
}

void Trial::run(Stream stream) { call(true, stream); }
void Trial::start(Stream stream) { call(false, stream); }

void Trial::check() {
  for (int f = 0; f < count(); ++f) {
    if (halo_) {
      paint_filled_ghosts(fields_[f].model(), to_, *halo_, pattern(f));
    } else {
      paint_owned(fields_[f].model(), to_, pattern(f));
    }
  }
  for (int f = 0; f < std::ssize(fields_) && !failed_; ++f) {
    const std::string difference = fields_[f].difference();
    if (difference.empty()) continue;
    failed_ = true;
    harness.report(fmt::format(
        "{} {}: {}\n  from {}\n  to   {}\n  kinds {} and {}, {}{}-byte elements at offset {}",
        f < count() ? "Output" : "Input", f % count(), difference, from_.describe(), to_.describe(),
        static_cast<int>(storage_.in), static_cast<int>(storage_.out),
        storage_.in_place ? "in place, " : "", storage_.element_bytes, storage_.offset));
  }
}

void Trial::exercise(int steps) {
  for (int step = 0; step < steps; ++step) {
    prepare();
    run();
    wait();
    check();
  }
}

}  // namespace gridloom::testing
