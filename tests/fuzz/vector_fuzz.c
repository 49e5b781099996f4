// A deletion vector. The input is framed with its size and checksum, which no mutation would find.
#include <endian.h>
#include <isa-l/crc.h>
#include <roaring/roaring.h>

#include "delta/deletion_vector.h"
#include "fuzz.h"

static void add_word(Builder *out, uint32_t word) {
    builder_add(out, (Str){(const char *)&(uint32_t){htobe32(word)}, sizeof word});
}

static void free_json(void *json) { json_decref(json); }

void fuzz(Arena *arena, Str input) {
    uint8_t deleted = fuzz_take_byte(&input);
    Builder framed = {.arena = arena};
    builder_char(&framed, 1);
    add_word(&framed, (uint32_t)input.len);
    builder_add(&framed, input);
    add_word(&framed, crc32_gzip_refl(0, (const uint8_t *)input.ptr, input.len));
    Store *store =
        fuzz_lake(arena, STR("/table/deletion_vector_00000000-0000-0000-0000-000000000000.bin"),
                  builder_str(&framed));
    DataFile file = {STR("rows.parquet"), .rows = 1 << 20, .deleted_rows = deleted};
    file.add = json_pack("{s:{s:s,s:s,s:i,s:i,s:i}}", "deletionVector", "storageType", "u",
                         "pathOrInlineDv", "00000000000000000000", "offset", 1, "sizeInBytes",
                         (int)input.len, "cardinality", deleted);
    arena_defer(arena, free_json, file.add);
    roaring_bitmap_t *rows;
    Diag diag;
    if (!delta_read_vector(store, STR("/table"), &file, arena, &rows, &diag)) return;
    roaring_bitmap_add_range(rows, 3, 70000);
    roaring_bitmap_run_optimize(rows);
    json_decref(delta_inline_vector(arena, rows));
}
