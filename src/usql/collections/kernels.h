// The kernels on whole sequences. Those of LINQ refuse a null sequence.
#pragma once

#include "usql/collections/collections.h"

// reduce.c: from a sequence to one value.
typedef enum { PICK_FIRST, PICK_LAST, PICK_SINGLE } Pick;
Kernel count_kernel;    // As an int or a long.
Kernel pick_kernel;     // The variant is a Pick. A second argument stands in for no element.
Kernel sum_kernel;      // The variant is 1 for an average.
Kernel extreme_kernel;  // The variant is -1 for the least, and 1 for the greatest.
Kernel find_kernel;     // Of the second argument: whether, or as an int where, it is an element.
Kernel same_elements_kernel;

// As Comparer<T>.Default: null is least, then NaN, and strings are in the culture's order.
bool type_has_order(Type type);
int compare_by_default(Str a, Str b, Type type);
// As EqualityComparer<T>.Default, but that arrays are equal if their elements are.
bool equal_by_default(Str a, Str b, Type type);

// reshape.c: from sequences to a sequence.
Kernel concatenate_kernel, flatten_kernel, reverse_kernel, zip_kernel, range_kernel, repeat_kernel;
Kernel project_kernel;  // The field of each element that the variant numbers.
// Of tuples of an element and its keys, with an argument for each key: 1 if it descends,
// plus 2 for strings in ordinal order.
Kernel sort_kernel;

// sets.c: these match elements by a hash table. An element may be a pair of a key and a value.
typedef enum { KEEP_ALL, KEEP_SHARED, KEEP_UNSHARED } Keeping;
Kernel set_kernel;  // The variant is a Keeping.
Kernel group_kernel, dictionary_kernel;
Kernel join_kernel;  // Gives pairs of a left value and the sequence of the right ones that match.
