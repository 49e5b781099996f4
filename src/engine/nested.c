// Packs the lists, maps and structs that DuckDB reads from Parquet files, as base/pack.h says.
#include "base/pack.h"
#include "base/storage.h"
#include "engine/internal.h"

// One of DuckDB's vectors, with those inside it.
typedef struct Level Level;
struct Level {
    Vector vector;
    LIST(Level *) parts;  // A list's elements, a map's keys and values, or a struct's fields.
    ShapeKind kind;
    Packer packer;
};

static Level *level_open(Arena *arena, duckdb_vector vector, Type type) {
    Level *level = CLONE(arena, (Level){vector_of(vector, type), .kind = shape_kind(type)});
    if (!level->kind) return level;
    level->packer = packer_new(arena, type);
    if (level->kind != SHAPE_STRUCT) vector = duckdb_list_vector_get_child(vector);
    Columns parts = stored_parts(type);
    for (size_t i = 0; i < parts.count; i++) {
        duckdb_vector part =
            level->kind == SHAPE_SQL_ARRAY ? vector : duckdb_struct_vector_get_child(vector, i);
        APPEND(arena, &level->parts, level_open(arena, part, parts.items[i].type));
    }
    return level;
}

static bool level_item(Level *level, size_t row, Str *out, Diag *diag);

// Adds one element of a list, one entry of a map, or all fields of a struct.
static bool pack_parts(Level *level, size_t row, Diag *diag) {
    Str key, item;
    if (level->kind == SHAPE_SQL_MAP) {
        TRY(level_item(level->parts.items[0], row, &key, diag) &&
            level_item(level->parts.items[1], row, &item, diag));
        packer_add_pair(&level->packer, key, item);
        return true;
    }
    EACH (part, level->parts) {
        TRY(level_item(*part, row, &item, diag));
        packer_add(&level->packer, item);
    }
    return true;
}

static bool level_item(Level *level, size_t row, Str *out, Diag *diag) {
    if (!level->kind || vector_is_null(&level->vector, row)) {
        *out = vector_item(&level->vector, row);
        return out->ptr || level->vector.type.nullable ||
               FAIL(diag, E_NULL_VALUE, NOWHERE,
                    "a stored array, map or struct holds a null, and %s is not nullable",
                    type_name(level->vector.type));
    }
    duckdb_list_entry entry = {row, 1};
    if (level->kind != SHAPE_STRUCT) entry = ((const duckdb_list_entry *)level->vector.data)[row];
    for (size_t i = entry.offset; i < entry.offset + entry.length; i++)
        TRY(pack_parts(level, i, diag));
    return packer_finish(&level->packer, out, diag);
}

// pack_nested_N(shape, value)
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
    Str name = str_format(engine->arena, "pack_nested_%d", engine->number);
    register_function(engine, name.ptr, TYPE(PACKED), false, run_packing);
}
