// The clauses of a query, but for FROM, and the set operations between queries.
#include "syntax/limits.h"
#include "syntax/parser.h"

Query *query_new(Parser *p, QueryKind kind) {
    return CLONE(p->arena, (Query){.kind = kind, .pos = p->token->pos});
}

bool at_set_operator(const Parser *p, ptrdiff_t ahead) {
    return at_any_ahead(p, ahead, "UNION INTERSECT EXCEPT") || at_ahead(p, ahead, "OUTER UNION");
}

// In `((SELECT ...) x`, what stands at `x` tells a query from a join or a scalar.
bool at_query(const Parser *p, ptrdiff_t ahead) {
    for (int open = 0; open < MOST_DEPTH && at_ahead(p, ahead, "("); open++, ahead++) {
        ptrdiff_t after = ahead + (ptrdiff_t)peek(p, ahead)->span + 1;
        if (!at_ahead(p, after, ")")) {
            return at_set_operator(p, after) || at_ahead(p, after, "ORDER BY");
        }
    }
    return at_any_ahead(p, ahead, p->grammar->query_words) || at_set_operator(p, ahead + 1);
}

bool parse_query_in_parentheses(Parser *p, Query **out) {
    TRY(expect(p, "(") && parser_enter(p) && p->grammar->query(p, out));
    parser_leave(p);
    return expect(p, ")");
}

// primary_query = "(" query ")" | simple_query
static bool parse_primary_query(Parser *p, Query **out) {
    if (at(p, "(")) return parse_query_in_parentheses(p, out);
    *out = query_new(p, QUERY_SELECT);
    return p->grammar->simple_query(p, *out);
}

static bool take_set_operator(Parser *p, bool intersecting, SetTerm *term) {
    static const char *const phrases[] = {[SET_UNION] = "UNION",
                                          [SET_OUTER_UNION] = "OUTER UNION",
                                          [SET_INTERSECT] = "INTERSECT",
                                          [SET_EXCEPT] = "EXCEPT"};
    for (SetKind kind = 0; kind < COUNT_OF(phrases); kind++) {
        *term = (SetTerm){.pos = p->token->pos, .kind = kind};
        if ((kind == SET_INTERSECT) == intersecting && take(p, phrases[kind])) return true;
    }
    return false;
}

static bool parse_chain(Parser *p, bool intersecting, Query **out);

static bool parse_term(Parser *p, bool intersecting, Query **out) {
    return intersecting ? parse_primary_query(p, out) : parse_chain(p, true, out);
}

// set_operations = intersection { ( [ "OUTER" ] "UNION" | "EXCEPT" ) set_options intersection }
// intersection = primary_query { "INTERSECT" set_options primary_query }
static bool parse_chain(Parser *p, bool intersecting, Query **out) {
    TRY(parse_term(p, intersecting, out));
    Query *chain = NULL;
    for (SetTerm term; take_set_operator(p, intersecting, &term);) {
        if (!chain) {
            chain = CLONE(p->arena, (Query){.kind = QUERY_SET, .pos = (*out)->pos});
            APPEND(p->arena, &chain->terms, (SetTerm){.pos = chain->pos, .query = *out});
            *out = chain;
        }
        TRY(p->grammar->set_options(p, &term) && parse_term(p, intersecting, &term.query));
        APPEND(p->arena, &chain->terms, term);
    }
    return true;
}

bool parse_set_operations(Parser *p, Query **out) { return parse_chain(p, false, out); }

// select_list = item { "," item }
// item = "*" | select_item
bool parse_select_list(Parser *p, Select *out) {
    do {
        SelectItem *item = PUSH(p->arena, &out->items);
        TRY(check_column_count(out->items.count, p->token->pos, p->diag));
        if (at(p, "*")) {
            item->value = node_new(p, NODE_STAR, advance(p)->pos);
        } else {
            TRY(p->grammar->select_item(p, item));
        }
    } while (take(p, ","));
    return true;
}

