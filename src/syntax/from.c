// The FROM clause: sources, and the joins between them.
#include "syntax/parser.h"

static bool parse_joins(Parser *p, FromItems *out);

static bool at_join(const Parser *p) {
    if (at_any(p, "INNER LEFT RIGHT FULL CROSS OUTER")) return !at(p, "OUTER UNION");
    ptrdiff_t hints = 0;
    while (at_any_ahead(p, hints, p->grammar->join_hints)) hints++;
    return at_any_ahead(p, hints, p->grammar->join_words);
}

bool at_as_of(const Parser *p) {
    ptrdiff_t word = at(p, "FOR");
    return at_any_ahead(p, word, "VERSION TIMESTAMP SYSTEM_VERSION SYSTEM_TIME") &&
           at_ahead(p, word + 1, "AS OF");
}

// as_of = [ "FOR" ] ( "VERSION" | "SYSTEM_VERSION" | "TIMESTAMP" | "SYSTEM_TIME" ) "AS" "OF"
// operand
bool parse_as_of(Parser *p, const AsOf **out) {
    take(p, "FOR");
    AsOf *as_of = CLONE(p->arena, (AsOf){.by_time = at_any(p, "TIMESTAMP SYSTEM_TIME")});
    *out = as_of;
    advance(p);
    TRY(expect(p, "AS OF") && parser_enter(p) && p->grammar->operand(p, &as_of->value));
    parser_leave(p);
    return true;
}

// source = "(" source joins ")" | the language's source
static bool parse_source(Parser *p, FromItems *out) {
    if (at(p, "(") && !at_query(p, 1)) {
        TRY(expect(p, "(") && parser_enter(p));
        TRY(parse_source(p, out) && parse_joins(p, out) && expect(p, ")"));
        parser_leave(p);
    } else {
        FromItem *item = PUSH(p->arena, out);
        item->pos = p->token->pos;
        TRY(p->grammar->source(p, item));
    }
    return true;
}

static FromItem joined(FromItems items, JoinKind kind, Node *on) {
    FromItem item = items.items[0];
    if (items.count > 1) item = (FromItem){.pos = item.pos, .nested = items};
    item.join = kind;
    item.on = on;
    return item;
}

// join_operator = [ "INNER" | "CROSS" | [ "LEFT" | "RIGHT" | "FULL" ] [ "OUTER" ] ] { hint } "JOIN"
//               | [ "LEFT" | "RIGHT" ] { hint } ( "SEMIJOIN" | "ANTISEMIJOIN" )
//               | ( "CROSS" | "OUTER" ) "APPLY"
static bool parse_join_operator(Parser *p, JoinKind *out) {
    static const struct {
        const char *phrase;
        JoinKind kind;
        bool may_be_semi;
    } prefixes[] = {
        {"INNER", JOIN_INNER, false},       {"CROSS", JOIN_CROSS, false},
        {"LEFT OUTER", JOIN_LEFT, false},   {"LEFT", JOIN_LEFT, true},
        {"RIGHT OUTER", JOIN_RIGHT, false}, {"RIGHT", JOIN_RIGHT, true},
        {"FULL OUTER", JOIN_FULL, false},   {"FULL", JOIN_FULL, false},
        {"OUTER", JOIN_LEFT, false},        {"", JOIN_INNER, true},
    };
    if (at_ahead(p, 1, "APPLY") && at_any(p, "CROSS OUTER")) {
        *out = at(p, "CROSS") ? JOIN_CROSS_APPLY : JOIN_OUTER_APPLY;
        return advance(p) && expect(p, "APPLY");
    }
    size_t i = 0;
    while (!take(p, prefixes[i].phrase)) i++;
    *out = prefixes[i].kind;
    while (at_any(p, p->grammar->join_hints)) advance(p);
    if (at(p, "JOIN") || !prefixes[i].may_be_semi || !at_any(p, p->grammar->join_words)) {
        return expect(p, "JOIN");
    }
    if (at(p, "SEMIJOIN")) {
        *out = *out == JOIN_RIGHT ? JOIN_RIGHT_SEMI : JOIN_LEFT_SEMI;
    } else {
        *out = *out == JOIN_RIGHT ? JOIN_RIGHT_ANTI : JOIN_LEFT_ANTI;
    }
    advance(p);
    return true;
}

// on = joins "ON" expression
// In `a JOIN b JOIN c ON x ON y`, only the second ON shows that the first was not forgotten.
static bool parse_on(Parser *p, FromItems *right, Node **out) {
    const Token *place = p->token;
    TRY(parser_enter(p) && parse_joins(p, right));
    parser_leave(p);
    if (take(p, "ON")) return parse_expression(p, out);
    p->token = place;
    return unexpected(p, "'ON'");
}

// joins = after_source { join_operator source [ on ] after_source }
static bool parse_joins(Parser *p, FromItems *out) {
    TRY(p->grammar->after_source(p, out));
    while (at_join(p)) {
        JoinKind kind;
        FromItems right = {0};
        Node *on = NULL;
        TRY(parse_join_operator(p, &kind) && parse_source(p, &right));
        if (kind != JOIN_CROSS && kind < JOIN_CROSS_APPLY) TRY(parse_on(p, &right, &on));
        APPEND(p->arena, out, joined(right, kind, on));
        TRY(p->grammar->after_source(p, out));
    }
    return true;
}

// from = source joins { "," source joins }
bool parse_from(Parser *p, FromItems *out) {
    TRY(parse_source(p, out) && parse_joins(p, out));
    while (take(p, ",")) {
        FromItems right = {0};
        TRY(parse_source(p, &right) && parse_joins(p, &right));
        APPEND(p->arena, out, joined(right, JOIN_CROSS, NULL));
    }
    return true;
}
