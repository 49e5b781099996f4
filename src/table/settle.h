// What a table's first insert decides: how many buckets there are, and where ranges end.
#pragma once

#include "catalog/layout.h"

// Every count that can be chosen divides this one, so a row's bucket among this many gives its
// bucket among the chosen number.
enum { PROVISIONAL_BUCKETS = 480 };

// For a table without INTO.
int settle_bucket_count(uint64_t largest_partition_bytes);

// How many keys to sample for `settle_boundaries`.
size_t settle_sample_size(int buckets);
// Sorts the sampled keys, and copies into `arena` those that cut them most evenly. With few
// distinct keys, each gets a bucket of its own.
Tuples settle_boundaries(Arena *arena, Key key, Tuples sample, int buckets);
