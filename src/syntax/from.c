// The FROM clause: sources, and the joins between them.
#include "syntax/parser.h"

static const Refusal source_operators[] = {
    {"CROSS APPLY", NULL}, {"OUTER APPLY", NULL}, {"PIVOT", NULL}, {"UNPIVOT", NULL}, {0}};

static bool parse_joins(Parser *p, Select *out, bool after_comma);

static bool at_join(const Parser *p) {
    if (at_any(p, "INNER LEFT RIGHT FULL CROSS OUTER")) return !at(p, "OUTER UNION");
    ptrdiff_t hints = 0;
    while (at_any_ahead(p, hints, p->grammar->join_hints)) hints++;
    return at_any_ahead(p, hints, p->grammar->join_words);
}

// source = "(" source joins ")" | the language's source
// The list of items leans left, so it can hold joins in parentheses only at its start.
static bool parse_source(Parser *p, Select *out) {
    if (at(p, "(") && !at_query(p, 1)) {
        if (out->from.count) return refuse(p, "parentheses around a join on the right of another");
        TRY(expect(p, "(") && parser_enter(p));
        TRY(parse_source(p, out) && parse_joins(p, out, false) && expect(p, ")"));
        parser_leave(p);
    } else {
        FromItem *item = PUSH(p->arena, &out->from);
        item->pos = p->token->pos;
        TRY(p->grammar->source(p, item));
    }
    return refuse_any(p, source_operators);
}

// join_operator = [ "INNER" | "CROSS" | [ "LEFT" | "RIGHT" | "FULL" ] [ "OUTER" ] ] { hint } "JOIN"
//               | [ "LEFT" | "RIGHT" ] { hint } ( "SEMIJOIN" | "ANTISEMIJOIN" )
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

// In `a JOIN b JOIN c ON x ON y`, only the second ON shows that the first was not forgotten.
static bool reject_join_without_on(Parser *p) {
    const Token *place = p->token;
    Select ignored = {0};
    bool nested = at_join(p) && parser_enter(p) && parse_joins(p, &ignored, false) && at(p, "ON");
    if (!nested && p->token != place && p->diag->code == E_UNSUPPORTED) return false;
    p->token = place;
    return nested ? refuse(p, "a join between another and its ON") : unexpected(p, "'ON'");
}

// joins = { join_operator source [ "ON" expression ] }
static bool parse_joins(Parser *p, Select *out, bool after_comma) {
    while (at_join(p)) {
        JoinKind kind;
        TRY(parse_join_operator(p, &kind));
        // A comma binds looser than JOIN. Only these kinds can tell the difference.
        if (after_comma && (kind == JOIN_RIGHT || kind == JOIN_FULL || kind == JOIN_RIGHT_SEMI ||
                            kind == JOIN_RIGHT_ANTI)) {
            return refuse(p, "a RIGHT or FULL join after a comma in FROM");
        }
        TRY(parse_source(p, out));
        FromItem *item = &out->from.items[out->from.count - 1];
        item->join = kind;
        if (kind == JOIN_CROSS) continue;
        if (!take(p, "ON")) return reject_join_without_on(p);
        TRY(parse_expression(p, &item->on) && refuse_any(p, source_operators));
    }
    return true;
}

// from = source joins { "," source joins }
bool parse_from(Parser *p, Select *out) {
    TRY(parse_source(p, out) && parse_joins(p, out, false));
    while (take(p, ",")) {
        TRY(parse_source(p, out));
        out->from.items[out->from.count - 1].join = JOIN_CROSS;
        TRY(parse_joins(p, out, true));
    }
    return true;
}
