// The syntax tree of both languages' statements.
#pragma once

#include "syntax/tree.h"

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
    SCHEME_ROUND_ROBIN,
    SCHEME_REPLICATE,
} Scheme;

typedef enum { STORAGE_UNSAID, STORAGE_COLUMNSTORE, STORAGE_HEAP, STORAGE_ROWSTORE } StorageDef;

typedef struct {
    Name index;         // Empty if the table has no index, or it has no name.
    KeyDefs clustered;  // Or a columnstore's ORDER.
    Names partition_by;
    Scheme scheme;
    Pos scheme_pos;
    KeyDefs distribute_by;
    Node *into;
    // T-SQL's. With `range_column`: PARTITION (column RANGE LEFT | RIGHT FOR VALUES (boundaries)).
    StorageDef storage;
    Name range_column;
    bool range_right;
    Nodes boundaries;
    OptionList options;  // The rest of WITH (...), such as DELETION_VECTORS = ON.
} LayoutDef;

// A key, a secondary index or statistics.
typedef struct {
    Pos pos;
    enum { DEFINES_PRIMARY_KEY, DEFINES_UNIQUE, DEFINES_INDEX, DEFINES_STATISTICS } kind;
    Name name;  // May be empty.
    KeyDefs columns;
    bool not_enforced;
} IndexDef;

// PARTITION (values...)
typedef struct {
    Pos pos;
    Nodes values;
} PartitionDef;

typedef enum { VIOLATION_UNSAID, VIOLATION_IGNORE, VIOLATION_MOVE } Violation;

// One WHEN of MERGE. UPDATE and DELETE have one that is WHEN_MATCHED, with no condition.
typedef struct {
    Pos pos;
    enum { WHEN_MATCHED, WHEN_NOT_MATCHED, WHEN_NOT_MATCHED_BY_SOURCE } when;
    Node *condition;
    enum { ACTION_UPDATE, ACTION_DELETE, ACTION_INSERT } action;
    Names columns;  // Without qualifiers. INSERT may have none.
    Nodes values;   // `c += v` is `c + v`. None for DEFAULT VALUES.
} ChangeClause;

typedef struct {
    CommonTables with;
    Ordering top;
    FromItem target;  // Its source is QUERY_NAMED.
    FromItems from;   // Or MERGE's USING.
    Node *condition;  // WHERE, or MERGE's ON.
    LIST(ChangeClause) clauses;
} Change;

// Of a procedure, function or package. Also a rowset that a U-SQL function returns.
typedef struct {
    Name name;
    Type type;
    Node *default_value;
    bool output;
    // U-SQL's, each in place of `type`. A returned rowset may have none of them.
    const WrittenType *written;
    ColumnDefs columns;  // TABLE (columns)
    Names table_type;    // Any name that is not a plain type's. One part may be a variable.
} Parameter;
typedef LIST(Parameter) Parameters;

// [@name =] value [OUTPUT]. A bare word is a string literal.
typedef struct {
    Name name;
    Node *value;
    bool output;
} Argument;

// What CREATE, ALTER or DROP names, where the statement's kind does not say.
typedef enum {
    OBJECT_VIEW,
    OBJECT_PROCEDURE,
    OBJECT_FUNCTION,
    OBJECT_EXTERNAL_TABLE,
    OBJECT_DATA_SOURCE,
    OBJECT_FILE_FORMAT,
    OBJECT_CREDENTIAL,
    OBJECT_USER,
    OBJECT_ROLE,
    OBJECT_TYPE,
    OBJECT_PACKAGE,
} ObjectKind;

typedef enum { CREATE_NEW, CREATE_ALTER, CREATE_OR_ALTER } CreateMode;

