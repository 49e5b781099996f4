// T-SQL's SELECT, with its common tables.
#include "tsql/parse/rules.h"

static bool is_alias(const Token *token) {
    return token_is_name(token) || (token->value && token->value->type.kind == TYPE_STRING);
}

static Name alias_of(const Token *token) {
    return token->value ? (Name){token->value->text, token->pos} : token_name(token);
}

// select_item = alias "=" expression | expression [ [ "AS" ] alias ]
// alias = name | string
bool tsql_parse_select_item(Parser *p, SelectItem *out) {
    if (p->token->kind == TOKEN_VARIABLE && (at_ahead(p, 1, "=") || at_ahead(p, 2, "="))) {
        return refuse(p, "assigning to variables");
    }
    if (is_alias(p->token) && at_ahead(p, 1, "=")) {
        out->alias = alias_of(advance(p));
        return expect(p, "=") && parse_expression(p, &out->value);
    }
    TRY(parse_expression(p, &out->value));
    if (out->value->kind == NODE_STAR) return true;
    if (take(p, "AS") && !is_alias(p->token)) return parse_name(p, &out->alias);
    if (is_alias(p->token)) out->alias = alias_of(advance(p));
    return true;
}

// top = "(" expression ")" | number
static bool parse_top(Parser *p, Node **out) {
    static const Refusal refusals[] = {
        {"PERCENT", "TOP ... PERCENT"}, {"WITH TIES", "TOP ... WITH TIES"}, {0}};
    if (p->token->value && type_is_number(p->token->value->type)) {
        const Token *number = advance(p);
        *out = node_literal(p, *number->value, number->pos);
    } else {
        if (at(p, "( SELECT")) return refuse(p, "subqueries in expressions");
        TRY(expect(p, "(") && parse_expression(p, out) && expect(p, ")"));
    }
    TRY(refuse_any(p, refusals));
    return (*out)->kind != NODE_LITERAL || !(*out)->value.type.scale ||
           FAIL(p->diag, E_INVALID, (*out)->pos, "TOP needs a whole number");
}

// simple_query = "SELECT" [ "DISTINCT" | "ALL" ] [ "TOP" top ] select_body | values
bool tsql_parse_simple_query(Parser *p, Query *out) {
    static const Refusal changes[] = {
        {"INSERT", NULL}, {"UPDATE", NULL}, {"DELETE", NULL}, {"MERGE", NULL}, {0}};
    if (at(p, "VALUES") && at_ahead(p, -1, "(")) return parse_values(p, out);
    TRY(refuse_any(p, changes) && expect(p, "SELECT"));
    out->select.distinct = at(p, "DISTINCT");
    take_any(p, "DISTINCT ALL");
    if (take(p, "TOP")) TRY(parse_top(p, &out->select.ordering.fetch));
    return parse_select_body(p, &out->select) && (!at(p, "INTO") || refuse(p, "SELECT INTO"));
}

// set_options = [ "ALL" ], after UNION alone
bool tsql_parse_set_options(Parser *p, SetTerm *term) {
    term->all = term->kind == SET_UNION && take(p, "ALL");
    return term->kind != SET_OUTER_UNION ||
           FAIL(p->diag, E_SYNTAX, term->pos, "only U-SQL has OUTER UNION");
}

static bool reads_table(const Query *query, Str name);

static bool items_read_table(FromItems items, Str name) {
    EACH (item, items) {
        if (item->source && reads_table(item->source, name)) return true;
        if (items_read_table(item->nested, name)) return true;
    }
    return false;
}

static bool reads_table(const Query *query, Str name) {
    EACH (common, query->with) {
        if (str_equal_fold(common->name.text, name)) return false;
        if (reads_table(common->query, name)) return true;
    }
    if (items_read_table(query->select.from, name)) return true;
    EACH (term, query->terms) {
        if (reads_table(term->query, name)) return true;
    }
    return query->name.count == 1 && str_equal_fold(query->name.items[0].text, name);
}

// common_table = name [ "(" names ")" ] "AS" "(" query ")"
static bool parse_common_table(Parser *p, CommonTable *out) {
    TRY(parse_name(p, &out->name));
    if (at(p, "(")) TRY(parse_names_in_parentheses(p, &out->column_aliases));
    TRY(expect(p, "AS") && parse_query_in_parentheses(p, &out->query));
    return !reads_table(out->query, out->name.text) ||
           fail_unsupported(p->diag, out->name.pos, "recursive common table expressions");
}

// query = [ "WITH" common_table { "," common_table } ] set_operations [ ordering ] query_hints
bool tsql_parse_query(Parser *p, Query **out) {
    static const Refusal formats[] = {{"FOR XML", NULL}, {"FOR JSON", NULL}, {0}};
    Query head = {0};
    if (take(p, "WITH")) {
        do {
            TRY(parse_common_table(p, PUSH(p->arena, &head.with)));
        } while (take(p, ","));
    }
    bool in_parentheses = at(p, "(");
    TRY(parse_set_operations(p, out));
    if (at(p, "ORDER")) TRY(parse_ordering(p, query_ordering(p, out, in_parentheses)));
    EACH (inner, (*out)->with) APPEND(p->arena, &head.with, *inner);
    (*out)->with = head.with;
    return refuse_any(p, formats) && skip_query_hints(p);
}

static bool at_table_hints(const Parser *p) {
    return at(p, "(") && at_any_ahead(p, 1, "NOLOCK READUNCOMMITTED READCOMMITTED TABLOCK");
}

static const char *unsupported_table(const Parser *p, Names name) {
    if (at(p, "(") && !at_table_hints(p)) return "table-valued functions";
    return str_starts_with(name.items[name.count - 1].text, STR("#")) ? "temporary tables" : NULL;
}

static bool parse_table(Parser *p, Query **out) {
    static const Refusal functions[] = {
        {"OPENROWSET (", "OPENROWSET"}, {"OPENJSON (", "OPENJSON"}, {0}};
    if (p->token->kind == TOKEN_VARIABLE) return refuse(p, "table variables");
    if (!token_is_name(p->token)) return unexpected(p, "a table");
    *out = query_new(p, QUERY_NAMED);
    TRY(refuse_any(p, functions) && parse_dotted_name(p, &(*out)->name));
    const char *unsupported = unsupported_table(p, (*out)->name);
    return !unsupported || fail_unsupported(p->diag, (*out)->pos, unsupported);
}

// source = "(" query ")" [ "AS" ] name [ "(" names ")" ]
//        | dotted_name [ [ "AS" ] name ] [ [ "WITH" ] "(" hints ")" ]
bool tsql_parse_source(Parser *p, FromItem *out) {
    static const Refusal refusals[] = {{"TABLESAMPLE", NULL}, {"FOR SYSTEM_TIME", NULL}, {0}};
    if (at(p, "(")) {
        TRY(parse_query_in_parentheses(p, &out->source));
        if (!take(p, "AS") && !token_is_name(p->token)) return unexpected(p, "an alias");
        TRY(parse_name(p, &out->alias));
        return !at(p, "(") || parse_names_in_parentheses(p, &out->column_aliases);
    }
    TRY(parse_table(p, &out->source) && refuse_any(p, refusals));
    if (take(p, "AS") || token_is_name(p->token)) TRY(parse_name(p, &out->alias));
    TRY(refuse_any(p, refusals));
    if (at(p, "WITH (")) return expect(p, "WITH") && skip_parentheses(p);
    return !at_table_hints(p) || skip_parentheses(p);
}
