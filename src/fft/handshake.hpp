#pragma once

#include <memory>
#include <string>

#include "fft/exchanges.hpp"

namespace gridloom::fft {

/// Opens a call with one byte between neighbours, whose signature tells the direction. The two
/// directions have exchanges of their own, so ranks that disagree would otherwise never meet.
class Handshake {
 public:
  /// Collective, after all other exchanges have been added. Each rank pairs up with the nearest
  /// lower rank among its peers, which links a grid's rows and columns by few messages.
  Handshake(exchange::Site& site, const std::string& name, Exchanges& exchanges);

  void run(Exchanges& exchanges) const {
    exchanges.run(*executor_, block_->data(), block_->data());
  }

 private:
  std::shared_ptr<symmetric::Block> block_;
  Executor* executor_;
};

}  // namespace gridloom::fft
