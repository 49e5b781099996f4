// T-SQL's SELECT, with its common tables and hints.
#include "tsql/parse/rules.h"

// The statement, if it is a SELECT and the cursor is in its outermost query.
static Statement *select_statement(const Parser *p) {
    const BatchState *batch = batch_of(p);
    bool is_outermost = batch->statement && p->depth == batch->statement_depth;
    return is_outermost && batch->statement->kind == STATEMENT_SELECT ? batch->statement : NULL;
}

static Name take_alias(Parser *p) {
    const Token *token = advance(p);
    return token->value ? (Name){token->value->text, token->pos} : token_name(token);
}

// select_item = alias "=" expression | expression [ [ "AS" ] alias ] | variable assignment
// alias = name | string
bool tsql_parse_select_item(Parser *p, SelectItem *out) {
    Statement *statement = select_statement(p);
    if (p->token->kind == TOKEN_VARIABLE && tsql_at_assignment(p, 1)) {
        if (!statement)
            return FAIL(p->diag, E_SYNTAX, p->token->pos, "a variable cannot be assigned here");
        Node *variable = node_named(p, NODE_VARIABLE);
        APPEND(p->arena, &statement->column_names, variable->name);
        return tsql_check_variable(p, variable->name) &&
               tsql_parse_assignment(p, variable, &out->value);
    }
    if ((token_is_name(p->token) || token_is_string(p->token)) && at_ahead(p, 1, "=")) {
        out->alias = take_alias(p);
        return expect(p, "=") && parse_expression(p, &out->value);
    }
    TRY(parse_expression(p, &out->value));
    if (out->value->kind == NODE_STAR) return true;
    if (take(p, "AS") && !token_is_string(p->token)) return parse_name(p, &out->alias);
    if (token_is_string(p->token) || tsql_at_name(p)) out->alias = take_alias(p);
    return true;
}

// top = [ "TOP" ( number | "(" expression ")" | "(" query ")" ) [ "PERCENT" ] [ "WITH" "TIES" ] ]
bool tsql_parse_top(Parser *p, Ordering *out) {
    if (!take(p, "TOP")) return true;
    if (!at(p, "(") && !(p->token->value && type_is_number(p->token->value->type))) {
        return unexpected(p, "a number or '('");
    }
    TRY(tsql_parse_operand(p, &out->fetch));
    out->percent = take(p, "PERCENT");
    out->with_ties = take(p, "WITH TIES");
    return out->percent || out->fetch->kind != NODE_LITERAL || !out->fetch->value.type.scale ||
           FAIL(p->diag, E_INVALID, out->fetch->pos, "TOP needs a whole number");
}

// windows = [ "WINDOW" name "AS" "(" ... ")" { "," ... } ]
static bool skip_windows(Parser *p) {
    if (!at(p, "WINDOW") || !at_ahead(p, 2, "AS")) return true;
    TRY(refuse(p, "named windows") && advance(p));
    do {
        TRY(parse_name(p, &(Name){0}) && expect(p, "AS") && skip_parentheses(p));
    } while (take(p, ","));
    return true;
}

// There each operand of a set operation may have its own ORDER BY, for its TOP.
static bool in_subquery(const Parser *p) {
    const BatchState *batch = batch_of(p);
    return p->depth > batch->statement_depth || batch->statement == batch->module;
}

// simple_query = "SELECT" [ "DISTINCT" | "ALL" ] top select_list [ "INTO" name ] select_clauses
//                windows [ ordering ] | values
bool tsql_parse_simple_query(Parser *p, Query *out) {
    if (at(p, "VALUES") && at_ahead(p, -1, "(")) return parse_values(p, out);
    TRY(expect(p, "SELECT"));
    out->select.distinct = at(p, "DISTINCT");
    take_any(p, "DISTINCT ALL");
    TRY(tsql_parse_top(p, &out->select.ordering) && parse_select_list(p, &out->select));
    Statement *statement = select_statement(p);
    if (statement && !statement->name.count && take(p, "INTO")) {
        TRY(parse_dotted_name(p, &statement->name) && tsql_skip_filegroup(p));
    }
    TRY(parse_select_clauses(p, &out->select));
    TRY(skip_windows(p));
    return !at(p, "ORDER") || !out->select.ordering.fetch || !in_subquery(p) ||
           parse_ordering(p, &out->select.ordering);
}

