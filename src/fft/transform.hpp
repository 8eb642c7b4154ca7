#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fft/course.hpp"
#include "fft/handshake.hpp"

namespace gridloom::fft {

/// A planned FFT.
class Transform {
 public:
  /// What to plan. The ranks have already agreed on it.
  struct Request {
    std::string name;
    const Problem& problem;
    const geometry::Placement& field;
    /// The layout that the caller gave for the spectrum, or null.
    const geometry::Placement* spectrum;
    const FftOptions& options;
    std::shared_ptr<exchange::Workspace> workspace;
    MakeEngine make_host_engine;
    MakeExecutor make_executor;
  };

  /// Collective.
  Transform(exchange::Site& site, const Request& request);

  void run(Direction direction, detail::Fields in, detail::Fields out, Stream stream);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const geometry::Placement& spectrum() const { return *spectrum_; }
  [[nodiscard]] const FftInfo& info() const { return info_; }
  [[nodiscard]] const std::string& description() const { return description_; }

  /// As `Executor::retire`.
  void retire(bool unwinding) noexcept { exchanges_.retire(unwinding); }

 private:
  std::array<std::byte*, 2> take_workspace(Stream stream);

  exchange::Site& site_;
  Problem problem_;
  exchange::Turn turn_;
  Exchanges exchanges_;
  std::unique_ptr<Workshop> workshop_;
  std::optional<CommonArray> common_array_;
  std::optional<geometry::Placement> spectrum_;
  std::vector<Course> courses_;
  std::optional<Handshake> handshake_;
  std::int64_t first_pencil_bytes_ = 0;
  FftInfo info_;
  std::string description_;

  std::vector<exchange::Field> fields_;
};

}  // namespace gridloom::fft
