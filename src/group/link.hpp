#pragma once

#include <memory>
#include <string>
#include <vector>

namespace gridloom::group {

/// The bytes that a link moves as one. They open with their own length, as a 64-bit integer.
using Frame = std::string;

/// Moves frames between processes, in any order, without MPI. No call waits for a peer, and one
/// thread calls at a time.
class Link {
 public:
  virtual ~Link() = default;

  /// What another process needs to send to this one.
  [[nodiscard]] virtual const std::string& address() const = 0;

  /// Holds `frame` until it has left this process. One for a process that has gone is dropped: the
  /// wait for its answer then finds out, from exit notices and its timeout, who is to blame.
  virtual void send(const std::string& address, std::shared_ptr<const Frame> frame) = 0;

  /// Moves what can move, and appends the frames that have come.
  virtual void progress(std::vector<Frame>& arrived) = 0;
};

}  // namespace gridloom::group
