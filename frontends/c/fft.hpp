#pragma once

#include <string>
#include <vector>

#include <gridloom/gridloom_fft.h>
#include <gridloom/front_end.hpp>

#include "field_lists.hpp"

namespace gridloom::c {

/// An FFT whose element types are known only at run time.
struct Transform : detail::UntypedFft {
  using UntypedFft::UntypedFft;

  const std::string description = describe();
  // Those of the latest call. They are kept so that repeated calls allocate nothing.
  FieldLists lists;
  std::vector<Multiplier> multipliers;
};

}  // namespace gridloom::c

struct gridloom_fft {
  using Object = gridloom::c::Transform;
};