// With the fields that each uses. A T-SQL statement that lists several variables, options or
// objects is a STATEMENT_BLOCK of one statement for each.
typedef enum {
    STATEMENT_DECLARE,     // name, type or written or neither, value, external, constant, exported
    STATEMENT_ASSIGN,      // name, query
    STATEMENT_SET_OPTION,  // name, value. U-SQL's name has "@@"; T-SQL's ON, OFF or word is a
                           // string
    STATEMENT_USING,       // name, alias (may be empty)
    STATEMENT_IF,          // branches
    STATEMENT_SELECT,      // query, whose rows are a result set
    STATEMENT_OUTPUT,      // query, value (the path), ordering, outputter

    // U-SQL's code. The name of what is called may be a variable, and arguments are as
    // QUERY_CALL's. An assembly that is built in is STATEMENT_IGNORED, and any other is
    // STATEMENT_REFUSED.
    STATEMENT_ASSIGN_MANY,  // (column_names) = query, which is a QUERY_CALL
    STATEMENT_CALL,         // name, values
    STATEMENT_IMPORT,       // name, values, alias (may be empty)
    STATEMENT_DEPLOY,       // values
    STATEMENT_RAISE,        // value, lenient (for WARNING)
    // CREATE, or DECLARE with a variable as the name: object, name, lenient, text (the statement
    // without its ";"). A view: query. A type: columns. A procedure or package: parameters, body.
    // A function: parameters, returns, body. A body may hold STATEMENT_RETURN, without a value.
    // What is refused in a body is noted on the body's own statement.
    STATEMENT_DEFINE,

    // T-SQL's control flow.
    STATEMENT_BLOCK,             // body
    STATEMENT_SET_VARIABLE,      // name, value; `@v += x` is `@v + x`
    STATEMENT_SELECT_VARIABLES,  // query, column_names (a variable for each of its columns)
    STATEMENT_WHILE,             // value, body
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,        // value (may be null)
    STATEMENT_TRY,           // body, handler
    STATEMENT_THROW,         // values (none, or three)
    STATEMENT_RAISERROR,     // values, options
    STATEMENT_PRINT,         // value
    STATEMENT_WAITFOR,       // value (the delay)
    STATEMENT_EXECUTE,       // name or value (a variable), arguments, alias (the status variable)
    STATEMENT_EXECUTE_TEXT,  // values, whose texts are joined
    STATEMENT_BEGIN_TRANSACTION,
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_IDENTITY_INSERT,  // name, on
    STATEMENT_EXPLAIN,          // body (one statement)

    STATEMENT_USE_DATABASE,     // name
    STATEMENT_USE_SCHEMA,       // name
    STATEMENT_CREATE_DATABASE,  // name, lenient
    STATEMENT_CREATE_SCHEMA,    // name, lenient
    STATEMENT_DROP_DATABASE,    // name, lenient
    STATEMENT_DROP_SCHEMA,      // name, lenient

    STATEMENT_CREATE_TABLE,  // name, lenient, columns and indexes or query and column_names, layout
    STATEMENT_CREATE_INDEX,  // name (the table's), layout: the clustered index
    STATEMENT_ADD_INDEXES,   // name (the table's), indexes
    STATEMENT_DROP_INDEX,    // name (the table's), alias (an index or statistics), lenient
    STATEMENT_DROP_CONSTRAINT,  // name (the table's), alias, lenient
    STATEMENT_STATISTICS,       // name (the table's), column_names; changes nothing
    STATEMENT_DROP_TABLE,       // name, lenient
    STATEMENT_ADD_COLUMNS,      // name, columns, indexes
    STATEMENT_ADD_DEFAULT,      // name, columns (one, without its type)
    STATEMENT_ALTER_COLUMN,     // name, columns (one)
    STATEMENT_DROP_COLUMNS,     // name, column_names, lenient
    STATEMENT_RENAME_COLUMN,    // name, column_names (one), alias (the new name)
    STATEMENT_TRACKING,         // name, on: ENABLE or DISABLE CHANGE_TRACKING
    STATEMENT_ALTER_OPTIONS,    // name, options: ALTER TABLE ... SET (...)
    STATEMENT_REBUILD,          // name
    STATEMENT_RENAME,           // name, alias (the new name): of any object in a schema
    STATEMENT_TRANSFER,         // name, alias (the new schema)
    STATEMENT_ADD_PARTITIONS,   // name, lenient, partitions
    STATEMENT_DROP_PARTITIONS,  // name, lenient, partitions
    STATEMENT_SPLIT_RANGE,      // name, value
    STATEMENT_MERGE_RANGE,      // name, value
    STATEMENT_SWITCH,  // name, value (its partition, or null), target, target_partition, options

    STATEMENT_TRUNCATE,  // name, partitions
    // name, column_names, query (null for DEFAULT VALUES), violation, partitions (the target or
    // MOVE TO's). A leading WITH, and TOP, are part of the query.
    STATEMENT_INSERT,
    STATEMENT_UPDATE,       // change
    STATEMENT_DELETE,       // change
    STATEMENT_MERGE,        // change
    STATEMENT_COPY,         // name, columns (without types), values (the paths), options
    STATEMENT_LOAD,         // name, query, load
    STATEMENT_INSERT_BULK,  // name, column_names, on (KEEP_NULLS); a client sends the rows next
    STATEMENT_PUBLISH,      // name, alias (the data source), value (the remote name), on (FULL)

    // A view: name, column_names, query. A procedure: name, parameters, body. A function: name,
    // parameters, and query or else type and body. All: object, mode, text, options (of WITH).
    STATEMENT_CREATE_MODULE,
    // object (an external table, data source, file format or credential), name, mode, options; a
    // table may have columns, or query and column_names.
    STATEMENT_CREATE_EXTERNAL,
    STATEMENT_CREATE_PRINCIPAL,  // object, name
    STATEMENT_DROP_OBJECT,       // object, name, lenient

    STATEMENT_DBCC,  // name, values (a word or quoted name is a string literal)
    // It cannot change a result. If it has a name, that object must exist. `target` lists those
    // whose access it would change or take away.
    STATEMENT_IGNORED,
    STATEMENT_REFUSED,  // refusal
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
    // T-SQL's. The text has no secrets, and the label is that of OPTION (LABEL = ...).
    Str text, label;
    // The first thing in it that is valid but that tarn cannot run, whatever its kind; or empty.
    Name refusal;
    Names later_refusals;  // Only U-SQL notes the rest.

    Names name, target;
    Name alias;
    ObjectKind object;
    CreateMode mode;
    bool lenient;  // IF EXISTS, or IF NOT EXISTS.
    bool external, constant, exported, on;
    Type type;
    const WrittenType *written;
    Node *value, *outputter, *target_partition;
    Node *max_recursion;  // The literal in OPTION (MAXRECURSION n), or null.
    const AsOf *as_of;    // OPTION (FOR TIMESTAMP AS OF ...), or null.
    Nodes values;
    OptionList options;
    Query *query;
    Ordering ordering;
    ColumnDefs columns;
    Names column_names;
    LayoutDef layout;
    LIST(IndexDef) indexes;
    LIST(PartitionDef) partitions;
    Violation violation;
    const Change *change;
    const struct LoadDef *load;
    Parameters parameters, returns;
    LIST(Argument) arguments;
    LIST(Branch) branches;
    Statements body, handler;
};
