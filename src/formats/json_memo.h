// Objects that follow one another mostly have the same keys in the same order. So all that lay
// between two values in the last one is remembered, and passed in one comparison.
#pragma once

#include "convert/json.h"

enum { REMEMBERED_KEYS = 256 };

// Zeroed, it knows nothing. It borrows from the texts that it has seen.
typedef struct {
    struct {
        Str gap;  // Up to the colon, and so of at least two bytes.
        int meaning;
    } keys[REMEMBERED_KEYS];
} JsonMemo;

typedef int KeyReader(void *context, JsonValue key);

SPECIALIZED bool json_repeats(const JsonScanner *s, Str gap) {
    const char *a = s->at, *b = gap.ptr;
    size_t size = gap.len;
    TRY(size - 1 < (size_t)(s->end - a));
    if (size < 4 || size > 16) return b && !memcmp(a, b, size);
    if (size < 8) return load_32(a) == load_32(b) && load_32(a + size - 4) == load_32(b + size - 4);
    return load_64(a) == load_64(b) && load_64(a + size - 8) == load_64(b + size - 8);
}

// Checks the object at the scanner, and puts each value in `values`, at the place that `read_key`
// gives for its key, unless that is negative.
SPECIALIZED bool json_pick_values(JsonScanner *s, JsonMemo *memo, KeyReader *read_key,
                                  void *context, JsonValue *values) {
    s->at++;
    for (size_t count = 0;; count++) {
        __auto_type known = &memo->keys[MIN(count, REMEMBERED_KEYS - 1)];
        JsonValue key = {0}, unused;
        if (LIKELY(json_repeats(s, known->gap))) {
            s->at += known->gap.len;
        } else {
            const char *start = s->at;
            JsonArrival arrival = json_to_member(s, &(JsonLevel){'}', count}, &key);
            if (arrival != JSON_AT_VALUE) return arrival == JSON_AT_END;
            known->gap = (Str){start, (size_t)(s->at - start)};
            known->meaning = read_key(context, key);
        }
        TRY(json_take_value(s, 1, known->meaning < 0 ? &unused : &values[known->meaning]));
    }
}
