#include "expr/narrow.h"

#define LOAD(type) \
    for (size_t row = 0; row < rows; row++) room[row] = ((const type *)v->data)[row]

static bool load_wide(const Vector *v, size_t rows, int64_t *restrict room) {
    const int64_t *halves = v->data;
    int64_t lost = 0;
    for (size_t row = 0; row < rows; row++) {
        room[row] = halves[2 * row];
        lost |= halves[2 * row + 1] ^ halves[2 * row] >> 63;
    }
    for (size_t row = 0; lost && row < rows; row++) {
        TRY(vector_is_null(v, row) || halves[2 * row + 1] == halves[2 * row] >> 63);
    }
    return true;
}

const int64_t *narrow_load(const Vector *v, size_t rows, int64_t room[BATCH_ROWS]) {
    size_t width = type_width(v->type);
    if (type_is_unsigned(v->type) != (width == 1)) return NULL;
    switch (width) {
    case 1: LOAD(uint8_t); return room;
    case 2: LOAD(int16_t); return room;
    case 4: LOAD(int32_t); return room;
    case 8: return v->data;
    default: return load_wide(v, rows, room) ? room : NULL;
    }
}

#define STORE(type) \
    for (size_t row = 0; row < rows; row++) ((type *)data)[row] = (type)values[row]

void narrow_store(Vector *v, size_t rows, const int64_t *values) {
    void *data = v->data;
    switch (type_width(v->type)) {
    case 1: STORE(uint8_t); break;
    case 2: STORE(uint16_t); break;
    case 4: STORE(uint32_t); break;
    case 8: STORE(int64_t); break;
    default: STORE(Wide);
    }
}
