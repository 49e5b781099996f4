// U-SQL's query expressions.
#include "syntax/limits.h"
#include "usql/parse/rules.h"

// column_def = name type
bool usql_parse_column_def(Parser *p, ColumnDef *out) {
    return parse_name(p, &out->name) && usql_parse_type(p, &out->type, &out->written);
}

// column_defs = column_def { "," column_def }
bool usql_parse_column_defs(Parser *p, ColumnDefs *out) {
    do {
        TRY(usql_parse_column_def(p, PUSH(p->arena, out)));
    } while (take(p, ",") && !at_any(p, ") USING"));
    return true;
}

// table_type_columns = ( variable | name [ "." [ [ name ] "." ] name ] ) "." "*"
static bool parse_table_type_columns(Parser *p, ColumnDef *out) {
    out->name.pos = p->token->pos;
    if (p->token->kind == TOKEN_VARIABLE) {
        APPEND(p->arena, &out->table_type, token_name(advance(p)));
        return expect(p, ". *");
    }
    do {
        Name *part = PUSH(p->arena, &out->table_type);
        if (out->table_type.count != 2 || !at(p, ".")) TRY(parse_name(p, part));
        TRY(expect(p, "."));
    } while (out->table_type.count < 3 && !at(p, "*"));
    return expect(p, "*");
}

// extracted = column_def | name "=" "FILE" "." property "(" ")" | table_type_columns
static bool parse_extracted(Parser *p, ColumnDef *out) {
    if (at_ahead(p, 1, ".")) return parse_table_type_columns(p, out);
    if (!at_ahead(p, 1, "=")) return usql_parse_column_def(p, out);
    TRY(parse_name(p, &out->name) && expect(p, "= FILE ."));
    if (!at_any(p, "URI LENGTH MODIFIED CREATED")) {
        return unexpected(p, "URI, LENGTH, MODIFIED or CREATED");
    }
    out->file_property = token_name(advance(p));
    return expect(p, "( )");
}

// extract = "EXTRACT" extracted { "," extracted } [ "," ] "FROM" expressions promises
//           "USING" expression
static bool parse_extract(Parser *p, Extract *out) {
    TRY(expect(p, "EXTRACT"));
    do {
        TRY(check_column_count(out->columns.count + 1, p->token->pos, p->diag));
        TRY(parse_extracted(p, PUSH(p->arena, &out->columns)));
    } while (take(p, ",") && !at(p, "FROM"));
    TRY((take(p, "FROM") || unexpected(p, "',' or 'FROM'")) && parse_expressions(p, &out->paths));
    return usql_skip_promises(p) && expect(p, "USING") && parse_expression(p, &out->extractor);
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

// method = [ "ON" names ] ( "ANY" | "UNIFORM" | "UNIVERSE" | "DISTINCT" ) "(" expressions ")"
//          [ "WITH" "WEIGHT" "AS" name ]
static bool parse_sample_method(Parser *p, Sample *out) {
    if (take(p, "ON")) {
        TRY(parse_names(p, &out->keys));
        out->method = at(p, "DISTINCT") ? SAMPLE_DISTINCT : SAMPLE_UNIVERSE;
        TRY(take_any(p, "UNIVERSE DISTINCT") || unexpected(p, "UNIVERSE or DISTINCT"));
    } else {
        out->method = at(p, "ANY") ? SAMPLE_ANY : SAMPLE_UNIFORM;
        TRY(take_any(p, "ANY UNIFORM") || unexpected(p, "ANY or UNIFORM"));
    }
    TRY(expect(p, "(") && parse_expression(p, &out->size));
    if (out->method == SAMPLE_DISTINCT) TRY(expect(p, ",") && parse_expression(p, &out->least));
    TRY(expect(p, ")"));
    return out->method == SAMPLE_ANY || !take(p, "WITH") ||
           (expect(p, "WEIGHT AS") && parse_name(p, &out->weight));
}

// sampling = "SAMPLE" method
static bool parse_sampling(Parser *p, Query *query) {
    Query *input = CLONE(p->arena, *query);
    *query = (Query){.kind = QUERY_SAMPLE, .pos = advance(p)->pos};
    APPEND(p->arena, &query->inputs, input);
    return parse_sample_method(p, &query->sample);
}

// sample = "SAMPLE" input method
static bool parse_sample(Parser *p, Query *out) {
    out->kind = QUERY_SAMPLE;
    return expect(p, "SAMPLE") && usql_parse_input(p, out) && parse_sample_method(p, &out->sample);
}

// A table or function may be named as a word that starts a query.
static bool at_query_word(const Parser *p, const char *words) {
    return at_any(p, words) && !at_any_ahead(p, 1, ". ; )");
}

// A keyword in the wrong case is no table's name.
static bool at_named_rowset(const Parser *p) {
    return p->token->kind == TOKEN_VARIABLE ||
           (token_is_name(p->token) &&
            (!usql_is_keyword(p->token->text, true) || at_any_ahead(p, 1, ". ; )")));
}

// simple_query = ( select | extract | values | sample | operator | named_rowset ) [ sampling ]
//                query_hints
// Like an ordering, a sampling at the end of a set operation is that of the whole.
bool usql_parse_simple_query(Parser *p, Query *out) {
    if (at(p, "SELECT")) {
        TRY(parse_select(p, &out->select));
    } else if (at(p, "EXTRACT")) {
        out->kind = QUERY_EXTRACT;
        TRY(parse_extract(p, &out->extract));
    } else if (at(p, "VALUES")) {
        TRY(parse_values(p, out));
    } else if (at_query_word(p, "SAMPLE")) {
        TRY(parse_sample(p, out));
    } else if (at_query_word(p, "PROCESS REDUCE COMBINE")) {
        TRY(usql_parse_operator(p, out));
    } else if (at_named_rowset(p)) {
        TRY(usql_parse_named_rowset(p, out));
    } else {
        return unexpected(p, "a query, such as SELECT or EXTRACT");
    }
    if (at(p, "SAMPLE") && at_set_operator(p, 3 + (ptrdiff_t)peek(p, 2)->span)) {
        TRY(parse_sampling(p, out));
    }
    return skip_query_hints(p);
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

// query = set_operations [ ordering ] [ sampling ] query_hints
bool usql_parse_query(Parser *p, Query **out) {
    TRY(parse_set_operations(p, out));
    if (at(p, "ORDER")) TRY(parse_ordering_with_fetch(p, query_ordering(p, out, false)));
    return (!at(p, "SAMPLE") || parse_sampling(p, *out)) && skip_query_hints(p);
}

// group_by = expressions
bool usql_parse_group_by(Parser *p, Select *out) { return parse_expressions(p, &out->group_by); }
