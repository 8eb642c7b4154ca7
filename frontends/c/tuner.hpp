#pragma once

#include <vector>

#include <gridloom/gridloom.h>
#include <gridloom/tune.hpp>

#include "arguments.hpp"
#include "handles.hpp"

namespace gridloom::c {

struct WorkList {
  Extents extents;
  std::vector<Work> work;

  /// Adds `item`, with those of `options` that it has.
  template <class Item>
  void add(Item item, const gridloom_work_options* options) {
    const auto given = read("work", options);
    item.weight = to_optional(given.weight).value_or(1);
    item.own_memory = given.own_memory != 0;
    if constexpr (requires { item.in_place; }) item.in_place = given.in_place != 0;
    if constexpr (requires { item.fields; }) item.fields = given.fields != 0 ? given.fields : 1;
    work.emplace_back(std::move(item));
  }
};

}  // namespace gridloom::c

struct gridloom_tuner {
  using Object = gridloom::c::WorkList;
};
