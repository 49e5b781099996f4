// The syntax tree of both languages. Names and types are left to `bind`.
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
    NODE_VARIABLE,  // name
    NODE_MEMBER,    // operands[0].name; with `conditional`, ?.
    NODE_CALL,      // operands[0](operands[1], ...); `COUNT(*)` has one NODE_STAR
    NODE_INDEX,     // operands[0][operands[1]]
    NODE_NEW,       // new name(operands...); the name keeps its dots
    NODE_ARRAY,     // new type[] {operands...}; `type` is TYPE_NULL for new[]
    NODE_OPERATOR,  // op; one or two operands, or for OP_AND and OP_OR two or more
    NODE_CAST,     // operands[0] to type; T-SQL's CONVERT may add a style; with `conditional`, TRY_
    NODE_CHECKED,  // checked(operands[0]); with `negated`, unchecked
    NODE_CASE,     // [subject,] when, then, ... [, else]; also c ? a : b
    NODE_IN,       // operands[0] [NOT] IN (operands[1], ...)
    NODE_BETWEEN,  // operands[0] [NOT] BETWEEN operands[1] AND operands[2]
    NODE_LIKE,     // operands[0] [NOT] LIKE operands[1] [ESCAPE operands[2]]
    NODE_IS_NULL,  // operands[0] IS [NOT] NULL
    NODE_STAR,     // * or, with operands[0], qualifier.*
} NodeKind;

typedef struct Node Node;
typedef LIST(Node *) Nodes;
struct Node {
    NodeKind kind;
    Pos pos;
    Nodes operands;
    Name name;
    Name label;  // Of an argument given as `label: value`.
    Operator op;
    Value value;
    Type type;
    bool negated, distinct, conditional, has_subject, has_else;
    int depth;
};

typedef struct {
    Name name;
    Type type;
} ColumnDef;
typedef LIST(ColumnDef) ColumnDefs;

typedef struct {
    Node *key;
    bool descending;
} OrderItem;

typedef struct {
    LIST(OrderItem) keys;
    Node *offset, *fetch;  // TOP is a fetch.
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
} JoinKind;

typedef enum { SET_UNION, SET_OUTER_UNION, SET_INTERSECT, SET_EXCEPT } SetKind;

typedef struct Query Query;

// One item of FROM, with how it joins the items before it. A comma is JOIN_CROSS.
typedef struct FromItem FromItem;
typedef LIST(FromItem) FromItems;
struct FromItem {
    Pos pos;
    Query *source;
    FromItems nested;  // In place of `source`: items that join one another first.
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

typedef enum { QUERY_NAMED, QUERY_SELECT, QUERY_SET, QUERY_VALUES, QUERY_EXTRACT } QueryKind;

struct Query {
    QueryKind kind;
    Pos pos;
    LIST(CommonTable) with;
    Names name;  // A table, or one part for a rowset variable or a common table.
    Select select;
    LIST(SetTerm) terms;  // INTERSECT binds tighter, and so is nested.
    Ordering ordering;    // Of a whole set operation.
    LIST(Nodes) rows;
    Extract extract;
};

typedef struct {
    Name column;
    bool descending;
} KeyDef;
typedef LIST(KeyDef) KeyDefs;

typedef enum {
    SCHEME_NONE,
    SCHEME_HASH,
    SCHEME_DIRECT_HASH,
    SCHEME_RANGE,
    SCHEME_ROUND_ROBIN
} Scheme;

typedef struct {
    Name index;  // Empty if the table has no index.
    KeyDefs clustered;
    Names partition_by;
    Scheme scheme;
    Pos scheme_pos;
    KeyDefs distribute_by;
    Node *into;
} LayoutDef;

// PARTITION (values...)
typedef struct {
    Pos pos;
    Nodes values;
} PartitionDef;

typedef enum { VIOLATION_UNSAID, VIOLATION_IGNORE, VIOLATION_MOVE } Violation;

// With the fields that each uses.
typedef enum {
    STATEMENT_DECLARE,          // name, type (TYPE_NULL if inferred), value, external, constant
    STATEMENT_ASSIGN,           // name, query
    STATEMENT_SET_OPTION,       // name (with its "@@"), value
    STATEMENT_USING,            // name, alias (may be empty)
    STATEMENT_IF,               // branches
    STATEMENT_SELECT,           // query, whose rows are a result set
    STATEMENT_OUTPUT,           // query, value (the path), ordering, outputter
    STATEMENT_USE_DATABASE,     // name
    STATEMENT_USE_SCHEMA,       // name
    STATEMENT_CREATE_DATABASE,  // name, lenient
    STATEMENT_CREATE_SCHEMA,    // name, lenient
    STATEMENT_CREATE_TABLE,     // name, lenient, columns or query, layout
    STATEMENT_CREATE_INDEX,     // name (the table's), layout
    STATEMENT_STATISTICS,       // name (the table's), column_names; changes nothing
    STATEMENT_DROP_DATABASE,    // name, lenient
    STATEMENT_DROP_SCHEMA,      // name, lenient
    STATEMENT_DROP_TABLE,       // name, lenient
    STATEMENT_ADD_PARTITIONS,   // name, lenient, partitions
    STATEMENT_DROP_PARTITIONS,  // name, lenient, partitions
    STATEMENT_ADD_COLUMNS,      // name, columns
    STATEMENT_DROP_COLUMNS,     // name, column_names
    STATEMENT_REBUILD,          // name
    STATEMENT_TRUNCATE,         // name, partitions
    STATEMENT_INSERT,  // name, column_names, query, violation, partitions (the target or MOVE TO's)
    STATEMENT_KINDS
} StatementKind;

typedef struct Statement Statement;
typedef LIST(Statement) Statements;

typedef struct {
    Node *condition;  // Null for ELSE.
    Statements body;
} Branch;

struct Statement {
    StatementKind kind;
    Pos pos;
    Names name;
    Name alias;
    bool lenient;  // IF EXISTS, or IF NOT EXISTS.
    bool external, constant;
    Type type;
    Node *value, *outputter;
    Query *query;
    Ordering ordering;
    ColumnDefs columns;
    Names column_names;
    LayoutDef layout;
    LIST(PartitionDef) partitions;
    Violation violation;
    LIST(Branch) branches;
};
