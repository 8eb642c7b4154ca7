// The instruction sets that Highway compiles for. This comes before its headers.
#pragma once

// Other targets add nothing to arithmetic and interleaves, or have vectors that no array can hold.
// The bit above HWY_NEON is NEON without AES, which older versions of Highway do not name.
#define HWY_DISABLED_TARGETS \
  ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | (HWY_NEON << 1) | HWY_EMU128 | HWY_SCALAR)
