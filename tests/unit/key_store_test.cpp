// The store of remote keys, with numbers for keys. A negative one cannot be compared.
#include "transport/ucx/key_store.hpp"

#include <gtest/gtest.h>

namespace gridloom::transport::ucx {
namespace {

Key key(int value) { return std::make_shared<int>(value); }
int value_of(void* key) { return *static_cast<int*>(key); }

KeyStore store_for(std::size_t capacity) {
  return {capacity, [](void* left, void* right) -> std::optional<int> {
            if (value_of(left) < 0 || value_of(right) < 0) return std::nullopt;
            return value_of(left) - value_of(right);
          }};
}

TEST(KeyStore, SharesEqualKeysAndNoOthers) {
  KeyStore store = store_for(100);
  std::vector<Key> first(31);
  for (int i = 0; i < 31; ++i) first[i * 12 % 31] = store.share(key(i * 12 % 31));
  for (int value = 0; value < 31; ++value) {
    EXPECT_EQ(value_of(first[value].get()), value);
    EXPECT_EQ(store.share(key(value)), first[value]);
  }
  EXPECT_EQ(store.size(), 31U);
}

TEST(KeyStore, AKeyThatCannotBeComparedStaysPrivateAndHindersNoOther) {
  KeyStore store = store_for(100);
  const Key odd = store.share(key(-1));
  const Key sound = store.share(key(1));
  EXPECT_NE(store.share(key(-1)), odd);
  EXPECT_EQ(store.share(key(1)), sound);
  EXPECT_EQ(store.size(), 1U);
}

TEST(KeyStore, AKeyThatDoesNotFitStaysPrivateUntilThereIsRoom) {
  KeyStore store = store_for(1);
  Key stored = store.share(key(1));
  const Key surplus = store.share(key(2));
  EXPECT_NE(store.share(key(2)), surplus);
  EXPECT_EQ(store.share(key(1)), stored);
  stored = nullptr;
  stored = store.share(key(2));
  EXPECT_EQ(store.share(key(2)), stored);
}

TEST(KeyStore, WithNoCapacityItComparesNothing) {
  KeyStore store(0, nullptr);
  const Key first = store.share(key(1));
  EXPECT_NE(store.share(key(1)), first);
}

TEST(KeyStore, AKeyLastsExactlyAsLongAsItsUsers) {
  KeyStore store = store_for(100);
  Key first = store.share(key(1));
  Key second = store.share(key(1));
  const std::weak_ptr<void> watched = first;
  first = nullptr;
  EXPECT_FALSE(watched.expired());
  second = nullptr;
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(store.size(), 0U);
}

}  // namespace
}  // namespace gridloom::transport::ucx
