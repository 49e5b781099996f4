// Packs the lists and maps that DuckDB reads from Parquet files, as base/pack.h says.
#include "base/pack.h"
#include "engine/internal.h"

Str sql_stored_type(Arena *arena, Type type) {
    if (!type_is_complex(type))
        return type.kind == TYPE_TIMESTAMP ? STR("TIMESTAMPTZ") : sql_type(arena, type);
    Type element = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_ARRAY) {
        Str name = sql_stored_type(arena, element);
        return str_format(arena, "%.*s[]", STR_ARG(name));
    }
    Str key = sql_stored_type(arena, shape_part(element, 0)),
        value = sql_stored_type(arena, shape_part(element, 1));
    return str_format(arena, "MAP(%.*s, %.*s)", STR_ARG(key), STR_ARG(value));
}

// Brings each leaf to the layout of its type. A map becomes a list of structs.
static void sql_plain(Request *r, Str value, Type type, int depth) {
    if (type.kind == TYPE_TIMESTAMP) {
        SQL(r, "make_timestamp(epoch_us(%.*s))", STR_ARG(value));
    } else if (!shape_kind(type)) {
        Str name = sql_type(r->arena, type);
        SQL(r, "%.*s::%.*s", STR_ARG(value), STR_ARG(name));
    } else if (shape_kind(type) == SHAPE_PAIR) {
        SQL(r, "struct_pack(k := ");
        sql_plain(r, str_format(r->arena, "%.*s.key", STR_ARG(value)), shape_part(type, 0), depth);
        SQL(r, ", v := ");
        sql_plain(r, str_format(r->arena, "%.*s.value", STR_ARG(value)), shape_part(type, 1),
                  depth);
        SQL(r, ")");
    } else {
        SQL(r, "list_transform(%s(%.*s), lambda e%d: ",
            shape_kind(type) == SHAPE_SQL_MAP ? "map_entries" : "", STR_ARG(value), depth);
        sql_plain(r, str_format(r->arena, "e%d", depth), sequence_element(type), depth + 1);
        SQL(r, ")");
    }
}

void sql_stored_value(Request *r, Str column, Type type) {
    if (type_is_complex(type)) SQL(r, "pack_nested(%d, ", type.shape);
    sql_plain(r, column, type, 0);
    if (type_is_complex(type)) SQL(r, ")");
}

// One of DuckDB's vectors, with those inside it.
typedef struct Level Level;
struct Level {
    Vector vector;
    Level *parts[2];  // A list's elements, or a map's keys and values.
    Packer packer;
};

static Level *level_open(Arena *arena, duckdb_vector vector, Type type) {
    Level *level = CLONE(arena, (Level){.vector = vector_of(vector, type)});
    if (!type_is_complex(type)) return level;
    level->packer = packer_new(arena, type);
    duckdb_vector child = duckdb_list_vector_get_child(vector);
    Type element = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_ARRAY) level->parts[0] = level_open(arena, child, element);
    for (size_t i = 0; shape_kind(type) == SHAPE_SQL_MAP && i < 2; i++) {
        level->parts[i] =
            level_open(arena, duckdb_struct_vector_get_child(child, i), shape_part(element, i));
    }
    return level;
}

static bool level_item(Level *level, size_t row, Str *out, Diag *diag) {
    if (!level->parts[0] || vector_is_null(&level->vector, row)) {
        *out = vector_item(&level->vector, row);
        return out->ptr || level->vector.type.nullable ||
               FAIL(diag, E_NULL_VALUE, NOWHERE,
                    "a stored array or map holds a null, and %s is not nullable",
                    type_name(level->vector.type));
    }
    duckdb_list_entry entry = ((const duckdb_list_entry *)level->vector.data)[row];
    for (size_t i = entry.offset; i < entry.offset + entry.length; i++) {
        Str item, value;
        TRY(level_item(level->parts[0], i, &item, diag));
        if (level->parts[1]) {
            TRY(level_item(level->parts[1], i, &value, diag));
            packer_add_pair(&level->packer, item, value);
        } else {
            packer_add(&level->packer, item);
        }
    }
    return packer_finish(&level->packer, out, diag);
}

// pack_nested(shape, list)
static void run_packing(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    Request *r = ((Engine *)duckdb_scalar_function_get_extra_info(info))->running;
    size_t rows = duckdb_data_chunk_get_size(input);
    if (!rows) return;
    Arena *arena = arena_open(NULL);
    Type type = {.kind = TYPE_PACKED, .nullable = true, .shape = (int32_t)site_of(input)};
    Level *top = level_open(arena, duckdb_data_chunk_get_vector(input, 1), type);
    duckdb_vector_ensure_validity_writable(output);
    uint64_t *valid = duckdb_vector_get_validity(output);
    Diag diag;
    for (size_t row = 0; row < rows; row++) {
        Str packed;
        if (!level_item(top, row, &packed, &diag)) {
            duckdb_scalar_function_set_error(info, request_fail(r, &diag, NOWHERE));
            break;
        }
        duckdb_validity_set_row_validity(valid, row, packed.ptr);
        if (packed.ptr)
            duckdb_vector_assign_string_element_len(output, row, packed.ptr, packed.len);
    }
    arena_close(arena);
}

void register_packing_function(Engine *engine) {
    register_function(engine, "pack_nested", TYPE(PACKED), false, run_packing);
}
