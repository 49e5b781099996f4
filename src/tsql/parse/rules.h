// The rules of T-SQL's grammar that the lexer's and parser's files share.
#pragma once

#include "syntax/parser.h"

// lexer.c
MUST_USE bool tsql_scan(Lexer *l);

// types.c
MUST_USE bool tsql_parse_cast_type(Parser *p, Type *out);

// expression.c
extern const Infix tsql_infixes[];
MUST_USE bool tsql_parse_operand(Parser *p, Node **out);

// query.c
MUST_USE bool tsql_parse_query(Parser *p, Query **out);
MUST_USE bool tsql_parse_simple_query(Parser *p, Query *out);
MUST_USE bool tsql_parse_set_options(Parser *p, SetTerm *term);
MUST_USE bool tsql_parse_select_item(Parser *p, SelectItem *out);
MUST_USE bool tsql_parse_source(Parser *p, FromItem *out);
