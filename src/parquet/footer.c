// Names and field numbers follow parquet.thrift in apache/parquet-format.
#include "parquet/footer.h"

#include "base/flavor.h"
#include "parquet/thrift.h"

enum { FIELD_ID_FIELD = 9, LOGICAL_TYPE_FIELD = 10 };

// A type's number as a ConvertedType, which older readers use, and its field in LogicalType.
typedef struct {
    int converted, logical;
} Annotation;

static const Annotation nesting_annotations[] = {[NESTING_MAP] = {1, 2}, [NESTING_LIST] = {3, 3}};
static const Annotation time_annotation = {8, 7};
static const Annotation type_annotations[TYPE_KINDS] = {
    [TYPE_STRING] = {0, 1},     [TYPE_DECIMAL] = {5, 5}, [TYPE_DATE] = {6, 6},
    [TYPE_TIMESTAMP] = {10, 8}, [TYPE_INT8] = {15, 10},  [TYPE_INT16] = {16, 10},
};

static void put_type_parameters(Thrift *t, Type type, bool is_zoned) {
    if (type.kind == TYPE_DECIMAL) {
        thrift_i32(t, 1, type.scale);
        thrift_i32(t, 2, type.precision);
    } else if (type.kind == TYPE_TIMESTAMP || tsql_is_time(type)) {
        thrift_bool(t, 1, is_zoned);  // isAdjustedToUTC
        thrift_begin(t, 2);           // unit
        thrift_empty_struct(t, 2);    // MICROS
        thrift_end(t);
    } else if (type_is_integer(type)) {
        thrift_i8(t, 1, (int8_t)(8 * type_width(type)));
        thrift_bool(t, 2, true);  // isSigned
    }
}

static void put_annotation(Thrift *t, const SchemaNode *node) {
    Annotation annotation = node->nesting == NESTING_NONE ? type_annotations[node->type.kind]
                                                          : nesting_annotations[node->nesting];
    if (tsql_is_time(node->type)) annotation = time_annotation;
    bool is_zoned = stored_form(node->storage) != FORM_UNZONED;  // As the converted type implies.
    if (annotation.logical && is_zoned) thrift_i32(t, 6, annotation.converted);
    if (node->type.kind == TYPE_DECIMAL) {
        thrift_i32(t, 7, node->type.scale);
        thrift_i32(t, 8, node->type.precision);
    }
    if (node->storage && node->storage->mapping) thrift_i32(t, FIELD_ID_FIELD, node->storage->id);
    if (!annotation.logical) return;
    thrift_begin(t, LOGICAL_TYPE_FIELD);
    thrift_begin(t, annotation.logical);
    put_type_parameters(t, node->type, is_zoned);
    thrift_end(t);
    thrift_end(t);
}

static void put_schema_element(Thrift *t, const SchemaNode *node) {
    thrift_begin(t, THRIFT_NO_FIELD);
    if (node->nesting == NESTING_NONE) {
        Physical physical = physical_type(node->type);
        thrift_i32(t, 1, physical);
        if (physical == PHYSICAL_FIXED_BYTES) thrift_i32(t, 2, (int)physical_width(node->type));
    }
    thrift_i32(t, 3, node->repetition);
    thrift_binary(t, 4, node->name);
    if (node->nesting != NESTING_NONE) thrift_i32(t, 5, node->children);
    put_annotation(t, node);
    thrift_end(t);
}

static void put_path(Thrift *t, int field, const SchemaNode *node, size_t steps_below) {
    if (node->parent) {
        put_path(t, field, node->parent, steps_below + 1);
    } else {
        thrift_list(t, field, THRIFT_BINARY, steps_below + 1);
    }
    thrift_binary(t, THRIFT_NO_FIELD, node->name);
}

// Readers disagree on where NaN sorts, so a chunk that has no maximum gets no minimum either.
static void put_statistics(Thrift *t, int field, const ChunkSummary *chunk) {
    thrift_begin(t, field);
    thrift_i64(t, 3, (int64_t)chunk->nulls);
    if (!chunk->bounds.max.null) {
        UInt128 space;
        thrift_binary(t, 5, bound_encode(&chunk->bounds.max, &space));
        thrift_binary(t, 6, bound_encode(&chunk->bounds.min, &space));
    }
    thrift_end(t);
}

