// Jansson's values, joined to arenas and borrowed strings.
#pragma once

#include <jansson.h>

#include "base/str.h"

// Hands a new reference, which may be null, to the arena.
json_t *json_owned(Arena *arena, json_t *json);
// Null unless `text` is JSON. The arena owns the result.
json_t *json_parse(Arena *arena, Str text);
// Jansson's numbers hold neither a long decimal nor an infinity. This reads bare words and numbers
// as strings: all but null, or also leaving truth values and the integers of 64 bits.
typedef enum { QUOTE_ALL, QUOTE_UNUSUAL } Quoting;
json_t *json_parse_quoting(Arena *arena, Str text, Quoting quoting);
Str json_to_text(Arena *arena, const json_t *json);

json_t *json_of_str(Str text);        // A new reference.
Str json_as_str(const json_t *json);  // Empty unless it is a string.
Str json_get_str(const json_t *object, const char *key);
json_int_t json_get_integer(const json_t *object, const char *key);  // 0 unless it is one.

// For objects that serve as maps and sets, whose keys are any bytes.
json_t *json_find(const json_t *object, Str key);
void json_put(json_t *object, Str key, json_t *value);  // Takes the reference.
void json_remove(json_t *object, Str key);
// Like json_equal, but two absent values are equal too.
bool json_same(const json_t *a, const json_t *b);

// `item` is each item of an array in turn; there are none in anything else.
#define EACH_JSON(item, array)                                                                \
    for (json_t * item, *item##_array = (json_t *)(array); item##_array; item##_array = NULL) \
        for (size_t item##_index = 0; (item = json_array_get(item##_array, item##_index));    \
             item##_index++)

// `member` is each member of an object in turn, in the order of insertion.
#define EACH_MEMBER(member, object)                                   \
    for (void *member = json_object_iter((json_t *)(object)); member; \
         member = json_object_iter_next((json_t *)(object), member))
static inline Str member_key(void *member) {
    return (Str){json_object_iter_key(member), json_object_iter_key_len(member)};
}
static inline json_t *member_value(void *member) { return json_object_iter_value(member); }
