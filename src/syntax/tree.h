// The syntax tree of both languages' expressions and queries. Names and types are left to `bind`.
// Invariants:
//   1. Every node keeps its position.
//   2. No tree is deeper than MOST_DEPTH, so later passes may recurse. Chains of AND, OR, && and
//      ||, of set operations and of joins are lists, and do not count.
#pragma once

#include "base/diag.h"
#include "base/type.h"

enum { MOST_DEPTH = 1000 };

typedef struct {
    Str text;  // Without brackets or quotes; a variable's has its '@'. Empty if omitted.
    Pos pos;
} Name;
typedef LIST(Name) Names;  // Also a dotted name; `db..t` has an empty middle part.

// A type of C#'s that the parser cannot make a Type of, such as SQL.MAP<string, int?>, string[] or
// DateTimeOffset. Whatever has `type` and `written` has at most one of them; `var` has neither.
typedef struct WrittenType WrittenType;
typedef LIST(WrittenType) WrittenTypes;
struct WrittenType {
    Name name;  // With its dots. An array is "[]", with its element as the one argument.
    WrittenTypes arguments;
    bool nullable;  // T? or Nullable<T>
    Type type;      // Of an argument that is a plain type; otherwise TYPE_NULL.
};

typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_AND,
    OP_OR,
    OP_COALESCE,
    OP_NEGATE,
    OP_PLUS,
    OP_NOT,
    OP_BIT_NOT,
} Operator;

typedef enum {
    NODE_LITERAL,   // value; a bare null has TYPE_NULL
    NODE_NAME,      // name: a column, or the start of `alias.column`, `Math.Abs` or a function
    NODE_VARIABLE,  // name, which may start with "@@"; a package's is "alias.@name"
    NODE_MEMBER,    // operands[0].name[<type_arguments>]; with `conditional`, ?.
    NODE_CALL,      // operands[0](operands[1], ...); `COUNT(*)` has one NODE_STAR
    NODE_INDEX,     // operands[0][operands[1]]
    NODE_NEW,    // new name[<type_arguments>](operands...) [initializer]; the name keeps its dots
    NODE_ARRAY,  // new T[] {operands...}, T in `type` or `written`; new[] has neither
    NODE_OPERATOR,      // op; one or two operands, or for OP_AND and OP_OR two or more
    NODE_CAST,          // operands[0] to type or written; T-SQL's CONVERT may add a style; with
                        // `conditional`, TRY_
    NODE_CHECKED,       // checked(operands[0]); with `negated`, unchecked
    NODE_CASE,          // [subject,] when, then, ... [, else]; also c ? a : b
    NODE_IN,            // operands[0] [NOT] IN (operands[1], ...)
    NODE_BETWEEN,       // operands[0] [NOT] BETWEEN operands[1] AND operands[2]
    NODE_LIKE,          // operands[0] [NOT] LIKE operands[1] [ESCAPE operands[2]]
    NODE_IS_NULL,       // operands[0] IS [NOT] NULL
    NODE_EXISTS,        // EXISTS (query)
    NODE_QUANTIFIED,    // operands[0] op ANY (query), or with `all` ALL; IN is = ANY, NOT IN <> ALL
    NODE_STAR,          // * or, with operands[0], qualifier.*
    NODE_SUBQUERY,      // (query), as a value
    NODE_COLLATE,       // operands[0] COLLATE name
    NODE_AT_TIME_ZONE,  // operands[0] AT TIME ZONE operands[1]
    NODE_DEFAULT,       // The word DEFAULT, in place of a value or an argument.

    // C#'s. LINQ's query form arrives as calls of Where, Select, SelectMany, OrderBy and so on.
    NODE_INITIALIZER,  // {operands...}; a map's pair is one too, and `name = value` has a label
    NODE_ANONYMOUS,    // new {operands...}; each has a label, written or inferred
    NODE_DEFAULT_OF,   // default(written); that of a plain type is a literal
    NODE_LAMBDA,       // A NODE_LOCAL for each parameter, then an expression or a NODE_BLOCK.
    NODE_OUT,          // The argument `out name`.
    NODE_ASSIGN,       // name = operands[0]; `x += v` and `x++` are `x = x + ...`
    // The statements of a lambda. An expression may be one too.
    NODE_BLOCK,   // {operands...}
    NODE_LOCAL,   // type or written, name [= operands[0]]; `int a, b;` is two of them
    NODE_IF,      // if (operands[0]) operands[1] [else operands[2]]
    NODE_RETURN,  // return operands[0]
    NODE_LOOP,    // for (; operands[0]; operands[2]) operands[1]
    NODE_SWITCH,  // A test and its steps for each section, then the steps of `default`.
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_TRY,    // try operands[0] catch operands[1]
    NODE_THROW,  // throw new name(operands...)
} NodeKind;

