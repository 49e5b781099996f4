#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"
#include "store/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_open(NULL);
    fuzz(arena, (Str){(const char *)data, size});
    arena_close(arena);
    return 0;
}

Script fuzz_script(Arena *arena, Str input) {
    input.len = utf8_prefix(input, (Cpu){0});
    return (Script){.name = STR("script"), .text = str_copy(arena, input)};
}

// The files are written without the store, which would sync them.
Store *fuzz_lake(Arena *arena, Str path, Str bytes) {
    Str lake = str_format(arena, "%s/lake-%d", getenv("FUZZ_FOLDER"), getpid());
    Store *store;
    Diag diag;
    if (!store_open(arena, lake, (Strs){0}, &store, &diag) ||
        !store_make_folder(store, path_parent(path), &diag))
        abort();
    FILE *file = fopen(str_format(arena, "%.*s%.*s", STR_ARG(lake), STR_ARG(path)).ptr, "we");
    if (!file || fwrite(bytes.ptr, 1, bytes.len, file) != bytes.len || fclose(file)) abort();
    return store;
}
