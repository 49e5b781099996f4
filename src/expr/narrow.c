#include "expr/narrow.h"

#define LOAD(type)                          \
    for (size_t row = 0; row < rows; row++) \
    room[row] = (__typeof__(*room))((const type *)v->data)[row]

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

static bool all_below_2_to_63(const Vector *v, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        TRY(((const int64_t *)v->data)[row] >= 0 || vector_is_null(v, row));
    return true;
}

#define LOAD_EITHER(bits)     \
    if (is_unsigned) {        \
        LOAD(uint##bits##_t); \
    } else {                  \
        LOAD(int##bits##_t);  \
    }                         \
    return room

const int64_t *narrow_load(const Vector *v, size_t rows, int64_t room[BATCH_ROWS]) {
    bool is_unsigned = type_is_unsigned(v->type);
    switch (type_width(v->type)) {
    case 1: LOAD_EITHER(8);
    case 2: LOAD_EITHER(16);
    case 4: LOAD_EITHER(32);
    case 8: return !is_unsigned || all_below_2_to_63(v, rows) ? v->data : NULL;
    default: return load_wide(v, rows, room) ? room : NULL;
    }
}

bool narrow_within(const Vector *v, size_t rows, const int64_t *values, Int128 least, Int128 most) {
    uint64_t first = (uint64_t)MAX(least, INT64_MIN), span = (uint64_t)MIN(most, INT64_MAX) - first;
    for (size_t row = 0; row < rows; row++) {
        if (UNLIKELY((uint64_t)values[row] - first > span)) TRY(vector_is_null(v, row));
    }
    return true;
}

const double *narrow_load_reals(const Vector *v, size_t rows, double room[BATCH_ROWS]) {
    if (v->type.kind == TYPE_DOUBLE) return v->data;
    if (v->type.kind == TYPE_FLOAT) {
        LOAD(float);
        return room;
    }
    // Where doubles hold both numbers exactly, their quotient is the nearest.
    const Int128 most = (Int128)1 << 53;
    int64_t integers[BATCH_ROWS];
    const int64_t *values =
        power_of_ten(v->type.scale) <= most ? narrow_load(v, rows, integers) : NULL;
    if (!values || !narrow_within(v, rows, values, -most, most)) return NULL;
    double unit = (double)power_of_ten(v->type.scale);
    for (size_t row = 0; row < rows; row++) room[row] = (double)values[row];
    for (size_t row = 0; unit > 1 && row < rows; row++) room[row] /= unit;
    return room;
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

void narrow_store_reals(Vector *v, size_t rows, const double *values) {
    void *data = v->data;
    if (v->type.kind == TYPE_FLOAT) {
        STORE(float);
    } else {
        STORE(double);
    }
}