#define JOB_INFO "@@JobInfo"  // The name of U-SQL's one system variable.

typedef struct Node Node;
typedef LIST(Node *) Nodes;
typedef struct Query Query;

typedef struct {
    Node *key;
    bool descending;
} OrderItem;
typedef LIST(OrderItem) OrderItems;

// Rows from the current one: below 0 for PRECEDING, and these two for UNBOUNDED.
#define FRAME_START INT64_MIN
#define FRAME_END INT64_MAX

// OVER (PARTITION BY ... ORDER BY ... [ROWS | RANGE] ...)
typedef struct {
    Nodes partition_by;
    OrderItems order_by;
    enum { FRAME_UNSAID, FRAME_ROWS, FRAME_RANGE } frame;
    int64_t from, to;
} Over;

struct Node {
    NodeKind kind;
    Pos pos;
    Nodes operands;
    Name name;
    Name label;  // Of an argument given as `label: value`.
    Operator op;
    Value value;
    Type type;
    const WrittenType *written;
    WrittenTypes type_arguments;  // Of NODE_NEW, and of a name or member such as MAP_AGG<K, V>.
    const Node *initializer;      // A NODE_INITIALIZER, or null.
    Query *query;
    const Over *over;         // Of a call.
    OrderItems within_group;  // Of a call.
    bool bracketed;           // In U-SQL, where that ends the reach of a ?.
    bool negated, distinct, conditional, has_subject, has_else, all, ignores_nulls;
    int depth;
};

typedef struct {
    Name name;
    Type type;  // In T-SQL, nullable unless it says NOT NULL or IDENTITY.
    Node *default_value;
    Str default_text;  // As written.
    Name default_name;
    bool fills_old_rows;  // WITH VALUES
    Identity identity;
    Node *field;   // Where a file has the column: its number from 1, or a JSON path.
    bool as_json;  // AS JSON
    // U-SQL's, each in place of `type`. A file set's virtual column is an ordinary one here.
    const WrittenType *written;
    Name file_property;  // name = FILE.URI(): "URI", "LENGTH", "MODIFIED" or "CREATED".
    Names table_type;    // EXTRACT's `type.*`, which has no name. One part may be a variable.
} ColumnDef;
typedef LIST(ColumnDef) ColumnDefs;

// NAME, NAME = value, or NAME [=] (nested, ...). A word or a dotted name as the value is a
// NODE_NAME or NODE_MEMBER.
typedef struct Option Option;
typedef LIST(Option) OptionList;
struct Option {
    Name name;
    Node *value;
    OptionList nested;
};

typedef struct {
    OrderItems keys;
    Node *offset, *fetch;  // TOP is a fetch.
    bool percent, with_ties;
} Ordering;

typedef enum {
    JOIN_INNER,
    JOIN_CROSS,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_LEFT_SEMI,
    JOIN_RIGHT_SEMI,
    JOIN_LEFT_ANTI,
    JOIN_RIGHT_ANTI,
    JOIN_CROSS_APPLY,
    JOIN_OUTER_APPLY,
} JoinKind;

typedef enum { SET_UNION, SET_OUTER_UNION, SET_INTERSECT, SET_EXCEPT } SetKind;

