#include "base/vector.h"

Value vector_get(const Vector *v, size_t row) {
    if (vector_is_null(v, row)) return value_null(v->type);
    if (type_has_cells(v->type)) return value_text(v->type, vector_text(v, row));
    if (v->type.kind == TYPE_FLOAT) return value_real(v->type, ((float *)v->data)[row]);
    if (v->type.kind == TYPE_DOUBLE) return value_real(v->type, ((double *)v->data)[row]);
    return value_integer(v->type, vector_integer(v, row));
}

void vector_set(Vector *v, size_t row, const Value *value) {
    if (value->null) {
        vector_set_null(v, row);
    } else if (type_has_cells(v->type)) {
        ((Cell *)v->data)[row] = cell_make(value->text);
    } else if (v->type.kind == TYPE_FLOAT) {
        ((float *)v->data)[row] = (float)value->real;
    } else if (v->type.kind == TYPE_DOUBLE) {
        ((double *)v->data)[row] = value->real;
    } else {
        vector_set_integer(v, row, value->integer);
    }
}

Vector vector_new(Arena *arena, Type type, size_t rows) {
    size_t mask_bytes = (rows + 63) / 64 * sizeof(uint64_t);
    return (Vector){.type = type,
                    .data = arena_alloc(arena, rows * type_width(type)),
                    .valid = memset(arena_alloc(arena, mask_bytes), 0xFF, mask_bytes)};
}

bool vector_has_null(const Vector *v, size_t rows) {
    if (!v->valid) return false;
    uint64_t all = rows % 64 ? v->valid[rows / 64] | UINT64_MAX << rows % 64 : UINT64_MAX;
    for (size_t word = 0; word < rows / 64; word++) all &= v->valid[word];
    return all != UINT64_MAX;
}
