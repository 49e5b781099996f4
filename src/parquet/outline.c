#include "parquet/outline.h"

#include "parquet/footer.h"
#include "parquet/thrift_reader.h"

bool footer_bytes(Arena *arena, InFile *file, Str *out, Diag *diag) {
    uint64_t size = in_file_size(file);
    struct {
        uint32_t length;
        char magic[4];
    } tail;
    *out = (Str){0};
    if (size < sizeof tail) return true;
    TRY(in_file_read(file, size - sizeof tail, &tail, sizeof tail, diag));
    if (!str_equal((Str){tail.magic, sizeof tail.magic}, PARQUET_MAGIC) ||
        tail.length > size - sizeof tail)
        return true;
    char *bytes = arena_alloc(arena, tail.length);
    *out = (Str){bytes, tail.length};
    return in_file_read(file, size - sizeof tail - tail.length, bytes, tail.length, diag);
}

// FileMetaData has the schema in field 2, and the number of rows in field 3.
bool footer_outline(Str footer, Outline *out) {
    ThriftReader t = {.rest = footer};
    *out = (Outline){0};
    for (int field = 0; thrift_next_field(&t, &field);) {
        if (field == 3) {
            out->rows = thrift_read_count(&t, INT64_MAX);
            return !t.failed && out->schema.len;
        }
        Str value = thrift_read_encoded(&t);
        if (field == 2) out->schema = value;
    }
    return false;
}
