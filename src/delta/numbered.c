#include "delta/numbered.h"

#include <inttypes.h>

enum { MOST_AT_ONCE = 2 * STORE_WORKERS };

Str numbered_path(Arena *arena, Str folder, int64_t number) {
    return str_format(arena, "%.*s/%020" PRId64 ".json", STR_ARG(folder), number);
}

NumberedFiles numbered_open(Store *store, Str folder, int64_t last, Arena *arena) {
    return (NumberedFiles){store, folder, last, .arena = arena_open(arena)};
}

// With no end in sight, it looks ahead by half as many as it has read.
static int64_t count_to_fetch(const NumberedFiles *files, int64_t number) {
    if (!store_is_remote(files->store, files->folder)) return 1;
    int64_t wanted = files->last == UNKNOWN_LAST ? files->given / 2 : files->last - number + 1;
    return MIN(MAX(wanted, 1), MOST_AT_ONCE);
}

bool numbered_read(NumberedFiles *files, int64_t number, const Fetched **out, Diag *diag) {
    if (number < files->first || number - files->first >= (int64_t)files->count) {
        Strs paths = {0};
        arena_reset(files->arena);
        for (int64_t i = 0, count = count_to_fetch(files, number); i < count; i++)
            APPEND(files->arena, &paths, numbered_path(files->arena, files->folder, number + i));
        files->first = number;
        files->count = 0;
        files->files = NEW_ARRAY(files->arena, Fetched, paths.count);
        TRY(store_fetch_all(files->store, paths, files->arena, files->files, diag));
        files->count = paths.count;
    }
    files->given++;
    *out = &files->files[number - files->first];
    return true;
}
