#pragma once

#include <algorithm>

#include "exchange/conveyor.hpp"
#include "exchange/route.hpp"

namespace gridloom::exchange {

/// The order in which a stream-ordered route enqueues its rounds of chunks.
///
/// Sends lead receives by one round less than the depth of the slots, and all ranks keep to this
/// order. So it cannot deadlock even if the GPU runs all streams through one queue.
class StagedRoute : public Route {
 public:
  /// Collective.
  StagedRoute(Site& site, const Wiring& wiring, int most_fields, const std::string& subject)
      : depot_(site, wiring, most_fields, subject) {}

  /// The first chunks go out before the direct route starts.
  void begin(const Round& round) final {
    round_ = &round;
    fork();
    send(0, load_from(0));
  }

  /// The rest follows it.
  bool advance() final {
    if (is_done()) return false;
    for (int first = 0; first < round_->count; first += layout().fields) {
      const Load load = load_from(first);
      if (first > 0) send(0, load);
      for (int sent = 1, received = 0; received < layout().rounds;) {
        if (sent < std::min(received + layout().depth(), layout().rounds)) {
          send(sent++, load);
        } else {
          receive(received++, load);
        }
      }
    }
    join();
    round_ = nullptr;
    return true;
  }

  [[nodiscard]] bool is_done() const final { return round_ == nullptr; }
  [[nodiscard]] std::int64_t staging_bytes() const final { return layout().bytes(); }

 protected:
  [[nodiscard]] const Depot& depot() const { return depot_; }
  [[nodiscard]] const Staging& layout() const { return depot_.layout; }
  [[nodiscard]] Stream call_stream() const { return round_->stream; }

 private:
  /// Has the route's own streams follow the call's, and the reverse.
  virtual void fork() = 0;
  virtual void join() = 0;
  virtual void send(int round, const Load& load) = 0;
  virtual void receive(int round, const Load& load) = 0;

  [[nodiscard]] Load load_from(int first) const {
    const int count = std::min(layout().fields, round_->count - first);
    return {std::span(round_->fields).subspan(first, count), round_->signature, round_->striding};
  }

  Depot depot_;
  const Round* round_ = nullptr;
};

}  // namespace gridloom::exchange
