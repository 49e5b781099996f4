// Field numbers follow parquet.thrift in apache/parquet-format.
#include "parquet/footer_reader.h"

#include "parquet/outline.h"
#include "parquet/thrift_reader.h"

bool fail_damaged(const InFile *file, Diag *diag) {
    Str path = in_file_path(file);
    return FAIL(diag, E_CORRUPT, NOWHERE, "the table's file %.*s is damaged", STR_ARG(path));
}

// SchemaElement
static Leaf read_leaf(ThriftReader *t) {
    Leaf leaf = {0};
    for (int field = 0; thrift_next_field(t, &field);) {
        switch (field) {
        case 1: leaf.physical = (Physical)thrift_read_count(t, PHYSICAL_FIXED_BYTES); break;
        case 3: leaf.optional = thrift_read_count(t, OPTIONAL) == OPTIONAL; break;
        case 4: leaf.name = thrift_read_binary(t); break;
        default: thrift_skip(t);
        }
    }
    return leaf;
}

// Statistics
static void read_statistics(ThriftReader *t, ChunkPlace *out) {
    for (int field = 0; thrift_next_field(t, &field);) {
        out->has_bounds |= field == 6;
        switch (field) {
        case 3: out->nulls = thrift_read_count(t, INT32_MAX); break;
        case 5: out->max = thrift_read_binary(t); break;
        case 6: out->min = thrift_read_binary(t); break;
        default: thrift_skip(t);
        }
    }
}

// ColumnMetaData. A dictionary page comes first, and its offset is the later field.
static void read_chunk_place(ThriftReader *t, uint64_t file_size, ChunkPlace *out) {
    for (int field = 0; thrift_next_field(t, &field);) {
        switch (field) {
        case 6: out->uncompressed_size = thrift_read_count(t, INT64_MAX); break;
        case 7: out->size = thrift_read_count(t, file_size); break;
        case 9: out->offset = out->data_offset = thrift_read_count(t, file_size); break;
        case 11: out->offset = thrift_read_count(t, file_size); break;
        case 12: read_statistics(t, out); break;
        default: thrift_skip(t);
        }
    }
    t->failed |= out->offset + out->size > file_size;
}

// RowGroup, with its list of ColumnChunk.
static GroupPlace read_group(ThriftReader *t, Arena *arena, uint64_t file_size) {
    GroupPlace group = {0};
    for (int field = 0; thrift_next_field(t, &field);) {
        if (field == 3) group.rows = thrift_read_count(t, INT32_MAX);
        if (field != 1 && field != 3) thrift_skip(t);
        for (size_t count = field == 1 ? thrift_read_list(t) : 0; count && !t->failed; count--) {
            ChunkPlace *chunk = PUSH(arena, &group.chunks);
            for (int inner = 0; thrift_next_field(t, &inner);)
                inner == 3 ? read_chunk_place(t, file_size, chunk) : thrift_skip(t);
        }
    }
    return group;
}

// FileMetaData. The schema starts with its root.
static void read_metadata(ThriftReader *t, Arena *arena, uint64_t file_size, Footer *out) {
    for (int field = 0; thrift_next_field(t, &field);) {
        if (field != 2 && field != 4) {
            thrift_skip(t);
            continue;
        }
        for (size_t i = 0, count = thrift_read_list(t); i < count && !t->failed; i++) {
            if (field == 4) {
                APPEND(arena, &out->groups, read_group(t, arena, file_size));
                continue;
            }
            Leaf leaf = read_leaf(t);
            if (i) APPEND(arena, &out->leaves, leaf);
        }
    }
    EACH (group, out->groups) {
        t->failed |= group->chunks.count != out->leaves.count;
        group->first_row = out->rows;
        out->rows += group->rows;
    }
}

bool footer_read(Arena *arena, InFile *file, Footer *out, Diag *diag) {
    Str bytes;
    TRY(footer_bytes(arena, file, &bytes, diag));
    ThriftReader t = {.rest = bytes};
    *out = (Footer){0};
    read_metadata(&t, arena, in_file_size(file), out);
    return (bytes.len && !t.failed) || fail_damaged(file, diag);
}

bool footer_find_leaf(const Footer *footer, Str name, Type stored, int *out) {
    *out = -1;
    EACH (leaf, footer->leaves) {
        if (!str_equal(leaf->name, name)) continue;
        *out = (int)(leaf - footer->leaves.items);
        return leaf->physical == physical_type(stored);
    }
    return true;
}
