#include "formats/avro_extractor.h"

#include "base/pack.h"
#include "base/utf8.h"
#include "convert/format.h"
#include "formats/avro_bounds.h"
#include "formats/avro_container.h"
#include "formats/json_values.h"

LibAvro avro;
#define SYMBOL(name) {#name, &avro.name},

typedef struct {
    Extraction extraction;
    Columns columns;
    const Value **defaults;  // Null where the script's schema has none.
} AvroExtraction;

typedef struct {
    const AvroExtraction *extraction;
    AvroContainer container;
    avro_schema_t schema;
    avro_value_iface_t *class;
    avro_value_t record;
    const AvroShape *shape;
    avro_reader_t block;
    Str unchecked;  // The rest of the block.
    int64_t left_in_block, records_read;
    int *fields;  // For each column; negative if the file lacks it.
    Arena *values;
    Diag *diag;
} AvroReader;

static bool refuse_value(AvroReader *r, const avro_value_t *value, Type type) {
    return FAIL(r->diag, E_CONVERSION, NOWHERE, "cannot convert this Avro %s to %s",
                avro.avro_schema_type_name(avro_value_get_schema(value)),
                type_is_complex(type) ? "this kind of collection" : type_name(type));
}

static bool check_utf8(AvroReader *r, Str text) {
    return utf8_prefix(text, r->container.file.runtime->cpu) == text.len ||
           FAIL(r->diag, E_BAD_ROW, NOWHERE, "%s is not valid UTF-8", diag_show(text).text);
}

static bool convert(AvroReader *r, avro_value_t value, Type type, Value *out);

static bool convert_collection(AvroReader *r, const avro_value_t *value, Type type, Value *out) {
    bool is_map = avro_value_get_type(value) == AVRO_MAP;
    if (shape_kind(type) != (is_map ? SHAPE_SQL_MAP : SHAPE_SQL_ARRAY))
        return refuse_value(r, value, type);
    Type element = is_map ? shape_part(sequence_element(type), 1) : sequence_element(type);
    Packer packer = packer_new(r->values, type);
    size_t count = 0;
    avro_value_get_size(value, &count);
    for (size_t i = 0; i < count; i++) {
        avro_value_t member;
        const char *key = NULL;
        Value item;
        Int128 room;
        if (avro_value_get_by_index(value, i, &member, &key) != 0)
            return refuse_value(r, value, type);
        TRY(convert(r, member, element, &item));
        if (is_map) {
            TRY(check_utf8(r, str_from(key)));
            packer_add_pair(&packer, str_from(key), value_item(&item, &room));
        } else {
            packer_add_value(&packer, &item);
        }
    }
    return packer_finish(&packer, &out->text, r->diag);
}

// In the type that the file gives it; TYPE_NULL for a record.
static Value read_scalar(const avro_value_t *value) {
    const void *bytes = NULL;
    size_t size = 0;
    int32_t small = 0;
    int64_t large = 0;
    float single = 0;
    double real = 0;
    switch (avro_value_get_type(value)) {
    case AVRO_BOOLEAN:
        avro_value_get_boolean(value, &small);
        return value_integer(TYPE(BOOL), small != 0);
    case AVRO_INT32: avro_value_get_int(value, &small); return value_integer(TYPE(INT64), small);
    case AVRO_INT64: avro_value_get_long(value, &large); return value_integer(TYPE(INT64), large);
    case AVRO_FLOAT: avro_value_get_float(value, &single); return value_real(TYPE(FLOAT), single);
    case AVRO_DOUBLE: avro_value_get_double(value, &real); return value_real(TYPE(DOUBLE), real);
    case AVRO_BYTES:
        avro_value_get_bytes(value, &bytes, &size);
        return value_text(TYPE(BINARY), (Str){bytes, size});
    case AVRO_FIXED:
        avro_value_get_fixed(value, &bytes, &size);
        return value_text(TYPE(BINARY), (Str){bytes, size});
    case AVRO_STRING:
        avro_value_get_string(value, (const char **)&bytes, &size);
        return value_text(TYPE(STRING), (Str){bytes, size - (size > 0)});
    case AVRO_ENUM: {
        avro_schema_t schema = avro_value_get_schema(value);
        avro_value_get_enum(value, &small);
        if (small < 0 || small >= avro.avro_schema_enum_number_of_symbols(schema))
            return (Value){0};
        return value_text(TYPE(STRING), str_from(avro.avro_schema_enum_get(schema, small)));
    }
    default: return (Value){0};
    }
}

