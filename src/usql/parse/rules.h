// The rules of U-SQL's grammar that the lexer's and parser's files share.
#pragma once

#include "syntax/parser.h"

typedef struct {
    Statements *statements;
    const Statement *definition;  // The function, procedure or package around the cursor, or null.
} JobParse;

static inline JobParse *job_of(const Parser *p) { return p->context; }

// lexer.c
MUST_USE bool usql_scan(Lexer *l);
bool usql_is_keyword(Str word, bool ignore_case);

// lexer_literals.c
MUST_USE bool usql_scan_number(Lexer *l);
MUST_USE bool usql_scan_char(Lexer *l);
MUST_USE bool usql_scan_string(Lexer *l);

// types.c: a type is given as one of `type` and `written`.
MUST_USE bool usql_parse_type(Parser *p, Type *type, const WrittenType **written);
// Of `T[]`, or of `T` before a size in brackets.
MUST_USE bool usql_parse_element_type(Parser *p, Type *type, const WrittenType **written);
MUST_USE bool usql_parse_type_arguments(Parser *p, WrittenTypes *out);
// namespace_name = word { "." word }, as one name with its dots
MUST_USE bool usql_parse_namespace_name(Parser *p, Name *out);
bool usql_at_type_keyword(const Parser *p, ptrdiff_t ahead);
bool usql_at_plain_type(const Parser *p);
bool usql_at_cast(const Parser *p);
// How many tokens a namespace_name, `<T, ...>` or a type takes; 0 if none is `ahead` of the cursor.
ptrdiff_t usql_name_length(const Parser *p, ptrdiff_t ahead);
ptrdiff_t usql_type_arguments_length(const Parser *p, ptrdiff_t ahead);
ptrdiff_t usql_type_length(const Parser *p, ptrdiff_t ahead);

// expression.c
extern const Infix usql_infixes[];
MUST_USE bool usql_parse_operand(Parser *p, Node **out);
MUST_USE bool usql_parse_argument(Parser *p, Node *call);
MUST_USE bool usql_parse_module_arguments(Parser *p, Nodes *out);
bool usql_take_variable(Parser *p, Name *out);
// Replaces `*node` with a call of its method, which has no arguments yet.
MUST_USE bool usql_wrap_call(Parser *p, const char *method, Pos pos, Node **node);

// new.c
MUST_USE bool usql_parse_new(Parser *p, Node **out);

// lambda.c
bool usql_at_lambda(const Parser *p);
MUST_USE bool usql_parse_lambda(Parser *p, Node **out);
bool usql_at_locals(const Parser *p);
MUST_USE bool usql_parse_local_type(Parser *p, Node *local);
// Each adds what it parses to `parent`.
typedef bool StepRule(Parser *p, Node *parent);
MUST_USE StepRule usql_parse_step, usql_parse_block, usql_parse_block_item, usql_parse_locals,
    usql_parse_action;

// flow.c
StepRule usql_parse_while, usql_parse_do, usql_parse_for, usql_parse_foreach, usql_parse_jump,
    usql_parse_switch, usql_parse_try, usql_parse_throw;

// linq.c
bool usql_at_linq(const Parser *p);
MUST_USE bool usql_parse_linq(Parser *p, Node **out);

// query.c
MUST_USE bool usql_parse_query(Parser *p, Query **out);
MUST_USE bool usql_parse_simple_query(Parser *p, Query *out);
MUST_USE bool usql_parse_set_options(Parser *p, SetTerm *term);
MUST_USE bool usql_parse_select_item(Parser *p, SelectItem *out);
MUST_USE bool usql_parse_group_by(Parser *p, Select *out);
MUST_USE bool usql_parse_column_def(Parser *p, ColumnDef *out);
MUST_USE bool usql_parse_column_defs(Parser *p, ColumnDefs *out);

// source.c
MUST_USE bool usql_parse_object_name(Parser *p, Names *out);
MUST_USE bool usql_parse_named_rowset(Parser *p, Query *out);
MUST_USE bool usql_parse_rowset(Parser *p, Query **out);
// Adds to the inputs of `query`.
MUST_USE bool usql_parse_input(Parser *p, Query *query);
MUST_USE bool usql_parse_source(Parser *p, FromItem *out);
MUST_USE bool usql_parse_late_alias(Parser *p, FromItems *items);

// parser.c
MUST_USE bool usql_parse_statements(Parser *p, Statements *out);

// definitions.c: CREATE, DECLARE and DROP of views, functions, procedures, types and packages.
bool usql_at_definition(const Parser *p);
MUST_USE bool usql_parse_definition(Parser *p, Statement *out);

// foreign.c: each statement starts after the words that name it.
// Refuses a name with type arguments if it is AGG<Class>.
MUST_USE bool usql_refuse_aggregator(Parser *p, const Node *generic);
MUST_USE bool usql_skip_promises(Parser *p);
MUST_USE bool usql_parse_operator(Parser *p, Query *out);
MUST_USE bool usql_parse_external_rowset(Parser *p, Query *out);
MUST_USE bool usql_parse_reference(Parser *p, Statement *out);
MUST_USE bool usql_parse_system_reference(Parser *p, Statement *out);
MUST_USE bool usql_parse_create_assembly(Parser *p, Statement *out);
MUST_USE bool usql_parse_deploy(Parser *p, Statement *out);
MUST_USE bool usql_parse_external_table(Parser *p, Statement *out);
MUST_USE bool usql_parse_connection(Parser *p, Statement *out);

// tables.c: each starts after the words that name its statement.
MUST_USE bool usql_parse_create_table(Parser *p, Statement *out);
MUST_USE bool usql_parse_create_index(Parser *p, Statement *out);
MUST_USE bool usql_parse_alter_table(Parser *p, Statement *out);
MUST_USE bool usql_parse_truncate(Parser *p, Statement *out);
MUST_USE bool usql_parse_insert(Parser *p, Statement *out);
MUST_USE bool usql_parse_statistics(Parser *p, Statement *out);

// hints.c
void usql_explain(Parser *p);
