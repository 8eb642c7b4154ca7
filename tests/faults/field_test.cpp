// What may be passed as a field or a signal.
#include <array>
#include <vector>

#include <gridloom/fft.hpp>

#include "support/team.hpp"

namespace gridloom::testing {
namespace {

using Span = std::span<double>;
using Vector = std::vector<double>;

template <class T>
T any();

// Each asks whether a call compiles with the list `{A, B}`.
template <class A, class B>
constexpr std::array takes_pair{requires(Halo<double> plan){plan.run({any<A>(), any<B>()});
}  // namespace
, requires(Halo<double> plan) { plan.start({any<A>(), any<B>()}); }
, requires(Transpose<double> plan) { plan.run({any<A>(), any<B>()}, {any<A>(), any<B>()}); }
, requires(Transpose<double> plan) { plan.start({any<A>(), any<B>()}, {any<A>(), any<B>()}); }
, requires(Fft<double, double> plan) { plan.forward({any<A>(), any<B>()}, {any<A>(), any<B>()}); }
, requires(Fft<double, double> plan) { plan.backward({any<A>(), any<B>()}, {any<A>(), any<B>()}); }
,
};  // namespace gridloom::testing
constexpr std::array always{true, true, true, true, true, true};
constexpr std::array never{false, false, false, false, false, false};

static_assert(takes_pair<double*, double*> == never);
static_assert(takes_pair<Vector::iterator, Vector::iterator> == never);
static_assert(takes_pair<double*, Array<double>&> == never);
static_assert(takes_pair<double*, std::size_t> == always);
static_assert(takes_pair<double*, std::int64_t> == always);
static_assert(takes_pair<Vector::iterator, int> == always);
static_assert(takes_pair<Array<double>&, Array<double>&> == always);
static_assert(takes_pair<Vector&, Span> == always);

template <class A, class B>
concept PutsPair = requires(Window<double> window) {
  window.put(0, 0, {any<A>(), any<B>()});
};
static_assert(PutsPair<double*, int> && !PutsPair<double*, double*>);

template <class In>
concept Runs = requires(Transpose<double> plan, Span out) {
  plan.run(any<In>(), out);
  plan.run({any<In>()}, {out});
};
template <class In>
concept Starts = requires(Transpose<double> plan, Span out) {
  plan.start(any<In>(), out);
};
template <class In>
concept StartsList = requires(Transpose<double> plan, Span out) {
  plan.start({out, any<In>()}, {out, out});
};
static_assert(Runs<Vector> && Runs<Array<double>> && !Runs<std::vector<float>&>);
static_assert(Starts<const Vector&> && Starts<const Array<double>&> && Starts<Span>);
static_assert(!Starts<Vector> && !Starts<const Vector> && !Starts<Array<double>>);
static_assert(!Starts<std::array<double, 4>>);
static_assert(StartsList<Vector&> && !StartsList<Vector> && !StartsList<Array<double>>);

template <class... Numbers>
concept MakesSignal = requires(Window<double> window) {
  window.wait({any<Numbers>()...});
};
static_assert(MakesSignal<int, int> && MakesSignal<int, std::uint64_t>);
static_assert(!MakesSignal<> && !MakesSignal<int>);
static_assert([] {
  Signal signal{0, 1};
  const std::uint64_t before = signal.value++;
  return before == 1 && (++signal.value += 2) == 5;
}());

/// Whether `call` is refused for the layout of an array, which differs in `what`.
::testing::AssertionResult refuses(const char* what, const std::function<void()>& call) {
  return raises(ErrorKind::invalid_argument, {"made for another layout", what}, call);
}

TEST_ON(at_least(2), Arguments, ArraysMadeForAnotherLayout) {
  const Context context = team.context();
  const std::int64_t n = 4 * team.size();
  const Slabs slabs(context, {n, n});
  const Layout x = slabs.across(1, {.halo = {1, 1}});
  const Layout y = slabs.across(0);
  Array<double> u(context, x);
  Array<double> v(context, y);
  const std::array<std::pair<const char*, Layout>, 5> others{{
      {"extents", Slabs(context, {n + 1, n}).across(1, {.halo = {1, 1}})},
      {"box", slabs.across(0, {.halo = {1, 1}})},
      {"order", x.with({.order = {1, 0}, .halo = {1, 1}})},
      {"halo", x.with({.halo = {2, 1}})},
      {"padding", x.with({.halo = {1, 1}, .padding = {1, 0}})},
  }};
  for (const auto& other : others) {
    const char* const what = other.first;
    Array<double> odd(context, other.second);
    EXPECT_TRUE(refuses(what, [&] { Halo<double>(context, x).run(odd); }));
    EXPECT_TRUE(refuses(what, [&] { Halo<double>(context, x).start({u, odd}); }));
    EXPECT_TRUE(refuses(what, [&] { Transpose<double>(context, x, y).run(odd, v); }));
    EXPECT_TRUE(refuses(what, [&] { Transpose<double>(context, y, x).run(v, odd); }));

    Halo<double>(context, x).run(std::span(odd));
    Transpose<double>(context, x, y).run(odd, odd);
    context.synchronize();
  }
}

TEST_ON(at_least(2), Arguments, ArraysOfACountOrOfAnEqualLayout) {
  const Context context = team.context();
  const Slabs slabs(context, {6, 5, 1});
  for (const int axis : {0, 2}) {
    const Layout x = slabs.across(axis);
    const Layout y = slabs.across(1);
    Array<double> u(context, Layout(context, x.extents(), x.box()));
    Array<double> v(context, y.size());
    u.copy_from(Vector(x.size(), 3));
    Transpose<double>(context, x, y).run(u, v);
    Vector found(y.size());
    v.copy_to(found);
    EXPECT_EQ(found, Vector(y.size(), 3));
  }
}

TEST_ON(at_least(2), Arguments, PlansTooLargeForTheMachine) {
  const Context context = team.context();
  const Slabs slabs(context, {1 << 15, 1 << 15, 1 << 15});
  const Layout x = slabs.across(2, {.halo = {1, 1, 1}});
  const auto is_too_large = [](const std::function<void()>& plan) {
    return raises(ErrorKind::out_of_memory, {"{32768, 32768, 32768} is too large", "GiB"}, plan);
  };
  for (const bool symmetric_only : {false, true}) {
    EXPECT_TRUE(
        is_too_large([&] { Transpose<double>(context, x, slabs.across(1), {symmetric_only}); }));
  }
  EXPECT_TRUE(is_too_large([&] { Halo<double>(context, x, {.symmetric_only = true}); }));
  const Layout ghostly = Slabs(context, {8, 8}).across(1, {.halo = {1 << 22, 1 << 22}});
  EXPECT_TRUE(raises(ErrorKind::out_of_memory, {"too large", "halo {4194304, 4194304}"},
                     [&] { Halo<double>(context, ghostly, {.symmetric_only = true}); }));
}

}  // namespace
}  // namespace gridloom::testing
