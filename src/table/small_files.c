#include "table/small_files.h"

#include <stdlib.h>

#include "table/writer.h"

enum { LEAST_MERGED_FILES = 32, TINY_BYTES = 128 << 10, SMALL_BYTES = 4 << 20 };

// Files that compare equal may merge.
static int compare_files(const void *a, const void *b, void *files) {
    const DataFile *left = (const DataFile *)files + *(const int *)a;
    const DataFile *right = (const DataFile *)files + *(const int *)b;
    int order = (left->size >= TINY_BYTES) - (right->size >= TINY_BYTES);
    for (size_t i = 0; !order && i < left->partition.count; i++)
        order = value_compare(&left->partition.items[i], &right->partition.items[i]);
    return order ? order : str_compare(left->range, right->range);
}

Ints small_files_to_merge(Arena *arena, const Table *table) {
    DataFile *files = table->files.items;
    Ints small = {0}, chosen = {0};
    for (int i = 0; i < (int)table->files.count; i++) {
        if (is_own_file(&files[i]) && files[i].size < SMALL_BYTES) APPEND(arena, &small, i);
    }
    if (small.count < LEAST_MERGED_FILES) return chosen;
    qsort_r(small.items, small.count, sizeof *small.items, compare_files, files);
    for (size_t first = 0, end = 0; first < small.count; first = end) {
        while (end < small.count && !compare_files(&small.items[first], &small.items[end], files))
            end++;
        for (size_t i = first; end - first >= LEAST_MERGED_FILES && i < end; i++)
            APPEND(arena, &chosen, small.items[i]);
    }
    return chosen;
}
