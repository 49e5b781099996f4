// Binds OVER. A window stays an expression until its query is grouped, and then becomes a field.
#include "bind/query/internal.h"

typedef struct {
    Arena *arena;
    const Node *node;
    Framing *framing;
    Exprs keys;
    bool found, nested;
} Windowing;

// The language may have wrapped its aggregates in conversions, and its arguments may hold others.
static const Expr *make_window(void *context, const Expr *e) {
    Windowing *w = context;
    if (!e->has_aggregate) return e;
    if (!expr_is_aggregate(e)) return NULL;
    bool is_own = e->pos.script == w->node->pos.script && e->pos.offset == w->node->pos.offset;
    if (!is_own || e->function == &grouping_bits || !e->framing == !w->node->over) return e;
    w->found = true;
    if (!w->node->over) return e;
    Expr window = *e;
    window.kind = EXPR_WINDOW;
    window.framing = w->framing;
    window.args = exprs_from(w->arena, e->args.items, e->args.count);
    EACH (key, w->keys) APPEND(w->arena, &window.args, *key);
    EACH (arg, window.args) w->nested |= (*arg)->has_window;
    return expr_new(w->arena, window);
}

static bool bind_frame(Binder *b, const Node *node, Framing *framing) {
    const Over *over = node->over;
    bool unsaid = over->frame == FRAME_UNSAID;
    framing->by_range = over->frame != FRAME_ROWS;
    framing->from = unsaid ? FRAME_START : over->from;
    framing->to = unsaid ? 0 : over->to;
    return unsaid || over->order_by.count ||
           FAIL_AS(10756, b->diag, E_BAD_WINDOW, node->pos, "ROWS and RANGE need an ORDER BY");
}

// A constant key changes nothing.
static bool bind_window_keys(Binder *b, const Over *over, Windowing *w) {
    const Expr *value;
    EACH (node, over->partition_by) {
        TRY(b->language->value(&b->typer, *node, &value) && check_key(b, value, (*node)->pos));
        if (!expr_is_foldable(value))
            APPEND(b->arena, &w->keys, b->language->key(&b->typer, value, false));
    }
    w->framing->partition_count = w->keys.count;
    EACH (item, over->order_by) {
        TRY(b->language->value(&b->typer, item->key, &value) &&
            check_key(b, value, item->key->pos));
        if (expr_is_foldable(value)) continue;
        SortKey key = sort_key(b, value, item->descending);
        APPEND(b->arena, &w->keys, key.value);
        APPEND(b->arena, &w->framing->order, (Direction){key.descending, key.nulls_first});
    }
    return true;
}

bool bind_over(Binder *b, const Node *node, const Expr **call) {
    Windowing w = {.arena = b->arena, .node = node, .framing = NEW(b->arena, Framing)};
    if (node->over) TRY(bind_frame(b, node, w.framing) && bind_window_keys(b, node->over, &w));
    *call = expr_rewrite(b->arena, *call, make_window, &w);
    if (w.nested)
        return FAIL_AS(4109, b->diag, E_MISPLACED_WINDOW, node->pos,
                       "a window function cannot stand inside another");
    return w.found || FAIL_AS(node->over ? 4113 : 10757, b->diag, E_BAD_WINDOW, node->pos,
                              "%.*s cannot take %s", STR_ARG(node->operands.items[0]->name.text),
                              node->over ? "OVER" : "WITHIN GROUP");
}

typedef struct {
    Binder *binder;
    Exprs windows;
    Fields fields;
} Gathering;

static const Expr *gather_window(void *context, const Expr *e) {
    Gathering *g = context;
    if (!e->has_window) return e;
    if (e->kind != EXPR_WINDOW) return NULL;
    return field_for(g->binder->maker, e, &g->windows, &g->fields);
}

static Window window_from(Arena *arena, const Expr *e) {
    const Framing *framing = e->framing;
    Expr call = *e;
    call.kind = EXPR_CALL;
    call.framing = NULL;
    call.args.count -= framing->partition_count + framing->order.count;
    return (Window){
        .call = expr_new(arena, call),
        .partition = exprs_from(arena, e->args.items + call.args.count, framing->partition_count),
        .order = framed_order(arena, e),
        .by_range = framing->by_range,
        .from = framing->from,
        .to = framing->to};
}

void attach_windows(Binder *b, Exprs exprs, Rel **rel) {
    Gathering g = {.binder = b};
    EACH (e, exprs) *e = expr_rewrite(b->arena, *e, gather_window, &g);
    if (!g.windows.count) return;
    attach_subqueries(b, g.windows, rel);
    Rel shape = {.kind = REL_WINDOW, .fields = fields_concat(b->arena, (*rel)->fields, g.fields)};
    EACH (e, g.windows) APPEND(b->arena, &shape.windows, window_from(b->arena, *e));
    *rel = rel_new(b->maker, shape, *rel, NULL);
}
