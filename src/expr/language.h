// What `bind` needs from a language: its parser and its typing rules. `bind` owns scopes and the
// shape of queries; the language owns what each operator, function and conversion means.
#pragma once

#include "expr/generator.h"
#include "syntax/statement.h"

// `USING name;` or `USING alias = name;`
typedef struct {
    Str alias, name;
} Using;

// SET DATEFIRST and SET DATEFORMAT
typedef struct {
    int first_weekday;  // 1 is Monday.
    char order[4];      // As "mdy".
} DateSettings;

// The surroundings of an expression, which `bind` provides.
typedef struct Typer Typer;
struct Typer {
    Arena *arena;
    Diag *diag;
    Evaluator *evaluator;
    int64_t now_us;  // The job's clock.
    DateSettings dates;
    LIST(Using) usings;
    // Whether the dotted name is a column in sight: `column`, `alias.column`, `@rowset.column`...
    bool (*is_column)(Typer *t, Names name);
    // Whether the word is a part of the name or alias of something in FROM.
    bool (*is_source)(Typer *t, Str word);
    // Fails, with a hint, if the name is no column or is ambiguous.
    bool (*column)(Typer *t, Names name, const Expr **out);
    // A scalar variable's value, as a constant.
    bool (*variable)(Typer *t, Name name, const Expr **out);
    // A subquery of any kind, or a call with OVER or WITHIN GROUP, or of GROUPING.
    bool (*relational)(Typer *t, const Node *node, const Expr **out);
    // A call that is not the language's own: of a user's function, or about the catalog, the
    // connection or a row's file. `*out` is null if there is no such function.
    bool (*call)(Typer *t, const Node *node, const Expr **out);
    // Is told the type that a bare null's place asks for, the most exact first. It may be null.
    void (*expects)(Typer *t, const Expr *null, Type type);
};

typedef struct {
    bool (*parse)(Arena *arena, const Script *script, Statements *out, Diag *diag);

    // Types a value. Aggregates are ordinary calls here; `bind` lifts them out.
    bool (*value)(Typer *t, const Node *node, const Expr **out);
    // Types the condition of WHERE, ON, HAVING or IF, as a TYPE_BOOL.
    bool (*condition)(Typer *t, const Node *node, const Expr **out);
    // Converts as an assignment does. The result has exactly the type `to`.
    bool (*assign)(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out);
    // Converts a value for a table's column. What the column cannot hold is an error that names it.
    bool (*store)(Typer *t, const Expr *e, const Column *to, Pos pos, const Expr **out);
    // `a op b`, with the conversions and the collation that it needs.
    bool (*compare)(Typer *t, Operator op, const Expr *a, const Expr *b, Pos pos, const Expr **out);
    // The type of a column that gets both `a` and `b`, in a set operation or VALUES.
    bool (*unite)(Typer *t, Type a, Type b, Pos pos, Type *out);
    // The type that the parser left as it was written. May be null.
    bool (*resolve_type)(Typer *t, const WrittenType *written, Type *out);
    // As `value`, where the type that it will be assigned to says what a lambda takes. May be null.
    bool (*value_as)(Typer *t, const Node *node, Type to, const Expr **out);
    // What to sort by in place of `e`, or with `ordering` false what to group and match by.
    // It is `e` itself unless a collation applies.
    const Expr *(*key)(Typer *t, const Expr *e, bool ordering);
    // Types a call of a built-in table function. May be null.
    bool (*generator)(Typer *t, const Query *call, Generator *g);
    // The type as a user would write it.
    Str (*type_name)(Arena *arena, Type type);

    const char *view_schemas;  // Those of the catalog views, with blanks between them.
    bool names_ignore_case;
    bool conditions_commute;  // The operands of AND may be tested in any order.
    bool nulls_sort_lowest;   // Otherwise they sort last in both directions.
    bool needs_column_names;  // Every column of a query has a name of its own.
    bool orders_by_position;  // ORDER BY 2
} Language;
