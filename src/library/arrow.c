#include "library/arrow.h"

#include <stdatomic.h>

#include "convert/tsql_time.h"
#include "convert/unicode.h"

// A consumer may move a column out and release it apart, so the last release frees the memory.
typedef struct {
    Arena *arena;
    atomic_size_t holders;
} Owner;

static Owner *owner_open(size_t columns) {
    Arena *arena = arena_open(NULL);
    return CLONE(arena, (Owner){arena, columns + 1});
}

static void owner_leave(Owner *owner) {
    if (atomic_fetch_sub(&owner->holders, 1) == 1) arena_close(owner->arena);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release) release_schema(schema->children[i]);
    }
    schema->release = NULL;
    owner_leave(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++) {
        if (array->children[i]->release) release_array(array->children[i]);
    }
    array->release = NULL;
    owner_leave(array->private_data);
}

static const char *format_of(Arena *arena, Type type) {
    static const char *const formats[TYPE_KINDS] = {
        [TYPE_NULL] = "n",  [TYPE_BOOL] = "b",   [TYPE_INT8] = "c",   [TYPE_UINT8] = "C",
        [TYPE_INT16] = "s", [TYPE_UINT16] = "S", [TYPE_INT32] = "i",  [TYPE_UINT32] = "I",
        [TYPE_INT64] = "l", [TYPE_UINT64] = "L", [TYPE_FLOAT] = "f",  [TYPE_DOUBLE] = "g",
        [TYPE_CHAR] = "S",  [TYPE_DATE] = "tdD", [TYPE_STRING] = "u", [TYPE_TIMESTAMP] = "tsu:",
        [TYPE_GUID] = "u",  [TYPE_BINARY] = "z"};
    if (tsql_is_time(type)) return "ttu";
    if (tsql_is_offset(type)) return "tsu:UTC";
    if (type.kind == TYPE_DECIMAL)
        return str_to_c(arena, str_format(arena, "d:%d,%d", type.precision, type.scale));
    assert(formats[type.kind]);  // T-SQL reads nested values as text.
    return formats[type.kind];
}

void arrow_schema(Columns columns, struct ArrowSchema *out) {
    Owner *owner = owner_open(columns.count);
    Arena *arena = owner->arena;
    const struct ArrowSchema blank = {.name = "", .release = release_schema, .private_data = owner};
    *out = blank;
    out->format = "+s";
    out->children = NEW_ARRAY(arena, struct ArrowSchema *, columns.count);
    EACH (column, columns) {
        struct ArrowSchema *child = out->children[out->n_children++] =
            NEW(arena, struct ArrowSchema);
        *child = blank;
        child->format = format_of(arena, column->type);
        child->name = str_to_c(arena, column->name);
        child->flags = column->type.nullable ? ARROW_FLAG_NULLABLE : 0;
    }
}

static const void *fixed_values(Arena *arena, const Vector *v, size_t rows) {
    if (v->type.kind == TYPE_BOOL) {
        uint8_t *bits = arena_alloc(arena, rows / 8 + 1);
        for (size_t i = 0; i < rows; i++) bits[i / 8] |= (((uint8_t *)v->data)[i] & 1) << i % 8;
        return bits;
    }
    if (v->type.kind == TYPE_DECIMAL) {
        Int128 *wide = NEW_ARRAY(arena, Int128, rows);
        for (size_t i = 0; i < rows; i++) wide[i] = vector_integer(v, i);
        return wide;
    }
    if (!tsql_is_offset(v->type)) return arena_copy(arena, v->data, rows * type_width(v->type));
    int64_t *instants = NEW_ARRAY(arena, int64_t, rows);
    for (size_t i = 0; i < rows; i++) {
        if (!vector_is_null(v, i)) instants[i] = moment_utc(tsql_stored_moment(vector_text(v, i)));
    }
    return instants;
}

static bool fill_texts(Arena *arena, const Vector *v, size_t rows, const void **buffers,
                       Diag *diag) {
    int32_t *ends = NEW_ARRAY(arena, int32_t, rows + 1);
    size_t size = 0;
    for (size_t i = 0; i < rows; i++) {
        size += vector_is_null(v, i) ? 0 : vector_text(v, i).len;
        ends[i + 1] = (int32_t)size;
    }
    if (size > INT32_MAX)
        return FAIL(diag, E_LIMIT, NOWHERE, "%zu rows of one column are over Arrow's limit of 2 GB",
                    rows);
    char *bytes = arena_alloc(arena, size + 1);
    for (size_t i = 0; i < rows; i++) {
        if (ends[i + 1] > ends[i])
            memcpy(bytes + ends[i], vector_text(v, i).ptr, (size_t)(ends[i + 1] - ends[i]));
    }
    for (size_t i = 0; v->type.kind == TYPE_GUID && i < size; i++)
        bytes[i] = ascii_map_case(bytes[i], CASE_UPPER);
    buffers[1] = ends;
    buffers[2] = bytes;
    return true;
}

static bool fill_column(Arena *arena, const Vector *v, size_t rows, struct ArrowArray *out,
                        Diag *diag) {
    for (size_t i = 0; v->valid && i < rows; i++) out->null_count += vector_is_null(v, i);
    if (v->type.kind == TYPE_NULL) {
        out->null_count = out->length;
        return true;
    }
    if (out->null_count) out->buffers[0] = arena_copy(arena, v->valid, (rows + 7) / 8);
    bool is_text = type_has_cells(v->type) && !tsql_is_offset(v->type);
    out->n_buffers = is_text ? 3 : 2;
    if (is_text) return fill_texts(arena, v, rows, out->buffers, diag);
    out->buffers[1] = fixed_values(arena, v, rows);
    return true;
}

static struct ArrowArray blank_array(Owner *owner, size_t rows) {
    return (struct ArrowArray){.length = (int64_t)rows,
                               .buffers = NEW_ARRAY(owner->arena, const void *, 3),
                               .release = release_array,
                               .private_data = owner};
}

bool arrow_array(const Batch *batch, struct ArrowArray *out, Diag *diag) {
    Owner *owner = owner_open(batch->column_count);
    *out = blank_array(owner, batch->rows);
    out->n_buffers = 1;
    out->n_children = (int64_t)batch->column_count;
    out->children = NEW_ARRAY(owner->arena, struct ArrowArray *, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++) {
        out->children[i] = NEW(owner->arena, struct ArrowArray);
        *out->children[i] = blank_array(owner, batch->rows);
        if (fill_column(owner->arena, &batch->columns[i], batch->rows, out->children[i], diag))
            continue;
        arena_close(owner->arena);
        return false;
    }
    return true;
}
