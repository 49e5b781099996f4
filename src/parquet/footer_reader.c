// Field numbers follow parquet.thrift in apache/parquet-format.
#include "parquet/footer_reader.h"

#include "parquet/footer.h"
#include "parquet/outline.h"
#include "parquet/thrift_reader.h"

bool fail_damaged(const InFile *file, Diag *diag) {
    Str path = in_file_path(file);
    return FAIL(diag, E_CORRUPT, NOWHERE, "the table's file %.*s is damaged", STR_ARG(path));
}

typedef struct {
    Leaf leaf;
    FileColumn column;
    bool has_type, repeats, is_converted;
    uint64_t children;
} Element;

// ConvertedType
static Meaning converted_meaning(int64_t type) {
    switch (type) {
    case 0: return MEANS_TEXT;
    case 5: return MEANS_DECIMAL;
    case 6: return MEANS_DATE;
    case 9: return MEANS_MILLISECONDS;
    case 10: return MEANS_MICROSECONDS;
    default: return type >= 15 && type <= 18 ? MEANS_PLAIN : MEANS_OTHER;
    }
}

// LogicalType. Of those that matter, only a timestamp with no zone lacks a ConvertedType.
static Meaning logical_meaning(Str encoded) {
    ThriftReader t = {.rest = encoded};
    int field = 0, unit = 0;
    if (!thrift_next_field(&t, &field) || field != 8) return MEANS_OTHER;
    for (field = 0; thrift_next_field(&t, &field) && field != 2;) thrift_skip(&t);
    if (field != 2 || !thrift_next_field(&t, &unit)) return MEANS_OTHER;
    return unit == 1 ? MEANS_MILLISECONDS : unit == 2 ? MEANS_MICROSECONDS : MEANS_OTHER;
}

// SchemaElement
static Element read_element(ThriftReader *t) {
    Element e = {0};
    for (int field = 0; thrift_next_field(t, &field);) {
        e.has_type |= field == 1;
        e.is_converted |= field == 6;
        e.column.has_id |= field == 9;
        if (field == 3) {
            uint64_t repetition = thrift_read_count(t, REPEATED);
            e.leaf.optional = repetition == OPTIONAL;
            e.repeats = repetition == REPEATED;
            continue;
        }
        switch (field) {
        case 1: e.leaf.physical = (Physical)thrift_read_count(t, PHYSICAL_FIXED_BYTES); break;
        case 4: e.column.name = e.leaf.name = thrift_read_binary(t); break;
        case 5: e.children = thrift_read_count(t, INT32_MAX); break;
        case 6: e.leaf.meaning = converted_meaning(thrift_read_integer(t)); break;
        case 7: e.leaf.scale = thrift_read_integer(t); break;
        case 9: e.column.id = thrift_read_integer(t); break;
        case 10:
            if (!e.is_converted) e.leaf.meaning = logical_meaning(t->rest);
            // Falls through.
        default: thrift_skip(t);
        }
    }
    return e;
}

// The tree is listed depth first, from its root.
static void read_schema(ThriftReader *t, Arena *arena, Footer *out) {
    uint64_t awaited = 0;  // In the latest column.
    for (size_t i = 0, count = thrift_read_list(t); i < count && !t->failed; i++) {
        Element e = read_element(t);
        if (!i) continue;
        bool is_leaf = e.has_type && !e.children;
        e.column.flat_leaf = is_leaf && !e.repeats ? (int)out->leaves.count : -1;
        if (!awaited) APPEND(arena, &out->columns, e.column);
        awaited = awaited - (awaited > 0) + e.children;
        e.leaf.column = out->columns.count - 1;
        if (is_leaf) APPEND(arena, &out->leaves, e.leaf);
    }
}

// Statistics
static void read_statistics(ThriftReader *t, ChunkPlace *out) {
    for (int field = 0; thrift_next_field(t, &field);) {
        out->has_bounds |= field == 6;
        switch (field) {
        case 3:
            out->nulls = (uint64_t)thrift_read_integer(t);
            out->counts_nulls = out->nulls <= INT32_MAX;
            break;
        case 5: out->max = thrift_read_binary(t); break;
        case 6: out->min = thrift_read_binary(t); break;
        default: thrift_skip(t);
        }
    }
}

