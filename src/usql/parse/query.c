// U-SQL's query expressions.
#include "usql/parse/rules.h"

static const Refusal user_code[] = {{"PROCESS", NULL}, {"REDUCE", NULL}, {"COMBINE", NULL}, {0}};
static const Refusal sampling[] = {{"SAMPLE", NULL}, {0}};

// column_def = name type
bool usql_parse_column_def(Parser *p, ColumnDef *out) {
    TRY(parse_name(p, &out->name));
    if (at(p, ".")) return refuse(p, "columns taken from a table type");
    if (at(p, "= FILE")) return refuse(p, "FILE property columns");
    TRY(usql_parse_type(p, &out->type));
    return !at(p, "= FILE") || refuse(p, "FILE property columns");
}

// extract = "EXTRACT" column_def { "," column_def } [ "," ] "FROM" expressions
//           "USING" expression
static bool parse_extract(Parser *p, Extract *out) {
    static const Refusal promises[] = {{"REQUIRED", NULL}, {"SORTED BY", NULL}, {0}};
    TRY(expect(p, "EXTRACT"));
    do {
        TRY(usql_parse_column_def(p, PUSH(p->arena, &out->columns)));
    } while (take(p, ",") && !at(p, "FROM"));
    TRY((take(p, "FROM") || unexpected(p, "',' or 'FROM'")) && parse_expressions(p, &out->paths));
    TRY(refuse_any(p, promises));
    return expect(p, "USING") && parse_expression(p, &out->extractor);
}

// select_item = expression [ "AS" name ]
bool usql_parse_select_item(Parser *p, SelectItem *out) {
    TRY(parse_expression(p, &out->value));
    if (out->value->kind != NODE_STAR && take(p, "AS")) TRY(parse_name(p, &out->alias));
    if (at_any(p, ", FROM")) return true;
    report_unexpected(p, "',' or 'FROM'");
    if (token_is_name(p->token) && !p->diag->hint[0]) {
        diag_hint(p->diag, "Put a comma between columns, and AS before a column's name.");
    }
    return false;
}

static bool parse_ordering_with_fetch(Parser *p, Ordering *out) {
    Pos pos = p->token->pos;
    TRY(parse_ordering(p, out));
    if (out->fetch || out->offset) return true;
    if (!at_any(p, "; ) OPTION") && !at_set_operator(p, 0)) return unexpected(p, "'FETCH'");
    diag_set(p->diag, E_SYNTAX, pos, "ORDER BY in a query needs FETCH");
    diag_hint(p->diag, "A rowset has no order. Add FETCH n ROWS, or move ORDER BY to the OUTPUT.");
    return false;
}

// select = "SELECT" [ "DISTINCT" | "ALL" ] select_list select_clauses [ ordering ]
// An ordering at the end of a set operation is that of the whole, and is left for it.
static bool parse_select(Parser *p, Select *out) {
    TRY(expect(p, "SELECT"));
    out->distinct = at(p, "DISTINCT");
    take_any(p, "DISTINCT ALL");
    TRY(parse_select_list(p, out) && parse_select_clauses(p, out));
    if (!out->from.count) return unexpected(p, "'FROM'");
    if (!at(p, "ORDER")) return true;
    const Token *start = p->token;
    Ordering ordering = {0};
    TRY(parse_ordering_with_fetch(p, &ordering));
    if (at_set_operator(p, 0)) {
        out->ordering = ordering;
    } else {
        p->token = start;
    }
    return true;
}

// named_rowset = variable | dotted_name
static bool parse_named_rowset(Parser *p, Query *out) {
    const Token *start = p->token;
    out->kind = QUERY_NAMED;
    if (at(p, "SAMPLE") && peek(p, 1)->kind == TOKEN_VARIABLE) return refuse(p, "SAMPLE");
    if (at(p, "EXTERNAL") && token_is_name(peek(p, 1))) return refuse(p, "EXTERNAL data sources");
    if (start->kind == TOKEN_VARIABLE) {
        APPEND(p->arena, &out->name, token_name(advance(p)));
    } else if (token_is_name(start) && at_ahead(p, 1, ".") && peek(p, 2)->kind == TOKEN_VARIABLE) {
        return refuse(p, "a package's rowsets");
    } else {
        TRY(token_is_name(start) ? parse_dotted_name(p, &out->name) : unexpected(p, "a rowset"));
    }
    if (!at(p, "(")) return true;
    p->token = start;
    return refuse(p, "table-valued functions");
}

