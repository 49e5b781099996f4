// T-SQL's built-in functions. Each is a row in the table of its subject.
#pragma once

#include "tsql/typing.h"

typedef struct Builtin Builtin;

// A call whose arguments are typed and converted.
typedef struct {
    const Builtin *builtin;
    Exprs args;
    bool distinct;
    Pos pos;
    const Node *node;
} Invocation;

struct Builtin {
    Function function;
    // One letter for each parameter. Those after "|" are optional, and "+" repeats the last.
    //   v  any value      *  any value, or a star, which gives no argument
    //   s  string         b  string or binary
    //   i  int            l  bigint
    //   f  float          n  int, bigint, decimal or float
    //   c  condition      p  the name of a date part, which becomes an int
    //   d  date or time   t  the same, but a string becomes a datetime, not a datetime2
    //   o  the same, but a string becomes a datetimeoffset
    const char *parameters;
    // The result's type is one of these two, unless `build` makes the whole expression.
    Type type;
    Type (*type_of)(Exprs args);
    bool (*build)(Typer *t, Invocation call, const Expr **out);
    bool compares;  // Its strings, so that their collations must not conflict.
};

// For the rows.
#define SAFE(title, body, which) \
    { title, .kernel = body, .variant = which, .safe = true }
#define GIVES(name) .type = {.kind = TYPE_##name}
#define GIVES_TEXT(bits, most) \
    .type = {TYPE_STRING, .nullable = true, .flavor = (bits), .length = (most)}

// Each ends with an empty row.
extern const Builtin tsql_aggregates[], tsql_choices[], tsql_date_functions[], tsql_date_makers[],
    tsql_format_functions[], tsql_hash_functions[], tsql_json_functions[], tsql_math_functions[],
    tsql_name_functions[], tsql_random_functions[], tsql_search_functions[],
    tsql_string_functions[], tsql_text_builders[], tsql_windows[], tsql_zone_functions[];

MUST_USE bool tsql_builtin_call(Typer *t, const Node *node, const Expr **out);

// functions/date.c
MUST_USE bool tsql_date_part(Typer *t, const Node *node, const Expr **out);

// functions/zone.c
MUST_USE bool tsql_at_time_zone(Typer *t, const Node *node, const Expr **out);

// functions/text_builder.c: "+" of strings or binaries
MUST_USE bool tsql_concatenate(Typer *t, Exprs args, Pos pos, const Expr **out);
// A string that is `max` if the first argument is, and otherwise as long as one can be.
Type tsql_grown_type(Exprs args);
// Fails if a result has grown beyond what any type holds.
MUST_USE bool tsql_check_size(Call *call, UInt128 bytes);