// PIVOT (aggregate FOR column IN (values)), or UNPIVOT (value_column FOR column IN (values)).
typedef struct {
    Node *aggregate;  // Null for UNPIVOT.
    Name value_column;
    Node *column;
    Names values;
    Nodes keys;           // U-SQL's PIVOT has `key AS value` for each.
    bool includes_nulls;  // UNPIVOT INCLUDE NULLS
} Pivot;

// SAMPLE ANY (size), SAMPLE UNIFORM (size), or SAMPLE rows [ON keys] method (...) [WITH WEIGHT
// ...].
typedef struct {
    enum { SAMPLE_ANY, SAMPLE_UNIFORM, SAMPLE_UNIVERSE, SAMPLE_DISTINCT } method;
    Node *size;   // A number of rows for ANY, and otherwise a fraction.
    Node *least;  // Of DISTINCT: rows for each key.
    Names keys;
    Name weight;  // May be empty.
} Sample;

// One item of FROM, with how it joins the items before it. A comma is JOIN_CROSS.
typedef struct FromItem FromItem;
typedef LIST(FromItem) FromItems;
struct FromItem {
    Pos pos;
    Query *source;
    FromItems nested;    // In place of `source`: items that join one another first.
    const Pivot *pivot;  // Turns the rows of `nested`.
    Name alias;
    Names column_aliases;
    JoinKind join;
    Node *on;
};

typedef struct {
    Node *value;
    Name alias;
} SelectItem;

typedef struct {
    bool distinct;
    LIST(SelectItem) items;
    FromItems from;
    Node *where, *having;
    Nodes group_by;
    LIST(Ints) grouping_sets;  // Places in `group_by`, with ROLLUP and CUBE spelled out; or none.
    Ordering ordering;
} Select;

// One operand of a chain of set operations, with how it combines with those before it.
typedef struct {
    Pos pos;
    Query *query;
    SetKind kind;
    bool all, by_name, on_star;
    Names on;
} SetTerm;

typedef struct {
    ColumnDefs columns;
    Nodes paths;
    Node *extractor;
} Extract;

// WITH name (column_aliases) AS (query)
typedef struct {
    Name name;
    Names column_aliases;
    Query *query;
} CommonTable;
typedef LIST(CommonTable) CommonTables;

typedef enum {
    QUERY_NAMED,
    QUERY_SELECT,
    QUERY_SET,
    QUERY_VALUES,
    QUERY_EXTRACT,
    QUERY_CALL,        // name(arguments) [WITH (columns)], as STRING_SPLIT or OPENJSON
    QUERY_CHANGES,     // CHANGETABLE(CHANGES name, arguments[0])
    QUERY_OPENROWSET,  // OPENROWSET(BULK arguments, options) [WITH (columns)]
                       // U-SQL's. A call's name may be a variable, and an argument NODE_DEFAULT; a
                       // rowset argument is a NODE_VARIABLE, a table's name as NODE_NAME or
                       // NODE_MEMBER, a NODE_CALL or a NODE_SUBQUERY. After APPLY stands
                       // QUERY_VALUES or one of the next two, with the item's column_aliases.
    QUERY_EXPLODE,  // EXPLODE(arguments[0]); `columns` has each alias, and its type if it has one
    QUERY_APPLIER,  // [USING] arguments[0] AS alias(columns)
    QUERY_SAMPLE,   // sample, of inputs[0]
    // PROCESS, REDUCE or COMBINE inputs PRODUCE columns USING arguments[0], or a query of an
    // EXTERNAL data source. The statement has a refusal.
    QUERY_FOREIGN,
    QUERY_KINDS
} QueryKind;

// The version of a table to read, by its number or by a time.
typedef struct {
    Node *value;
    bool by_time;
} AsOf;

struct Query {
    QueryKind kind;
    Pos pos;
    CommonTables with;
    Names name;         // A table, or one part for a rowset variable or a common table.
    const AsOf *as_of;  // May follow that name.
    Select select;
    LIST(SetTerm) terms;  // INTERSECT binds tighter, and so is nested.
    Ordering ordering;    // Of a whole set operation.
    LIST(Nodes) rows;
    Extract extract;
    Nodes arguments;
    OptionList options;
    ColumnDefs columns;
    LIST(Query *) inputs;
    Sample sample;
};
