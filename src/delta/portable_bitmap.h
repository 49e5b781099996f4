// Reads Roaring's portable form (RoaringBitmap/RoaringFormatSpec). CRoaring's own reader takes the
// containers on trust: an empty or unsorted one crashes it later.
#pragma once

#include <roaring/roaring.h>

#include "base/str.h"

// A new bitmap, or null if the bytes are damaged.
roaring_bitmap_t *portable_bitmap_read(Str bytes);
