#include "expr/shelf.h"

enum { SHELF_BYTES = 8192, LEAST_ROWS = 16 };

void shelf_clear(Call *call) {
    Shelf *shelf = &call->shelf;
    if (!shelf->count) return;
    const char *next = shelf->start;
    Cell *cells = RESULT(call, Cell);
    uint16_t longest = 0;
    for (size_t i = 0; i < shelf->count; i++) longest = MAX(longest, shelf->texts[i].len);
    if (longest > CELL_INLINE_BYTES) {
        // They are kept as one string, with the padding that cell_make_padded reads.
        size_t row = shelf->texts[0].row;
        call->keep_text(call, row, (Str){next, (size_t)(shelf->end - next) + CELL_INLINE_BYTES});
        next = cells[row].ptr;
    }
    for (const Shelved *text = shelf->texts, *end = text + shelf->count; text < end; text++) {
        cell_make_padded((Str){next, text->len}, &cells[text->row]);
        next += text->len;
    }
    shelf->count = 0;
}

void shelf_restart(Call *call, size_t row, Builder *text) {
    Shelf *shelf = &call->shelf;
    call_set_text(call, row, builder_str(text));
    bool is_large = text->len > SHELF_BYTES / 4;
    text->len = 0;
    if (is_large || call->rows < LEAST_ROWS || (shelf->user && shelf->user != text)) return;
    if (!shelf->user) {
        *shelf = (Shelf){.user = text,
                         .start = arena_alloc(call->arena, SHELF_BYTES + CELL_INLINE_BYTES),
                         .texts = NEW_ARRAY(call->arena, Shelved, call->rows)};
    }
    // A builder that has outgrown the shelf keeps its memory, or it would take more each time.
    if (text->capacity > SHELF_BYTES) return;
    shelf_clear(call);
    text->ptr = shelf->end = shelf->start;
    text->capacity = SHELF_BYTES;
}
