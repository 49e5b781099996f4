// What may follow a call: WITHIN GROUP and OVER.
#include "syntax/parser.h"

// bound = "CURRENT" "ROW" | ( "UNBOUNDED" | number ) ( "PRECEDING" | "FOLLOWING" )
static bool parse_bound(Parser *p, const Over *over, int64_t *out) {
    if (take(p, "CURRENT")) return expect(p, "ROW");
    bool unbounded = take(p, "UNBOUNDED");
    if (!unbounded) {
        if (over->frame == FRAME_RANGE || at(p, "-"))
            return unexpected(p, "UNBOUNDED or CURRENT ROW");
        TRY(parse_whole_number(p, out));
    }
    if (take(p, "PRECEDING")) {
        *out = unbounded ? FRAME_START : -*out;
        return true;
    }
    if (unbounded) *out = FRAME_END;
    return take(p, "FOLLOWING") || unexpected(p, "PRECEDING or FOLLOWING");
}

// frame = ( "ROWS" | "RANGE" ) ( bound | "BETWEEN" bound "AND" bound )
static bool parse_frame(Parser *p, Over *out) {
    out->frame = at(p, "ROWS") ? FRAME_ROWS : FRAME_RANGE;
    Pos pos = advance(p)->pos;
    bool has_end = take(p, "BETWEEN");
    TRY(parse_bound(p, out, &out->from));
    if (has_end) TRY(expect(p, "AND") && parse_bound(p, out, &out->to));
    if (out->from == FRAME_END || out->to == FRAME_START || (out->from >= 0 && out->to < 0) ||
        (out->from > 0 && !out->to)) {
        return FAIL(p->diag, E_SYNTAX, pos, "this frame ends before it starts");
    }
    return out->order_by.count || FAIL(p->diag, E_SYNTAX, pos, "a frame needs an ORDER BY");
}

// over = name | "(" [ name ] [ "PARTITION" "BY" expressions ] [ order_by ] [ frame ] ")"
static bool parse_over(Parser *p, Over *out) {
    if (token_is_name(p->token)) return refuse(p, "named windows") && advance(p);
    if (at(p, "(") && token_is_name(peek(p, 1)) && !at_any_ahead(p, 1, "PARTITION ROWS RANGE")) {
        return refuse(p, "named windows") && skip_parentheses(p);
    }
    TRY(expect(p, "("));
    if (take(p, "PARTITION")) TRY(expect(p, "BY") && parse_expressions(p, &out->partition_by));
    if (at(p, "ORDER")) TRY(parse_order_by(p, &out->order_by));
    if (at_any(p, "ROWS RANGE")) TRY(parse_frame(p, out));
    return expect(p, ")");
}

// window = [ "WITHIN" "GROUP" "(" order_by ")" ] [ ( "IGNORE" | "RESPECT" ) "NULLS" ]
//          [ "OVER" over ]
static bool parse_clauses(Parser *p, Node *call) {
    if (take(p, "WITHIN GROUP")) {
        TRY(expect(p, "(") && parse_order_by(p, &call->within_group) && expect(p, ")"));
    }
    call->ignores_nulls = !take(p, "RESPECT NULLS") && take(p, "IGNORE NULLS");
    if (!take(p, "OVER")) return true;
    Over *over = NEW(p->arena, Over);
    call->over = over;
    return parse_over(p, over);
}

bool parse_window(Parser *p, Node *call) { return parse_part(p, parse_clauses, call); }
