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

// The copy has no slack, so that a read past its end is seen.
Str fuzz_text(Arena *arena, Str input) {
    size_t size = utf8_prefix(input, (Cpu){0});
    char *copy = malloc(MAX(size, 1));
    arena_defer(arena, free, copy);
    return (Str){memcpy(copy, input.ptr, size), size};
}

Script fuzz_script(Arena *arena, Str input) {
    return (Script){.name = STR("script"), .text = str_copy(arena, fuzz_text(arena, input))};
}

Str fuzz_take_line(Arena *arena, Str *input) {
    const char *end = memchr(input->ptr, '\n', input->len);
    Str line = {input->ptr, end ? (size_t)(end - input->ptr) : input->len};
    *input = str_slice(*input, line.len + (end != NULL), input->len);
    return fuzz_text(arena, line);
}

uint8_t fuzz_take_byte(Str *input) {
    if (!input->len) return 0;
    *input = str_slice(*input, 1, input->len);
    return (uint8_t)input->ptr[-1];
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

TextInput *fuzz_file(Arena *arena, Str bytes) {
    TextInput *input = CLONE(arena, (TextInput){.store = fuzz_lake(arena, STR("/in/rows"), bytes)});
    APPEND(arena, &input->files, (TextFile){.path = STR("/in/rows"), .size = bytes.len});
    return input;
}

static void ignore(const char *message) { (void)message; }

Runtime *fuzz_runtime(Arena *arena, bool with_simd) {
    return CLONE(arena, (Runtime){.threads = 1,
                                  .cpu = with_simd ? cpu_probe() : (Cpu){0},
                                  .budget.limit = 256 << 20,
                                  .warn = ignore});
}

Columns fuzz_take_columns(Arena *arena, Str *input) {
    const Type types[] = {TYPE(STRING), TYPE(INT32),     TYPE(INT64),  TYPE(DOUBLE),
                          TYPE(BOOL),   DECIMAL(38, 18), TYPE(BINARY), TYPE(TIMESTAMP),
                          TYPE(GUID),   TYPE(UINT8),     TYPE(FLOAT),  TYPE(CHAR)};
    Columns columns = {0};
    for (const char *name = "abc"; *name; name++) {
        uint8_t choice = fuzz_take_byte(input);
        Type type = types[(choice & 63) % COUNT_OF(types)];
        type = type_nullable(type, !(choice & 128) || type_has_cells(type));
        APPEND(arena, &columns, (Column){{name, 1}, .type = type});
    }
    return columns;
}

void fuzz_touch(Arena *arena, const Vector *values, size_t rows) {
    for (size_t row = 0; row < rows; row++) value_copy(arena, vector_get(values, row));
}

void fuzz_read_all(Arena *arena, Source *source) {
    enum { MOST_BATCHES = 64 };  // A few bytes of Avro can stand for many rows.
    size_t count = source->columns.count;
    Ints wanted = {0};
    Batch batch = {NEW_ARRAY(arena, Vector, count), count, 1};
    for (size_t i = 0; i < count; i++) {
        APPEND(arena, &wanted, (int)i);
        batch.columns[i] = vector_new(arena, source->columns.items[i].type, BATCH_ROWS);
    }
    void *lane = source->open_lane(source, wanted);
    Diag diag;
    for (size_t rows = 0; batch.rows; rows += batch.rows) {
        for (size_t i = 0; i < count; i++) memset(batch.columns[i].valid, 0xFF, BATCH_ROWS / 8);
        if (rows > MOST_BATCHES * BATCH_ROWS ||
            !source->read(source, lane, &batch, &(int64_t){0}, &diag))
            return;
        for (size_t i = 0; i < count; i++) fuzz_touch(arena, &batch.columns[i], batch.rows);
    }
    source->finish(source, &diag);
}

void fuzz_extract(Arena *arena, Columns columns, const Extraction *extraction, Str bytes) {
    TextInput *input = fuzz_file(arena, bytes);
    input->columns = columns;
    Runtime *runtime = fuzz_runtime(arena, bytes.len % 2);
    fuzz_read_all(arena, formats_source_open(arena, runtime, input, extraction));
}