// ColumnMetaData. A dictionary page comes first. Some writers give 0 for a page that is not there.
static void read_chunk_place(ThriftReader *t, uint64_t file_size, ChunkPlace *out) {
    uint64_t dictionary_offset = 0;
    for (int field = 0; thrift_next_field(t, &field);) {
        switch (field) {
        case 6: out->uncompressed_size = thrift_read_count(t, INT64_MAX); break;
        case 7: out->size = thrift_read_count(t, file_size); break;
        case 9: out->offset = out->data_offset = thrift_read_count(t, file_size); break;
        case 11: dictionary_offset = thrift_read_count(t, file_size); break;
        case 12: read_statistics(t, out); break;
        default: thrift_skip(t);
        }
    }
    if (dictionary_offset >= PARQUET_MAGIC.len && (dictionary_offset < out->offset || !out->offset))
        out->offset = dictionary_offset;
    out->data_offset = MAX(out->data_offset, out->offset);
    t->failed |= out->offset + out->size > file_size;
}

// RowGroup, with its list of ColumnChunk.
static GroupPlace read_group(ThriftReader *t, Arena *arena, uint64_t file_size) {
    GroupPlace group = {.encoded = t->rest};
    for (int field = 0; thrift_next_field(t, &field);) {
        if (field == 3) group.rows = thrift_read_count(t, INT32_MAX);
        if (field != 1 && field != 3) thrift_skip(t);
        for (size_t count = field == 1 ? thrift_read_list(t) : 0; count && !t->failed; count--) {
            ChunkPlace *chunk = PUSH(arena, &group.chunks);
            for (int inner = 0; thrift_next_field(t, &inner);)
                inner == 3 ? read_chunk_place(t, file_size, chunk) : thrift_skip(t);
        }
    }
    group.encoded.len -= t->rest.len;
    return group;
}

// FileMetaData
static void read_metadata(ThriftReader *t, Arena *arena, uint64_t file_size, Footer *out) {
    for (int field = 0; thrift_next_field(t, &field);) {
        EncodedField other = {field, t->kind, t->rest};
        if (field == 2) read_schema(t, arena, out);
        if (field != 2 && field != 4) thrift_skip(t);
        for (size_t count = field == 4 ? thrift_read_list(t) : 0; count && !t->failed; count--)
            APPEND(arena, &out->groups, read_group(t, arena, file_size));
        other.value.len -= t->rest.len;
        if (field != 3 && field != 4) APPEND(arena, &out->other_fields, other);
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
    *out =
        (Footer){.offset = in_file_size(file) - bytes.len - sizeof(uint32_t) - PARQUET_MAGIC.len};
    read_metadata(&t, arena, in_file_size(file), out);
    return (bytes.len && !t.failed) || fail_damaged(file, diag);
}

bool footer_find_leaf(const Footer *footer, Str name, Type stored, int *out) {
    *out = -1;
    EACH (column, footer->columns) {
        if (!str_equal(column->name, name)) continue;
        *out = column->flat_leaf;
        return *out >= 0 && footer->leaves.items[*out].physical == physical_type(stored);
    }
    return true;
}

// FileMetaData's list of KeyValue
Str footer_value(const Footer *footer, Str key) {
    EACH (other, footer->other_fields) {
        ThriftReader t = {other->value, .kind = other->kind};
        for (size_t count = other->number == 5 ? thrift_read_list(&t) : 0; count && !t.failed;
             count--) {
            Str parts[2] = {STR(""), STR("")};
            for (int field = 0; thrift_next_field(&t, &field);) {
                if (field == 1 || field == 2) {
                    parts[field - 1] = thrift_read_binary(&t);
                } else {
                    thrift_skip(&t);
                }
            }
            if (!t.failed && str_equal(parts[0], key)) return parts[1];
        }
    }
    return (Str){0};
}