// set_options = [ "ALL" ], after UNION alone
bool tsql_parse_set_options(Parser *p, SetTerm *term) {
    term->all = term->kind == SET_UNION && take(p, "ALL");
    return term->kind != SET_OUTER_UNION ||
           FAIL(p->diag, E_SYNTAX, term->pos, "only U-SQL has OUTER UNION");
}

// common_tables = [ "WITH" common_table { "," common_table } ]
// common_table = name [ "(" names ")" ] "AS" "(" query ")"
bool tsql_parse_common_tables(Parser *p, CommonTables *out) {
    if (!take(p, "WITH")) return true;
    do {
        if (at(p, "XMLNAMESPACES (")) {
            TRY(refuse(p, "XMLNAMESPACES") && advance(p) && skip_parentheses(p));
            continue;
        }
        CommonTable *table = PUSH(p->arena, out);
        TRY(parse_name(p, &table->name));
        if (at(p, "(")) TRY(parse_names_in_parentheses(p, &table->column_aliases));
        TRY(expect(p, "AS") && parse_query_in_parentheses(p, &table->query));
    } while (take(p, ","));
    return true;
}

// hint = "LABEL" "=" string | "MAXRECURSION" number | as_of | words that only steer the plan
static bool parse_hint(Parser *p) {
    Statement *statement = batch_of(p)->statement ?: NEW(p->arena, Statement);
    if (at_as_of(p)) return parse_as_of(p, &statement->as_of);
    if (take(p, "LABEL")) {
        TRY(expect(p, "=") && (token_is_string(p->token) || unexpected(p, "a string")));
        statement->label = advance(p)->value->text;
    } else if (take(p, "MAXRECURSION")) {
        Pos pos = p->token->pos;
        int64_t most;
        TRY(parse_whole_number(p, &most));
        if (most < 0 || most > INT16_MAX)
            return FAIL(p->diag, E_RECURSION_HINT, pos, "MAXRECURSION must be from 0 to %d",
                        INT16_MAX);
        statement->max_recursion = node_literal(p, value_integer(TYPE(INT32), most), pos);
    } else {
        if (p->token->kind != TOKEN_WORD) return unexpected(p, "a hint");
        while (p->token != p->last && !at_any(p, ", ) ;")) {
            TRY(at(p, "(") ? skip_parentheses(p) : advance(p) != NULL);
        }
    }
    return true;
}

// query_hints = [ "OPTION" "(" hint { "," hint } ")" ]
bool tsql_parse_query_hints(Parser *p) {
    if (!take(p, "OPTION")) return true;
    TRY(expect(p, "("));
    do {
        TRY(parse_hint(p));
    } while (take(p, ","));
    return expect(p, ")");
}

// format = [ "FOR" ( "BROWSE" | ( "XML" | "JSON" ) directive { "," directive } ) ]
static bool skip_format(Parser *p) {
    static const Refusal formats[] = {
        {"FOR XML", NULL}, {"FOR JSON", NULL}, {"FOR BROWSE", NULL}, {0}};
    TRY(refuse_any(p, formats));
    if (take(p, "FOR BROWSE") || !(take(p, "FOR XML") || take(p, "FOR JSON"))) return true;
    do {
        TRY(parse_name(p, &(Name){0}) && (!at(p, "(") || skip_parentheses(p)));
        take_any(p, "XSINIL ABSENT BASE64");
    } while (take(p, ","));
    return true;
}

bool tsql_parse_query_after(Parser *p, CommonTables with, Query **out) {
    bool in_parentheses = at(p, "(");
    TRY(parse_set_operations(p, out));
    if (at(p, "ORDER")) TRY(parse_ordering(p, query_ordering(p, out, in_parentheses)));
    EACH (inner, (*out)->with) APPEND(p->arena, &with, *inner);
    (*out)->with = with;
    return skip_format(p) && tsql_parse_query_hints(p);
}

// query = common_tables set_operations [ ordering ] format query_hints
bool tsql_parse_query(Parser *p, Query **out) {
    CommonTables with = {0};
    return tsql_parse_common_tables(p, &with) && tsql_parse_query_after(p, with, out);
}
