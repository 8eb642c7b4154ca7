#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/oracle.hpp"

namespace gridloom::testing {

/// Whose memory holds a field.
enum class Kind {
  array,
  own,      ///< The caller's own memory, of the context's kind.
  managed,  ///< On a host context, the same as `own`.
  by_rank,  ///< One of the above, which changes from rank to rank.
};

inline constexpr std::array all_kinds{Kind::array, Kind::own, Kind::managed, Kind::by_rank};

/// Copies between the host and memory of this kind, and waits for nothing but the copy.
void transfer(Memory memory, void* to, const void* from, std::size_t bytes);

/// Memory of a context's kind between two guards, and a model on the host of what it should hold.
class Field {
 public:
  /// Collective. The field starts `offset` bytes past an aligned address.
  Field(const Context& context, std::int64_t bytes, Kind kind, int offset = 0);

  /// The memory itself. An empty field has no address.
  [[nodiscard]] Bytes bytes() const { return size_ == 0 ? Bytes() : whole_.subspan(front_, size_); }
  [[nodiscard]] std::span<double> doubles() const {
    return {reinterpret_cast<double*>(bytes().data()), size_ / sizeof(double)};
  }

  [[nodiscard]] Bytes model() { return Bytes(model_).subspan(front_, size_); }

  /// Fills the model and its guards with a byte that no other rank uses.
  void poison();
  /// Makes the memory equal to the model.
  void upload();
  /// How the memory differs from the model, guards included, or nothing if it does not.
  [[nodiscard]] std::string difference() const;
  [[nodiscard]] bool matches_model() const { return difference().empty(); }

 private:
  Memory memory_;
  std::byte poison_;
  std::size_t front_;
  std::size_t size_;
  std::vector<std::byte> model_;
  std::optional<Array<std::byte>> array_;
  std::shared_ptr<void> own_;
  Bytes whole_;
};

}  // namespace gridloom::testing
