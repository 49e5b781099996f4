#include "text/read_buffer.h"

#include <stdlib.h>

static bool grow(ReadBuffer *buffer, size_t capacity) {
    TRY(budget_take(buffer->budget, capacity - buffer->capacity));
    void *data = realloc(buffer->data, capacity);
    if (!data) {
        budget_return(buffer->budget, capacity - buffer->capacity);
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool read_buffer_reserve(ReadBuffer *buffer, size_t size, Diag *diag) {
    if (size <= buffer->capacity) return true;
    if (grow(buffer, MAX(size, buffer->capacity / 2 * 3)) || grow(buffer, size)) return true;
    budget_exhausted("reading text", diag);
    return false;
}

void read_buffer_free(ReadBuffer *buffer) {
    if (!buffer->data) return;
    budget_return(buffer->budget, buffer->capacity);
    free(buffer->data);
    *buffer = (ReadBuffer){.budget = buffer->budget};
}
