// The frozen case folding of the bucket hash.
#pragma once

#include "base/common.h"

// The same for all characters that differ only in case.
int32_t bucket_fold(int32_t character);
