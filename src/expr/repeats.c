#include "expr/repeats.h"

#include "expr/compute.h"

enum { MOST_DISTINCT = 256, SLOT_BITS = 10 };

typedef struct {
    Cell cells[MOST_DISTINCT];  // In the order of their first rows.
    uint64_t valid[MOST_DISTINCT / 64];
    size_t count;
    uint8_t places[BATCH_ROWS];  // Of each row's cell.
} Distinct;

// Cells are compared as they lie: long strings from one dictionary have one address. A number lies
// in the second half of one.
SPECIALIZED bool find_distinct(const Vector *vector, size_t rows, size_t width, Distinct *d) {
    static const Cell null_cell = {.len = UINT32_MAX};
    uint16_t slots[1 << SLOT_BITS] = {0};
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        Cell number = {0};
        const Cell *cell = width == sizeof(Cell) ? (const Cell *)vector->data + row : &number;
        if (width < sizeof(Cell))
            memcpy(&number.ptr, (const char *)vector->data + row * width, width);
        if (vector_is_null(vector, row)) cell = &null_cell;
        uint64_t mixed =
            load_64(cell) * 0x9E3779B97F4A7C15 + load_64(&cell->ptr) * 0xC2B2AE3D27D4EB4F;
        size_t slot = mixed >> (64 - SLOT_BITS);
        while (slots[slot] && load_128(&d->cells[slots[slot] - 1]) != load_128(cell))
            slot = (slot + 1) % COUNT_OF(slots);
        if (UNLIKELY(!slots[slot])) {
            TRY(count < MOST_DISTINCT);
            if (cell == &null_cell) vector_set_null(&(Vector){.valid = d->valid}, count);
            d->cells[count] = *cell;
            slots[slot] = (uint16_t)++count;
        }
        d->places[row] = (uint8_t)(slots[slot] - 1);
    }
    d->count = count;
    return true;
}

// No row's place is after the row, so copying from the end overwrites nothing that is still needed.
SPECIALIZED void spread_values(char *data, size_t rows, const uint8_t *places, size_t width) {
    for (size_t row = rows; row--;) memmove(data + row * width, data + places[row] * width, width);
}

static void spread(Vector *result, size_t rows, const Distinct *d) {
    switch (type_width(result->type)) {
    case 1: spread_values(result->data, rows, d->places, 1); break;
    case 2: spread_values(result->data, rows, d->places, 2); break;
    case 4: spread_values(result->data, rows, d->places, 4); break;
    case 8: spread_values(result->data, rows, d->places, 8); break;
    default: spread_values(result->data, rows, d->places, 16);
    }
    if (!vector_has_null(result, d->count)) return;
    uint64_t valid[COUNT_OF(d->valid)];
    Vector before = {.valid = memcpy(valid, result->valid, sizeof valid)};
    memset(result->valid, 0xFF, (rows + 63) / 64 * sizeof *valid);
    for (size_t row = 0; row < rows; row++) {
        if (vector_is_null(&before, d->places[row])) vector_set_null(result, row);
    }
}

// The search pays only where strings are read or made.
static bool has_few_values(const Call *call, const Vector *v, Distinct *d) {
    if (type_has_cells(v->type)) return find_distinct(v, call->rows, sizeof(Cell), d);
    TRY(type_has_cells(call->result.type));
    switch (type_width(v->type)) {
    case 1: return find_distinct(v, call->rows, 1, d);
    case 2: return find_distinct(v, call->rows, 2, d);
    case 4: return find_distinct(v, call->rows, 4, d);
    default: return false;
    }
}

bool call_run_without_repeats(Call *call, Vector *varying) {
    size_t rows = call->rows;
    Distinct distinct;
    memset(distinct.valid, 0xFF, sizeof distinct.valid);
    if (call->function->varies || rows < MOST_DISTINCT || !has_few_values(call, varying, &distinct))
        return call_run(call);
    int32_t numbers[MOST_DISTINCT];
    varying->data = type_has_cells(varying->type) ? (void *)distinct.cells : numbers;
    for (size_t i = 0, width = type_width(varying->type);
         varying->data == numbers && i < distinct.count; i++)
        memcpy((char *)numbers + i * width, &distinct.cells[i].ptr, width);
    if (varying->valid) varying->valid = distinct.valid;
    call->rows = distinct.count;
    TRY(call_run(call));
    spread(&call->result, call->rows = rows, &distinct);
    return true;
}
