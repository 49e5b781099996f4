// What the files of members share among themselves.
#pragma once

#include <endian.h>

#include "convert/ascii_set.h"
#include "convert/calendar.h"
#include "convert/culture.h"
#include "convert/unicode.h"
#include "usql/classes.h"
#include "usql/kernels.h"

#define STATIC_PROPERTY(result, name, expansion) \
    EXPANDED(STATIC_PROPERTY, result, name, (), expansion)

// The first argument of a class, or null. Overloads put their options in any place.
static inline const Vector *call_find(const Call *call, ClassId id) {
    for (size_t i = 0; i < call->arg_count; i++) {
        if (class_of(call->args[i].type) == id) return &call->args[i];
    }
    return NULL;
}
// Of an argument that is a TYPE_ENUM; 0 if it is absent or null.
static inline int32_t option_at(const Vector *option, size_t row) {
    return option && !vector_is_null(option, row) ? ((const int32_t *)option->data)[row] : 0;
}
static inline const Culture *culture_at(const Vector *option, size_t row) {
    return &cultures[option_at(option, row)];
}

// Of an argument that is an int and may be absent.
static inline int32_t call_int_or(const Call *call, size_t index, size_t row, int32_t usual) {
    return call_has(call, index, TYPE_INT32) ? call_int(call, index, row) : usual;
}

// As memmem, whose setting up costs more than the search of a short text. After a few false starts
// it takes over, so that the time stays linear.
static inline const char *find_bytes(Str text, Str sought) {
    enum { MOST_FALSE_STARTS = 8 };
    for (int i = 0; i < MOST_FALSE_STARTS && sought.len; i++) {
        if (text.len < sought.len) return NULL;
        const char *start = memchr(text.ptr, sought.ptr[0], text.len - sought.len + 1);
        if (!start || sought.len == 1 || !memcmp(start, sought.ptr, sought.len)) return start;
        text = str_slice(text, (size_t)(start - text.ptr) + 1, text.len);
    }
    return memmem(text.ptr, text.len, sought.ptr, sought.len);
}

// value.c
Expansion expand_equals;

// offset.c. The default value has no bytes.
static inline Moment moment_from_bytes(Str bytes) {
    if (!bytes.len) return (Moment){.us = FIRST_TIMESTAMP_US};
    int minutes = (int32_t)load_32(bytes.ptr + sizeof(int64_t));
    return (Moment){(int64_t)be64toh(load_64(bytes.ptr)) + FIRST_TIMESTAMP_US + minutes * MINUTE_US,
                    minutes};
}
// A DateTime is a moment with no offset.
static inline Moment call_moment(const Call *call, size_t index, size_t row) {
    if (call_has(call, index, TYPE_PACKED)) return moment_from_bytes(call_text(call, index, row));
    return (Moment){.us = ARG(call, index, int64_t)[row]};
}
// The result is a DateTimeOffset, or a DateTime that takes the local time. False if out of range.
MUST_USE bool call_set_moment(Call *call, size_t row, Moment moment);

// time.c
bool refuse_time(Call *call, size_t row);
Expansion expand_now;

// parse.c. The arguments are the text, and any of a format, styles and a culture.
Expansion expand_parse, expand_try_parse;
// As `expand_parse`, but null gives null.
Expansion expand_lifted_parse;
bool refuse_text(Call *call, size_t row, bool overflows);

// bytes.c: an argument, or the part of it that a start and a count after it select.
MUST_USE bool call_bytes(Call *call, size_t index, size_t row, Str *out);

// What ToString gives.
Str regex_text(Str regex);                 // regex.c
void add_uri_text(Builder *out, Str uri);  // uri.c

// matches.c. A Match is its groups, one after another, so it is also a Group.
typedef struct {
    int32_t number, index;  // The index is -1 if the group took no part.
    Str name, text;
} Group;
void add_group(Builder *match, Group group);
Group first_group(Str match);

// web.c. Escapes the bytes that are not letters, digits or among `kept`.
void add_escaped(Builder *out, Str text, AsciiSet kept);
#define URI_RESERVED ":/?#[]@!$&'()*+,;="
// The byte that a %XX at `place` stands for, or -1.
int escaped_byte(Str text, size_t place);
// Leaves what is not valid UTF-8 escaped, and what would become one of `kept`.
void add_unescaped(Builder *out, Str text, const char *kept);

// encoding.c: each broken sequence becomes one U+FFFD.
void repair_utf8(Str from, Builder *out);
