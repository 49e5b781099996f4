// JSONPath as Newtonsoft spells it, over text that the scanner has checked.
#pragma once

#include "base/diag.h"
#include "convert/json.h"

typedef enum { SELECT_NAMES, SELECT_PROPERTIES, SELECT_SLICES, SELECT_FILTER } SelectorKind;

// An index is a slice of one. A negative bound counts from the end.
typedef struct {
    int64_t from, to, stride;
} JsonSlice;

typedef struct JsonTest JsonTest;

// Picks some of a container's members.
typedef struct {
    SelectorKind kind;
    bool recursive;  // `..`: picks among all descendants too.
    bool from_end;   // Needs the array's length.
    Strs names;
    LIST(JsonSlice) slices;
    LIST(JsonTest) tests;
} JsonSelector;

typedef struct {
    LIST(JsonSelector) steps;
    Str text;
} JsonQuery;

// A side of a comparison: a literal if it has text, and otherwise a path from `@`.
typedef struct {
    JsonValue literal;
    JsonQuery path;
} JsonOperand;

enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 };

struct JsonTest {
    bool after_or;  // Otherwise it is the first, or follows &&.
    int orders;     // Those that pass; 0 tests that `left` exists.
    JsonOperand left, right;
};

// The empty path has no steps. The result borrows `text`.
MUST_USE bool json_query_parse(Arena *arena, Str text, JsonQuery *out, Diag *diag);

// A value, and the way to it.
typedef struct JsonPlace JsonPlace;
struct JsonPlace {
    JsonValue value, key;  // An element's key has no text.
    size_t index;
    const JsonPlace *parent;
};

// Embed it first. `visit` gives false to stop the search.
typedef struct JsonVisitor JsonVisitor;
struct JsonVisitor {
    bool (*visit)(JsonVisitor *visitor, const JsonPlace *place);
    Builder *scratch;
};

// Visits, in the text's order, what the steps from `first` on select. False if it was stopped.
bool json_query_run(const JsonQuery *query, size_t first, const JsonPlace *from, JsonVisitor *v);
// `length` is that of the array, if the step counts from its end.
bool json_selects(const JsonSelector *step, const JsonPlace *member, size_t length,
                  Builder *scratch);

// Appends the path as in a.b[1]['c d'].
void json_add_path(Builder *out, const JsonPlace *place, Builder *scratch);
// Whether a path spells this name in brackets.
bool json_name_is_odd(Str name);
