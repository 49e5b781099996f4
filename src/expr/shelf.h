// How a kernel gives the texts that it builds. To read bytes just after storing them piece by piece
// stalls the processor, so the texts stay where they were built, end to end on the call's shelf,
// and go into the result together. Until then their rows' cells are not set.
#pragma once

#include "expr/function.h"

// Moves the shelf's texts into the result. `call_run` does so after the kernel.
void shelf_clear(Call *call);
// The rare half of `call_take_text`.
void shelf_restart(Call *call, size_t row, Builder *text);

// Makes what was built the row's result, and empties the builder for the next row. A row is given
// only once, and the builder's memory may change.
static inline void call_take_text(Call *call, size_t row, Builder *text) {
    enum { LEAST_ROOM_BYTES = 512 };
    Shelf *shelf = &call->shelf;
    size_t len = text->len;
    if (UNLIKELY(text->ptr != shelf->end || text->capacity < len + LEAST_ROOM_BYTES)) {
        shelf_restart(call, row, text);
        return;
    }
    shelf->texts[shelf->count++] = (Shelved){(uint16_t)row, (uint16_t)len};
    shelf->end = text->ptr += len;
    text->capacity -= len;
    text->len = 0;
}

// The same for a text that may or may not be the start of `buffer`.
static inline void call_take_or_copy(Call *call, size_t row, Str text, Builder *buffer) {
    if (text.ptr == buffer->ptr) {
        buffer->len = text.len;
        call_take_text(call, row, buffer);
    } else {
        call_set_text(call, row, text);
        buffer->len = 0;
    }
}
