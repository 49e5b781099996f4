// Rowsets, and the items of U-SQL's FROM clause.
#include "usql/parse/rules.h"

// object_name = variable | dotted_name
bool usql_parse_object_name(Parser *p, Names *out) {
    Name variable;
    if (!usql_take_variable(p, &variable)) return parse_dotted_name(p, out);
    APPEND(p->arena, out, variable);
    return true;
}

// named_rowset = external_rowset | object_name [ module_arguments | as_of ]
bool usql_parse_named_rowset(Parser *p, Query *out) {
    if (at(p, "EXTERNAL") && token_is_name(peek(p, 1))) return usql_parse_external_rowset(p, out);
    if (p->token->kind != TOKEN_VARIABLE && !token_is_name(p->token)) {
        return unexpected(p, "a rowset");
    }
    TRY(usql_parse_object_name(p, &out->name));
    out->kind = at(p, "(") ? QUERY_CALL : QUERY_NAMED;
    if (at_as_of(p)) return parse_as_of(p, &out->as_of);
    return out->kind == QUERY_NAMED || usql_parse_module_arguments(p, &out->arguments);
}

// rowset = "(" query ")" | named_rowset
bool usql_parse_rowset(Parser *p, Query **out) {
    if (at(p, "(")) return parse_query_in_parentheses(p, out);
    *out = query_new(p, QUERY_NAMED);
    return usql_parse_named_rowset(p, *out);
}

// alias = [ "AS" name [ "(" names ")" ] ]
static bool parse_alias(Parser *p, FromItem *out) {
    bool needs_names = out->source->kind == QUERY_VALUES;
    if (!needs_names && !at(p, "AS")) return true;
    TRY(expect(p, "AS") && parse_name(p, &out->alias));
    return !(needs_names || at(p, "(")) || parse_names_in_parentheses(p, &out->column_aliases);
}

// input = rowset alias
bool usql_parse_input(Parser *p, Query *query) {
    FromItem item = {.pos = p->token->pos};
    TRY(usql_parse_rowset(p, &item.source) && parse_alias(p, &item));
    Query *input = item.source;
    if (item.column_aliases.count) {
        input = CLONE(p->arena, (Query){.kind = QUERY_SELECT, .pos = item.pos});
        PUSH(p->arena, &input->select.items)->value = node_new(p, NODE_STAR, item.pos);
        APPEND(p->arena, &input->select.from, item);
    }
    APPEND(p->arena, &query->inputs, input);
    return true;
}

// typed_alias = "AS" name [ "(" name [ type ] { "," name [ type ] } ")" ]
static bool parse_typed_alias(Parser *p, FromItem *out) {
    bool needs_types = out->source->kind == QUERY_APPLIER;
    TRY(expect(p, "AS") && parse_name(p, &out->alias));
    if (!needs_types && !at(p, "(")) return true;
    TRY(expect(p, "("));
    do {
        ColumnDef *column = PUSH(p->arena, &out->source->columns);
        bool has_type = needs_types || !at_any_ahead(p, 1, ", )");
        TRY(has_type ? usql_parse_column_def(p, column) : parse_name(p, &column->name));
        APPEND(p->arena, &out->column_aliases, column->name);
    } while (take(p, ","));
    return expect(p, ")");
}

// applied = values alias | "EXPLODE" "(" expression ")" typed_alias
//         | [ "USING" ] expression typed_alias promises
static bool parse_applied(Parser *p, FromItem *out) {
    Query *query = out->source = query_new(p, at(p, "EXPLODE") ? QUERY_EXPLODE : QUERY_APPLIER);
    if (at(p, "VALUES")) return parse_values(p, query) && parse_alias(p, out);
    Node **argument = PUSH(p->arena, &query->arguments);
    if (take(p, "EXPLODE")) {
        return expect(p, "(") && parse_expression(p, argument) && expect(p, ")") &&
               parse_typed_alias(p, out);
    }
    if (at(p, "explode") || at(p, "Explode")) return unexpected(p, "'EXPLODE'");
    take(p, "USING");
    return parse_expression(p, argument) && parse_typed_alias(p, out) && usql_skip_promises(p);
}

// pivoted = expression "AS" name
// unpivoted = [ ( variable | name ) "." ] name
static bool parse_pivot_value(Parser *p, Pivot *out) {
    if (out->aggregate) {
        TRY(parse_expression(p, PUSH(p->arena, &out->keys)) && expect(p, "AS"));
    } else if (at_ahead(p, 1, ".")) {
        p->token += 2;
    }
    return parse_name(p, PUSH(p->arena, &out->values));
}

// pivot = "PIVOT" "(" call "FOR" column "IN" "(" pivoted { "," pivoted } ")" ")"
//       | "UNPIVOT" [ ( "INCLUDE" | "EXCLUDE" ) "NULLS" ]
//         "(" name "FOR" column "IN" "(" unpivoted { "," unpivoted } ")" ")"
static bool parse_pivot(Parser *p, Pivot *out) {
    if (take(p, "PIVOT")) {
        TRY(expect(p, "(") && parse_expression(p, &out->aggregate));
    } else {
        TRY(expect(p, "UNPIVOT"));
        out->includes_nulls = !take(p, "EXCLUDE NULLS") && take(p, "INCLUDE NULLS");
        TRY(expect(p, "(") && parse_name(p, &out->value_column));
    }
    TRY(expect(p, "FOR") && usql_parse_operand(p, &out->column) && expect(p, "IN ("));
    do {
        TRY(parse_pivot_value(p, out));
    } while (take(p, ","));
    return expect(p, ") )");
}

// pivots = { pivot [ "AS" name ] }
static bool parse_pivots(Parser *p, FromItem *out) {
    while (at_any(p, "PIVOT UNPIVOT")) {
        Pivot *pivot = NEW(p->arena, Pivot);
        *out = (FromItem){
            .pos = p->token->pos, .nested = {CLONE(p->arena, *out), 1, 1}, .pivot = pivot};
        TRY(parser_check_depth(p, p->deepest - p->depth + 1, out->pos) && parse_pivot(p, pivot));
        if (take(p, "AS")) TRY(parse_name(p, &out->alias));
    }
    return true;
}

// source = applied | rowset alias pivots
bool usql_parse_source(Parser *p, FromItem *out) {
    if (at_ahead(p, -1, "APPLY") && !at(p, "(")) return parse_applied(p, out);
    TRY(usql_parse_rowset(p, &out->source) && parse_alias(p, out) && parse_pivots(p, out));
    if (!token_is_name(p->token) ||
        !at_any_ahead(p, 1, "; , ) ON WHERE GROUP ORDER INNER LEFT RIGHT FULL CROSS")) {
        return true;
    }
    report_unexpected(p, "'AS' or the next clause");
    if (!p->diag->hint[0]) diag_hint(p->diag, "Put AS before an alias.");
    return false;
}

// In `(@rows) AS r` the parentheses were taken for those around a join.
bool usql_parse_late_alias(Parser *p, FromItems *items) {
    FromItem *last = &items->items[items->count - 1];
    return !last->source || last->alias.text.len || last->on || parse_alias(p, last);
}
