#include "bind/system/rows.h"

Value cell_number(int64_t n) { return (Value){.null = n == NO_NUMBER, .integer = n}; }
Value cell_text(Str text) { return (Value){.null = !text.ptr, .text = text}; }
Value cell_word(const char *text) { return cell_text(text ? str_from(text) : (Str){0}); }

void listing_add(Listing *l, const Value *cells, size_t count) {
    assert(count == l->rel.fields.count);
    Arena *arena = l->binder->arena;
    Exprs row = {0};
    for (size_t i = 0; i < count; i++) {
        Value cell = cells[i];
        cell.type = l->rel.fields.items[i].type;
        APPEND(arena, &row, expr_constant(arena, cell, NOWHERE));
    }
    APPEND(arena, &l->rel.rows, row);
}
