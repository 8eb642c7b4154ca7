#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace gridloom::transport::ucx {

/// An unpacked remote key, which is destroyed with its last user.
using Key = std::shared_ptr<void>;

/// Lets equal keys share one copy, so that a rank need not hold one for every peer and segment. The
/// store owns none of them, so keys may outlive it.
class KeyStore {
 public:
  /// Negative, zero or positive, or nothing if the two cannot be compared.
  using Compare = std::function<std::optional<int>(void* left, void* right)>;

  KeyStore(std::size_t capacity, Compare compare)
      : capacity_(capacity), compare_(std::move(compare)) {}

  /// A stored key that equals `key`, or else `key` itself, which is stored if it can be.
  Key share(Key key) {
    std::erase_if(sorted_, [](const std::weak_ptr<void>& stored) { return stored.expired(); });
    auto low = sorted_.begin();
    for (auto high = sorted_.end(); low != high;) {
      const auto middle = low + (high - low) / 2;
      Key stored = middle->lock();
      const std::optional<int> order = stored ? compare_(key.get(), stored.get()) : std::nullopt;
      if (!order) return key;
      if (*order == 0) return stored;
      if (*order < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    // A key that cannot be compared would keep every later one out.
    if (sorted_.size() < capacity_ && compare_(key.get(), key.get())) sorted_.insert(low, key);
    return key;
  }

  /// How many stored keys are still in use.
  [[nodiscard]] std::size_t size() const {
    return std::count_if(sorted_.begin(), sorted_.end(), [](auto& key) { return !key.expired(); });
  }

 private:
  std::size_t capacity_;
  Compare compare_;
  std::vector<std::weak_ptr<void>> sorted_;
};

}  // namespace gridloom::transport::ucx
