#pragma once

#include <pthread.h>

#include <utility>

namespace gridloom::group {

/// This thread's one `T`. A `thread_local` dies before the program's global objects, whose
/// destructors may still call the library. This lasts as long as its thread runs any code.
template <class T>
T& per_thread() {
  thread_local T* mine = nullptr;
  if (mine != nullptr) return *mine;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) { delete std::exchange(mine, nullptr); });
    return made;
  }();
  mine = new T();
  pthread_setspecific(key, mine);
  return *mine;
}

}  // namespace gridloom::group
