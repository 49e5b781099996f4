// Sorts rows on one thread, by a radix sort that starts at the highest bits in which they differ.
#pragma once

#include "table/sort/row_ref.h"

// `spare` has room for as many rows. With long keys, the rows' `key` is left with any value.
void radix_sort(RowRefs rows, RowRef *spare, bool long_keys);