// simple_query = ( select | extract | values | named_rowset ) query_hints
bool usql_parse_simple_query(Parser *p, Query *out) {
    TRY(refuse_any(p, user_code) && refuse_any(p, sampling));
    if (at(p, "SELECT")) {
        TRY(parse_select(p, &out->select));
    } else if (at(p, "EXTRACT")) {
        out->kind = QUERY_EXTRACT;
        TRY(parse_extract(p, &out->extract));
    } else if (at(p, "VALUES")) {
        TRY(parse_values(p, out));
    } else if (p->token->kind == TOKEN_VARIABLE ||
               (token_is_name(p->token) && !usql_is_keyword(p->token->text, true))) {
        TRY(parse_named_rowset(p, out));
    } else {
        return unexpected(p, "a query, such as SELECT or EXTRACT");
    }
    return refuse_any(p, sampling) && skip_query_hints(p);
}

// matched_columns = "(" ( "*" | name { "," name } [ "," "*" ] ) ")"
static bool parse_matched_columns(Parser *p, SetTerm *term) {
    TRY(expect(p, "("));
    do {
        term->on_star = take(p, "*");
        if (!term->on_star) TRY(parse_name(p, PUSH(p->arena, &term->on)));
    } while (!term->on_star && take(p, ","));
    return expect(p, ")");
}

// set_options = [ "DISTINCT" | "ALL" ] [ "BY" "NAME" [ "ON" matched_columns ] ]
//               [ "WITH" "DISJOINT" "(" names ")" ]
bool usql_parse_set_options(Parser *p, SetTerm *term) {
    bool outer = term->kind == SET_OUTER_UNION;
    term->all = !take(p, "DISTINCT") && (take(p, "ALL") || outer);
    term->by_name = outer || at(p, "BY");
    if (term->by_name) {
        TRY(expect(p, "BY NAME"));
        if (take(p, "ON")) TRY(parse_matched_columns(p, term));
    }
    return !take(p, "WITH DISJOINT") || skip_parentheses(p);
}

// query = set_operations [ ordering ] query_hints
bool usql_parse_query(Parser *p, Query **out) {
    TRY(parse_set_operations(p, out));
    if (at(p, "ORDER")) TRY(parse_ordering_with_fetch(p, query_ordering(p, out, false)));
    return refuse_any(p, sampling) && skip_query_hints(p);
}

// rowset = "(" query ")" | named_rowset
bool usql_parse_rowset(Parser *p, Query **out) {
    if (at(p, "(")) return parse_query_in_parentheses(p, out);
    *out = query_new(p, QUERY_NAMED);
    return parse_named_rowset(p, *out);
}

// source = rowset [ "AS" name [ "(" names ")" ] ]
bool usql_parse_source(Parser *p, FromItem *out) {
    TRY(usql_parse_rowset(p, &out->source));
    bool needs_names = out->source->kind == QUERY_VALUES;
    if (needs_names || at(p, "AS")) {
        TRY(expect(p, "AS") && parse_name(p, &out->alias));
        if (needs_names || at(p, "(")) TRY(parse_names_in_parentheses(p, &out->column_aliases));
    }
    if (token_is_name(p->token) && (at_any_ahead(p, 1, "; , ) ON WHERE GROUP ORDER") ||
                                    at_any_ahead(p, 1, "INNER LEFT RIGHT FULL CROSS"))) {
        report_unexpected(p, "'AS' or the next clause");
        if (!p->diag->hint[0]) diag_hint(p->diag, "Put AS before an alias.");
        return false;
    }
    return refuse_any(p, sampling);
}

bool usql_refuse_source_operators(Parser *p, FromItems *items) {
    static const Refusal operators[] = {
        {"CROSS APPLY", NULL}, {"OUTER APPLY", NULL}, {"PIVOT", NULL}, {"UNPIVOT", NULL}, {0}};
    (void)items;
    return refuse_any(p, operators);
}

// group_by = expressions
bool usql_parse_group_by(Parser *p, Select *out) {
    static const Refusal groupings[] = {
        {"GROUPING SETS", NULL}, {"ROLLUP (", "ROLLUP"}, {"CUBE (", "CUBE"}, {0}};
    do {
        TRY(refuse_any(p, groupings) && parse_expression(p, PUSH(p->arena, &out->group_by)));
    } while (take(p, ","));
    return true;
}