// Numbers widen, and any scalar but bytes can be had as a string: maps often mix them.
static bool convert(AvroReader *r, avro_value_t value, Type type, Value *out) {
    while (avro_value_get_type(&value) == AVRO_UNION) {
        avro_value_t choice = value;
        if (avro_value_get_current_branch(&choice, &value) != 0)
            return refuse_value(r, &choice, type);
    }
    avro_type_t kind = avro_value_get_type(&value);
    *out = (Value){.type = type, .null = kind == AVRO_NULL};
    if (out->null) return type.nullable || refuse_value(r, &value, type);
    if (kind == AVRO_ARRAY || kind == AVRO_MAP) return convert_collection(r, &value, type, out);
    Value own = read_scalar(&value);
    if (own.type.kind == TYPE_INT64 && type_is_integer(type)) {
        out->integer = own.integer;
        return (own.integer >= type_min(type) && own.integer <= type_max(type)) ||
               FAIL(r->diag, E_OVERFLOW, NOWHERE, "%lld is out of range for %s",
                    (long long)own.integer, type_name(type));
    }
    if (own.type.kind == TYPE_INT64 && type_is_real(type)) {
        out->real = (double)own.integer;
    } else if (own.type.kind == type.kind || (own.type.kind == TYPE_FLOAT && type_is_real(type))) {
        *out = own;
        out->type = type;
    } else if (type.kind == TYPE_STRING && own.type.kind && own.type.kind != TYPE_BINARY) {
        out->text = format_value(r->values, &own);
    } else {
        return refuse_value(r, &value, type);
    }
    return type.kind != TYPE_STRING || check_utf8(r, out->text);
}

static bool convert_field(AvroReader *r, int index, Type type, Value *out) {
    avro_value_t field;
    if (avro_value_get_by_index(&r->record, (size_t)index, &field, NULL) != 0)
        return refuse_value(r, &r->record, type);
    return convert(r, field, type, out);
}

static bool add_row(AvroReader *r, ExtractedRows *rows) {
    for (size_t i = 0; i < rows->columns.count; i++) {
        if (!rows->vectors[i].data) continue;
        Value value;
        if (r->fields[i] < 0) {
            value = *r->extraction->defaults[i];
        } else if (!convert_field(r, r->fields[i], rows->columns.items[i].type, &value)) {
            Diag cause = *r->diag;
            return FAIL(r->diag, cause.code, NOWHERE, "%.*s, record %lld, column %.*s: %s",
                        STR_ARG(in_file_path(r->container.file.file)), (long long)r->records_read,
                        STR_ARG(rows->columns.items[i].name), cause.message);
        }
        rows_set(rows, i, rows->count, value);
    }
    rows->count++;
    return true;
}

// A batch ends with its block, which bounds its size.
static bool fill(void *reader, void *portion, ExtractedRows *rows, Diag *diag) {
    (void)portion;
    AvroReader *r = reader;
    if (!r->block) return true;
    r->values = rows->values;
    r->diag = diag;
    if (!r->left_in_block) {
        TRY(avro_container_next(&r->container, &r->unchecked, &r->left_in_block, diag));
        if (!r->left_in_block) return true;
        avro.avro_reader_memory_set_source(r->block, r->unchecked.ptr, (int64_t)r->unchecked.len);
    }
    for (; r->left_in_block && rows->count < BATCH_ROWS; r->left_in_block--) {
        r->records_read++;
        if (!avro_pass_value(r->shape, &r->unchecked) || avro.avro_value_read(r->block, &r->record))
            return avro_container_fail(&r->container, "a record does not match the schema", diag);
        TRY(add_row(r, rows));
    }
    return r->left_in_block || !r->unchecked.len ||
           avro_container_fail(&r->container, "a block is longer than its records", diag);
}

static void close_reader(void *reader) {
    AvroReader *r = reader;
    if (r->block) avro.avro_reader_free(r->block);
    if (r->record.self) avro.avro_value_decref(&r->record);
    if (r->class) avro_value_iface_decref(r->class);
    avro.avro_schema_decref(r->schema);
}

