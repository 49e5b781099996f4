// A count of values, and one of them to show. It is the least, so threads do not change it.
#pragma once

#include "base/str.h"

// A zeroed one is empty.
typedef struct {
    uint64_t count;
    bool is_telling;
    uint8_t size;
    char text[46];
} Examples;

static inline Str example_text(const Examples *examples) {
    return (Str){examples->text, examples->size};
}

// A telling value is shown before any other.
void examples_add(Examples *examples, Str text, bool is_telling);
void examples_merge(Examples *into, const Examples *other);