static void put_column_chunk(Thrift *t, const SchemaNode *leaf, const ChunkSummary *chunk,
                             uint64_t offset) {
    thrift_begin(t, THRIFT_NO_FIELD);
    thrift_i64(t, 2, 0);  // file_offset, required but deprecated
    thrift_begin(t, 3);   // meta_data
    thrift_i32(t, 1, physical_type(leaf->type));
    thrift_list(t, 2, THRIFT_I32, chunk->dictionary_bytes ? 3 : 2);
    thrift_i32(t, THRIFT_NO_FIELD, ENCODING_PLAIN);
    thrift_i32(t, THRIFT_NO_FIELD, ENCODING_RLE);
    if (chunk->dictionary_bytes) thrift_i32(t, THRIFT_NO_FIELD, ENCODING_RLE_DICTIONARY);
    put_path(t, 3, leaf, 0);
    static const int32_t codecs[] = {[CODEC_NONE] = 0, [CODEC_SNAPPY] = 1, [CODEC_GZIP] = 2};
    thrift_i32(t, 4, codecs[leaf->codec]);
    thrift_i64(t, 5, (int64_t)chunk->level_count);
    thrift_i64(t, 6, (int64_t)chunk->uncompressed_bytes);
    thrift_i64(t, 7, (int64_t)chunk->bytes);
    thrift_i64(t, 9, (int64_t)(offset + chunk->dictionary_bytes));  // data_page_offset
    if (chunk->dictionary_bytes) thrift_i64(t, 11, (int64_t)offset);
    put_statistics(t, 12, chunk);
    thrift_end(t);
    thrift_end(t);
}

static void put_row_group(Thrift *t, const ParquetSchema *schema, const RowGroup *group) {
    size_t bytes = 0, uncompressed_bytes = 0;
    thrift_begin(t, THRIFT_NO_FIELD);
    thrift_list(t, 1, THRIFT_STRUCT, schema->leaves.count);
    for (size_t i = 0; i < schema->leaves.count; i++) {
        put_column_chunk(t, schema->leaves.items[i], &group->chunks[i], group->offset + bytes);
        bytes += group->chunks[i].bytes;
        uncompressed_bytes += group->chunks[i].uncompressed_bytes;
    }
    thrift_i64(t, 2, (int64_t)uncompressed_bytes);
    thrift_i64(t, 3, (int64_t)group->rows);
    thrift_i64(t, 5, (int64_t)group->offset);
    thrift_i64(t, 6, (int64_t)bytes);
    thrift_end(t);
}

static void put_schema(Thrift *t, int field, const ParquetSchema *schema) {
    thrift_list(t, field, THRIFT_STRUCT, schema->nodes.count + 1);
    thrift_begin(t, THRIFT_NO_FIELD);  // The root.
    thrift_binary(t, 4, STR("schema"));
    thrift_i32(t, 5, (int)schema->columns.count);
    thrift_end(t);
    EACH (node, schema->nodes) put_schema_element(t, *node);
}

// Without these, readers ignore the statistics.
static void put_column_orders(Thrift *t, int field, size_t columns) {
    thrift_list(t, field, THRIFT_STRUCT, columns);
    for (size_t i = 0; i < columns; i++) {
        thrift_begin(t, THRIFT_NO_FIELD);
        thrift_empty_struct(t, 1);  // TYPE_ORDER
        thrift_end(t);
    }
}

void footer_encode(Builder *out, const ParquetSchema *schema, RowGroups groups) {
    size_t start = out->len, rows = 0;
    EACH (group, groups) rows += group->rows;
    Thrift *t = &(Thrift){.out = out};
    thrift_begin(t, THRIFT_NO_FIELD);  // FileMetaData
    thrift_i32(t, 1, 1);               // version
    put_schema(t, 2, schema);
    thrift_i64(t, 3, (int64_t)rows);
    thrift_list(t, 4, THRIFT_STRUCT, groups.count);
    EACH (group, groups) put_row_group(t, schema, group);
    // parquet-java distrusts the string statistics of a writer whose name has another form.
    thrift_binary(t, 6, STR("tarn version 1.0.0 (build 0)"));
    put_column_orders(t, 7, schema->leaves.count);
    thrift_end(t);
    uint32_t length = (uint32_t)(out->len - start);
    builder_add(out, (Str){(const char *)&length, sizeof length});
    builder_add(out, PARQUET_MAGIC);
}