static bool match_fields(AvroReader *r, OpenFile file, Diag *diag) {
    Columns columns = r->extraction->columns;
    r->fields = NEW_ARRAY(file.arena, int, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = str_to_c(file.arena, columns.items[i].name);
        r->fields[i] = avro.avro_schema_record_field_get_index(r->schema, name);
        if (r->fields[i] >= 0 || r->extraction->defaults[i]) continue;
        diag_set(diag, E_UNKNOWN_COLUMN, NOWHERE, "%.*s has no field named '%s'",
                 STR_ARG(in_file_path(file.file)), name);
        diag_hint(diag,
                  "Case matters. A field that some files lack needs a default in the schema.");
        return false;
    }
    return true;
}

static bool open_file(const Extraction *e, OpenFile file, void **reader, Diag *diag) {
    AvroReader *r = *reader =
        CLONE(file.arena, (AvroReader){.extraction = (const AvroExtraction *)e});
    if (!in_file_size(file.file)) return true;
    TRY(avro_container_open(file, &r->container, diag));
    Str schema = r->container.schema;
    if (avro.avro_schema_from_json_length(str_to_c(file.arena, schema), schema.len, &r->schema))
        return avro_container_fail(&r->container, avro.avro_strerror(), diag);
    arena_defer(file.arena, close_reader, r);
    r->shape = avro_shape(file.arena, r->schema);
    if (!is_avro_record(r->schema) || !r->shape) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "%.*s: tarn does not support an Avro schema that is no record, is recursive, "
                    "is very large or repeats an empty value",
                    STR_ARG(in_file_path(file.file)));
    }
    r->class = avro.avro_generic_class_from_schema(r->schema);
    if (!r->class || avro.avro_generic_value_new(r->class, &r->record))
        return avro_container_fail(&r->container, avro.avro_strerror(), diag);
    r->block = avro.avro_reader_memory("", 0);
    return match_fields(r, file, diag);
}

static JsonValue property(JsonValue object, const char *name) {
    JsonMembers members = json_members(object.text);
    for (JsonValue key, value; json_next(&members, &key, &value);) {
        if (str_is(json_bare(key), name)) return value;
    }
    return (JsonValue){.text = STR("")};
}

static bool read_defaults(Arena *arena, AvroExtraction *e, Str schema, Diag *diag) {
    JsonScanner s = json_scanner(schema, true);
    JsonValue record;
    if (!json_take_value(&s, 0, &record)) return json_fail(&s, diag);
    JsonMembers fields = json_members(property(record, "fields").text);
    for (JsonValue key, field; json_next(&fields, &key, &field);) {
        JsonValue fallback = property(field, "default");
        for (size_t i = 0; fallback.text.len && i < e->columns.count; i++) {
            if (!str_equal(json_bare(property(field, "name")), e->columns.items[i].name)) continue;
            JsonConverter converter = json_converter(arena, arena);
            Value value;
            // A default that the column cannot hold matters only if a file lacks the field.
            if (json_convert(&converter, fallback, e->columns.items[i].type, &value, diag))
                e->defaults[i] = CLONE(arena, value);
        }
    }
    return true;
}

static bool load_avro(Diag *diag) {
    static const Symbol symbols[] = {AVRO_FUNCTIONS(SYMBOL){0}};
    return library_load(AVRO_LIBRARY, "libavro-dev", symbols, diag);
}

// The extraction may have come from another process.
static bool load_and_open(const Extraction *e, OpenFile file, void **reader, Diag *diag) {
    return load_avro(diag) && open_file(e, file, reader, diag);
}

static void wire_default(Wire *w, const Value **value) { WIRE_POINTER(w, *value, wire_value); }

static void wire_avro_extraction(Wire *w, void *object) {
    AvroExtraction *e = object;
    WIRE_STRUCT(AvroExtraction, WIRE_AS(w, e->extraction, wire_extraction_members),
                WIRE_AS(w, e->columns, wire_columns),
                WIRE_ARRAY(w, e->defaults, e->columns.count, wire_default));
}
static const Portable portable = {sizeof(AvroExtraction), wire_avro_extraction};

bool avro_extraction(Arena *arena, Columns columns, Str schema, const Extraction **out,
                     Diag *diag) {
    AvroExtraction *e = NEW(arena, AvroExtraction);
    *e = (AvroExtraction){{load_and_open, .fill = fill, .portable = &portable},
                          columns,
                          NEW_ARRAY(arena, const Value *, columns.count)};
    *out = &e->extraction;
    return load_avro(diag) && (!schema.len || read_defaults(arena, e, schema, diag));
}
