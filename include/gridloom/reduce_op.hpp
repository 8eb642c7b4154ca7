#pragma once

namespace gridloom {

/// What a `Reduce` makes of its cells. A NaN among them makes each of these NaN.
enum class ReduceOp { sum, min, max };

}  // namespace gridloom