// select_clauses = [ "FROM" from ] [ "WHERE" expression ] [ "GROUP" "BY" group_by ]
//                  [ "HAVING" expression ]
bool parse_select_clauses(Parser *p, Select *out) {
    if (take(p, "FROM")) TRY(parse_from(p, &out->from));
    if (take(p, "WHERE")) TRY(parse_expression(p, &out->where));
    if (take(p, "GROUP")) TRY(expect(p, "BY") && p->grammar->group_by(p, out));
    return !take(p, "HAVING") || parse_expression(p, &out->having);
}

// values = "VALUES" row { "," row }
// row = "(" expressions ")"
bool parse_values(Parser *p, Query *out) {
    out->kind = QUERY_VALUES;
    TRY(expect(p, "VALUES"));
    do {
        Pos pos = p->token->pos;
        Nodes *row = PUSH(p->arena, &out->rows);
        TRY(expect(p, "(") && parse_expressions(p, row) && expect(p, ")"));
        if (row->count != out->rows.items[0].count) {
            return FAIL(p->diag, E_INVALID, pos,
                        "the number of values is %zu in this row, but %zu in the first", row->count,
                        out->rows.items[0].count);
        }
    } while (take(p, ","));
    return true;
}

bool take_direction(Parser *p) { return !take(p, "ASC") && take(p, "DESC"); }

// keys = "(" name [ "ASC" | "DESC" ] { "," ... } ")"
bool parse_index_keys(Parser *p, bool directed, KeyDefs *out) {
    TRY(expect(p, "("));
    do {
        KeyDef *key = PUSH(p->arena, out);
        TRY(parse_name(p, &key->column));
        key->descending = directed && take_direction(p);
    } while (take(p, ","));
    return expect(p, ")");
}

// order_by = "ORDER" "BY" key { "," key }
// key = expression [ "ASC" | "DESC" ]
bool parse_order_by(Parser *p, OrderItems *out) {
    TRY(expect(p, "ORDER BY"));
    do {
        OrderItem *item = PUSH(p->arena, out);
        TRY(parse_expression(p, &item->key));
        item->descending = take_direction(p);
    } while (take(p, ","));
    return true;
}

// ordering = order_by [ "OFFSET" expression rows ]
//            [ "FETCH" [ "FIRST" | "NEXT" ] expression [ rows ] [ "ONLY" ] ]
bool parse_ordering(Parser *p, Ordering *out) {
    TRY(parse_order_by(p, &out->keys));
    if (p->grammar->fetch_needs_offset && !at(p, "OFFSET")) return true;
    if (out->fetch && at_any(p, "OFFSET FETCH")) {
        return FAIL(p->diag, E_SYNTAX, p->token->pos, "a query with TOP takes no OFFSET or FETCH");
    }
    if (take(p, "OFFSET")) {
        TRY(parse_expression(p, &out->offset) && (take(p, "ROW") || expect(p, "ROWS")));
    }
    if (take(p, "FETCH")) {
        take_any(p, "FIRST NEXT");
        TRY(parse_expression(p, &out->fetch));
        take_any(p, "ROW ROWS");
        take(p, "ONLY");
    }
    return true;
}

Ordering *query_ordering(Parser *p, Query **query, bool in_parentheses) {
    Query *inner = *query;
    Ordering *own = inner->kind == QUERY_SELECT ? &inner->select.ordering
                    : inner->kind == QUERY_SET  ? &inner->ordering
                                                : NULL;
    if (own && !own->keys.count && !(own->fetch && in_parentheses)) return own;
    *query = query_new(p, QUERY_SELECT);
    Select *select = &(*query)->select;
    PUSH(p->arena, &select->items)->value = node_new(p, NODE_STAR, inner->pos);
    APPEND(p->arena, &select->from, (FromItem){.pos = inner->pos, .source = inner});
    return &select->ordering;
}

// query_hints = [ "OPTION" "(" ... ")" ]
bool skip_query_hints(Parser *p) { return !take(p, "OPTION") || skip_parentheses(p); }
