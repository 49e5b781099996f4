// Parquet footers and pages, as the table reader and the changer take them.
#include "fuzz.h"
#include "parquet/outline.h"
#include "parquet/sieve.h"

// A type that the table could have declared for the leaf.
static bool choose_type(const Leaf *leaf, uint8_t choice, Type *out) {
    const Type types[] = {TYPE(BOOL),  TYPE(INT32),   TYPE(INT16),     TYPE(INT64),
                          TYPE(FLOAT), TYPE(DOUBLE),  TYPE(STRING),    TYPE(BINARY),
                          TYPE(DATE),  DECIMAL(9, 2), DECIMAL(38, 18), TYPE(TIMESTAMP)};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *out = type_nullable(types[(choice + i) % COUNT_OF(types)], !(choice & 128));
        if (physical_type(*out) == leaf->physical) return true;
    }
    return false;
}

enum { MOST_ROWS = 1 << 16 };

static void load_chunk(ChunkReader *reader, Str bytes) {
    memcpy(buffer_reuse(&reader->chunk, bytes.len), bytes.ptr, bytes.len);
}

static void read_chunk(Arena *arena, Budget *budget, Str bytes, Leaf leaf, Type type, size_t rows) {
    ChunkReader *reader = NEW(arena, ChunkReader);
    chunk_reader_open(reader, arena, budget, type);
    load_chunk(reader, bytes);
    chunk_reader_start(reader, leaf);
    Vector values = vector_new(arena, type, BATCH_ROWS);
    for (size_t ready; rows && chunk_reader_ready(reader, &ready); rows -= ready) {
        ready = MIN(MIN(ready, rows), BATCH_ROWS);
        memset(values.valid, 0xFF, BATCH_ROWS / 8);
        if (!chunk_reader_take(reader, ready, &values)) return;
        fuzz_touch(arena, &values, ready);
    }
}

static bool sift_chunk(Arena *arena, Budget *budget, Str bytes, Leaf leaf, Type type, size_t rows) {
    Sieve *sieve = NEW(arena, Sieve);
    sieve_open(sieve, arena, budget);
    load_chunk(&sieve->reader, bytes);
    uint32_t end = (uint32_t)rows, dropped[] = {end / 2, end};
    Edits edits = {.end = end, .dropped = dropped, .replaced = &end, &(ColumnValues){0}};
    return sieve_run(sieve, type, &leaf, buffer_str(&sieve->reader.chunk), edits,
                     &(ColumnValues){0});
}

void fuzz(Arena *arena, Str input) {
    uint8_t choice = fuzz_take_byte(&input);
    TextInput *lake = fuzz_file(arena, input);
    Budget *budget = &fuzz_runtime(arena, true)->budget;
    InFile *file;
    Str encoded;
    Footer footer;
    Diag diag;
    if (!store_open_file(lake->store, lake->files.items->path, arena, &file, &diag) ||
        !footer_bytes(arena, file, &encoded, &diag) || !encoded.len ||
        !footer_outline(encoded, &(Outline){0}) || !footer_read(arena, file, &footer, &diag))
        return;
    EACH (group, footer.groups) {
        for (size_t i = 0; i < footer.leaves.count && group->rows; i++) {
            ChunkPlace place = group->chunks.items[i];
            Str bytes = str_slice(input, place.offset, place.offset + place.size);
            Leaf leaf = footer.leaves.items[i];
            Type type;
            if (!choose_type(&leaf, choice, &type)) continue;
            Arena *scratch = arena_open(arena);
            read_chunk(scratch, budget, bytes, leaf, type, MIN(group->rows, MOST_ROWS));
            sift_chunk(scratch, budget, bytes, leaf, type, MIN(group->rows, MOST_ROWS));
            arena_close(scratch);
        }
    }
}
