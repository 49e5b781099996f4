// The rules of U-SQL's grammar that the lexer's and parser's files share.
#pragma once

#include "syntax/parser.h"

// lexer.c
MUST_USE bool usql_scan(Lexer *l);
bool usql_is_keyword(Str word, bool ignore_case);

// lexer_literals.c
MUST_USE bool usql_scan_number(Lexer *l);
MUST_USE bool usql_scan_char(Lexer *l);
MUST_USE bool usql_scan_string(Lexer *l);

// types.c
MUST_USE bool usql_parse_type(Parser *p, Type *out);
// Without any "[]".
MUST_USE bool usql_parse_element_type(Parser *p, Type *out);
// namespace_name = word { "." word }, as one name with its dots
MUST_USE bool usql_parse_namespace_name(Parser *p, Name *out);
bool usql_at_type_keyword(const Parser *p, ptrdiff_t ahead);
bool usql_at_cast(const Parser *p);
// How many tokens `<T, ...>` takes, or 0 if it is not `ahead` of the cursor.
ptrdiff_t usql_type_arguments_length(const Parser *p, ptrdiff_t ahead);
// Fails, naming the generic type or method `name`.
MUST_USE bool usql_refuse_generic(Parser *p, Name name);

// expression.c
extern const Infix usql_infixes[];
MUST_USE bool usql_parse_operand(Parser *p, Node **out);

// query.c
MUST_USE bool usql_parse_query(Parser *p, Query **out);
MUST_USE bool usql_parse_simple_query(Parser *p, Query *out);
MUST_USE bool usql_parse_set_options(Parser *p, SetTerm *term);
MUST_USE bool usql_parse_select_item(Parser *p, SelectItem *out);
MUST_USE bool usql_parse_rowset(Parser *p, Query **out);
MUST_USE bool usql_parse_group_by(Parser *p, Select *out);
MUST_USE bool usql_refuse_source_operators(Parser *p, FromItems *items);
MUST_USE bool usql_parse_source(Parser *p, FromItem *out);
MUST_USE bool usql_parse_column_def(Parser *p, ColumnDef *out);

// tables.c: each starts after the words that name its statement.
MUST_USE bool usql_parse_create_table(Parser *p, Statement *out);
MUST_USE bool usql_parse_create_index(Parser *p, Statement *out);
MUST_USE bool usql_parse_alter_table(Parser *p, Statement *out);
MUST_USE bool usql_parse_truncate(Parser *p, Statement *out);
MUST_USE bool usql_parse_insert(Parser *p, Statement *out);
MUST_USE bool usql_parse_statistics(Parser *p, Statement *out);

// hints.c
void usql_explain(Parser *p);
