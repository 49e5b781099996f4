// The rules of T-SQL's grammar that the parser's files share. What tarn cannot run still parses:
// `refuse` only notes it on the statement, and the rule goes on.
#pragma once

#include "base/named.h"
#include "syntax/parser.h"

// The reserved words that start a statement.
#define STATEMENT_WORDS                                                                            \
    "ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE "       \
    "DECLARE DELETE DENY DROP EXEC EXECUTE FETCH GOTO GRANT IF INSERT KILL MERGE OPEN PRINT "      \
    "RAISERROR RECONFIGURE RESTORE RETURN REVERT REVOKE ROLLBACK SAVE SELECT SET TRUNCATE UPDATE " \
    "USE WAITFOR WHILE"

// What the rules know of the batch so far.
typedef struct {
    Statements statements;
    Str public_text;  // The batch without its secrets.
    NAMED_LIST(Str) variables;
    Names *undeclared;        // If not null, an unknown variable is added here, and is no error.
    const Statement *module;  // The procedure or function whose body this is.
    Statement *statement;     // The innermost.
    int statement_depth;
    bool is_first;  // Whether that statement starts the batch.
    int loops;
} BatchState;

static inline BatchState *batch_of(const Parser *p) { return p->context; }

static inline bool token_is_string(const Token *token) {
    return token->value && token->value->type.kind == TYPE_STRING;
}

// Parses what follows the words that name a statement. The statement has its usual kind already.
typedef bool StatementRule(Parser *p, Statement *out);

// lexer.c
MUST_USE bool tsql_scan(Lexer *l);

// types.c
MUST_USE bool tsql_parse_cast_type(Parser *p, Type *out);
MUST_USE bool tsql_parse_declared_type(Parser *p, Type *out);

// expression.c
enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };
extern const Infix tsql_infixes[];
MUST_USE bool tsql_parse_operand(Parser *p, Node **out);
Node *tsql_string_node(Parser *p, Str text, Pos pos);
MUST_USE bool tsql_parse_constant(Parser *p, Node **out);
bool tsql_at_assignment(const Parser *p, ptrdiff_t ahead);
// Gives the new value of `target`.
MUST_USE bool tsql_parse_assignment(Parser *p, Node *target, Node **out);

// window.c, grouping.c
MUST_USE bool tsql_parse_group_by(Parser *p, Select *out);

// query.c
MUST_USE bool tsql_parse_query(Parser *p, Query **out);
// The rest of a query whose WITH has been parsed.
MUST_USE bool tsql_parse_query_after(Parser *p, CommonTables with, Query **out);
MUST_USE bool tsql_parse_common_tables(Parser *p, CommonTables *out);
MUST_USE bool tsql_parse_query_hints(Parser *p);
MUST_USE bool tsql_parse_top(Parser *p, Ordering *out);
MUST_USE bool tsql_parse_simple_query(Parser *p, Query *out);
MUST_USE bool tsql_parse_set_options(Parser *p, SetTerm *term);
MUST_USE bool tsql_parse_select_item(Parser *p, SelectItem *out);

// source.c
MUST_USE bool tsql_parse_table_name(Parser *p, Names *out);
MUST_USE bool tsql_skip_table_hints(Parser *p);
MUST_USE bool tsql_parse_alias(Parser *p, Name *out);
MUST_USE bool tsql_parse_source(Parser *p, FromItem *out);
MUST_USE bool tsql_parse_pivots(Parser *p, FromItems *items);

// statement.c
bool tsql_starts_line(const Parser *p);
bool tsql_at_statement_end(const Parser *p);
// Whether the cursor is at a name that does not start the next statement.
bool tsql_at_name(const Parser *p);
// The public text from `first` to the cursor.
Str tsql_text_since(const Parser *p, const Token *first);
MUST_USE bool tsql_parse_statement(Parser *p, Statement *out);
MUST_USE bool tsql_parse_statements(Parser *p, Statements *out);
// Parses items with commas between them, each into a copy of `out`, which becomes their block.
MUST_USE bool tsql_parse_each(Parser *p, StatementRule *item, Statement *out);

// forms.c
StatementRule tsql_parse_form;

// refused.c
// The words at the cursor, if they start a statement that tarn lacks; or else an empty row.
Refusal tsql_refusal_at(const Parser *p);
// Refuses the statement, and moves to its end.
MUST_USE bool tsql_skip_refused(Parser *p, const char *what);

// variables.c
MUST_USE bool tsql_check_variable(Parser *p, Name variable);
MUST_USE bool tsql_declare_variable(Parser *p, Name variable);
// One that has been declared.
MUST_USE bool tsql_parse_variable(Parser *p, Name *out);
MUST_USE bool tsql_parse_parameters(Parser *p, Parameters *out);
StatementRule tsql_parse_declare, tsql_parse_set;

// control.c
StatementRule tsql_parse_block, tsql_parse_if, tsql_parse_while, tsql_parse_jump, tsql_parse_return,
    tsql_parse_try, tsql_parse_throw, tsql_parse_raiserror, tsql_parse_print, tsql_parse_waitfor,
    tsql_parse_transaction, tsql_parse_explain;

// modules.c
StatementRule tsql_parse_module, tsql_parse_materialized_view, tsql_parse_trigger,
    tsql_parse_execute;

// change.c: a query, INSERT, UPDATE, DELETE or MERGE, from its first word.
StatementRule tsql_parse_data_statement;
StatementRule tsql_parse_insert_bulk;

// columns.c
MUST_USE bool tsql_parse_default(Parser *p, ColumnDef *out);
MUST_USE bool tsql_parse_file_columns(Parser *p, ColumnDefs *out);
StatementRule tsql_parse_column, tsql_parse_table_element, tsql_parse_table_columns;

// tables.c
MUST_USE bool tsql_skip_filegroup(Parser *p);
StatementRule tsql_parse_create_table, tsql_parse_alter_table, tsql_parse_truncate;

// indexes.c
// Gives STORAGE_UNSAID for an index that is not clustered.
StorageDef tsql_take_index_kind(Parser *p);
MUST_USE bool tsql_parse_index_options(Parser *p, OptionList *out);
void tsql_add_index(Parser *p, IndexDef index, StorageDef storage, Statement *table);
MUST_USE bool tsql_skip_rebuild(Parser *p);
StatementRule tsql_parse_create_index, tsql_parse_alter_index, tsql_parse_drop_index,
    tsql_parse_create_statistics, tsql_parse_update_statistics;

// options.c
MUST_USE bool tsql_parse_option(Parser *p, Option *out);
MUST_USE bool tsql_parse_options(Parser *p, OptionList *out);
MUST_USE bool tsql_parse_options_in_parentheses(Parser *p, OptionList *out);
// [ "WITH" options ], with or without parentheses.
MUST_USE bool tsql_parse_with_options(Parser *p, OptionList *out);

// external.c
MUST_USE bool tsql_parse_openrowset(Parser *p, Query *out);
StatementRule tsql_parse_external_table, tsql_parse_external, tsql_parse_copy, tsql_parse_publish;

// load.c
StatementRule tsql_parse_load;

// objects.c
StatementRule tsql_parse_object, tsql_parse_drop, tsql_parse_rename, tsql_parse_create_schema,
    tsql_parse_transfer, tsql_parse_create_database, tsql_parse_configuration,
    tsql_parse_alter_database, tsql_parse_dbcc;

// security.c
StatementRule tsql_parse_principal, tsql_parse_permission, tsql_parse_authorization,
    tsql_parse_master_key, tsql_parse_workload;
