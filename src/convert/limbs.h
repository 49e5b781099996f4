// Spells many limbs, which are numbers below 10^8, as eight digits each.
#pragma once

#include "base/runtime.h"

enum { LIMB_DIGITS = 8, LIMBS_AT_ONCE = 4 };

// Sets bit d of nonzero[i] unless digit d of limb i is 0. `count` is a multiple of LIMBS_AT_ONCE.
typedef void LimbKernel(const uint32_t *limbs, size_t count, char *digits, uint8_t *nonzero);
LimbKernel *limbs_select(Cpu cpu);
