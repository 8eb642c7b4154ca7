#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exchange/executor.hpp"
#include "fft/pass.hpp"

namespace gridloom::fft {

using exchange::Executor;
using MakeExecutor = std::function<std::shared_ptr<Executor>(const exchange::Request&)>;

/// All the exchanges of one FFT, which fail together.
///
/// Nothing here throws during a call. After a failure the call still goes through its exchanges,
/// writing nothing, because peers on a GPU have enqueued all of theirs, and some transports' waits
/// end only when they are answered.
class Exchanges {
 public:
  Exchanges(exchange::Site& site, std::string name, MakeExecutor make)
      : site_(site), name_(std::move(name)), make_(std::move(make)) {}

  /// Collective. Plans an exchange that ends in symmetric memory, and fills in `request`'s name.
  Executor& add(exchange::Request request);

  /// The other ranks of the exchanges so far, rising.
  [[nodiscard]] std::vector<int> peers() const;

  /// What follows concerns one field.
  void begin_field(Stream stream, exchange::Sequence sequence);

  void compute(const Pass& pass, const std::byte* from, std::byte* to);
  /// On a GPU, later work runs beside an exchange until it is finished.
  void start(Executor& executor, const std::byte* from, std::byte* to, bool beside);
  void finish(Executor& executor);
  void run(Executor& executor, const std::byte* from, std::byte* to) {
    start(executor, from, to, false);
    finish(executor);
  }

  /// Fails the plan with the exception that is being handled.
  void fail_here(copy::Verdict::Cause cause);
  /// Ends a call.
  void raise_if_failed();
  /// As `Executor::retire`.
  void retire(bool unwinding) noexcept;

  /// Adds the peers and the staging memory.
  void describe(FftInfo& info) const;

 private:
  void fail(copy::Verdict verdict, const Error& error);
  void await_gpu();
  void hear_from_gpu();

  exchange::Site& site_;
  std::string name_;
  MakeExecutor make_;
  std::vector<std::shared_ptr<Executor>> all_;
  std::shared_ptr<Executor::Kin> kin_ = std::make_shared<Executor::Kin>();
  std::optional<Error> error_;
  bool reported_ = false;

  Stream stream_;
  exchange::Sequence sequence_;
  const Executor* latest_ = nullptr;
};

}  // namespace gridloom::fft
