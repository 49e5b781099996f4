// Takes each write's rows to where it wants them, and tells the nodes below of that in good time.
#include "spark/cutter.h"

static void count_use(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    if (!notes->memo) {
        notes->memo = NEW(arena, Memo);
        EACH (input, logical_inputs(rel)) count_use(arena, *input);
    }
    notes->memo->uses++;
}

static Arrangement arrangement_for(const Route *route, Exprs keys) {
    bool by_buckets = route->kind == ROUTE_BY_BUCKETS;
    return (Arrangement){keys, by_buckets ? route->layout : NULL,
                         .layout_id = by_buckets ? route->layout_id : 0};
}

// The column that most rows take the value of `e` from, or null.
static const Expr *likely_column(const Expr *e, Type type) {
    if (e->kind == EXPR_COLUMN)
        return e->type.kind == type.kind && e->type.scale == type.scale ? e : 0;
    for (size_t i = 0; i < e->args.count; i++) {
        bool is_test = e->kind == EXPR_CASE && i % 2 == 0 && i + 1 < e->args.count;
        const Expr *column = is_test ? NULL : likely_column(e->args.items[i], type);
        if (column) return column;
    }
    return NULL;
}

// The first join or grouping below may as well shuffle by the table's buckets.
static void pass_wish(Arena *arena, const Rel *rel, Arrangement wish) {
    wish.keys = exprs_from(arena, wish.keys.items, wish.keys.count);
    for (;; rel = rel->inputs.items[0]) {
        EACH (key, wish.keys) {
            const Expr *e =
                rel->exprs.count ? expr_substitute(arena, *key, rel->fields, rel->exprs) : *key;
            if (!(*key = likely_column(e, (*key)->type))) return;
        }
        if (rel->kind != REL_PROJECT && rel->kind != REL_FILTER) break;
    }
    rel->notes->memo->wish = wish;
}

// False if the rows' sort is not there for this write alone.
static bool pass_to_sort(Arena *arena, const Rel *rel, const Route *route, Exprs keys) {
    keys = exprs_from(arena, keys.items, keys.count);
    for (; rel->kind == REL_PROJECT || rel->kind == REL_FILTER; rel = rel->inputs.items[0]) {
        TRY(rel->notes->memo->uses == 1);
        if (rel->kind == REL_PROJECT) TRY(inline_project(arena, keys, rel));
    }
    TRY(rel->kind == REL_SORT && rel->notes->memo->uses == 1);
    TRY(rel->fetch == FETCH_ALL && !rel->offset);
    EACH (key, keys) TRY(!expr_stays(*key));
    rel->notes->memo->sort_route = route;
    rel->notes->memo->sort_keys = keys;
    return true;
}

static bool lies_well(const Cutter *c, const Placed *rows, const Route *route, Exprs keys) {
    if (route->kind == ROUTE_BY_KEYS && lies_together(rows, keys)) return true;
    Arrangement wanted = arrangement_for(route, keys);
    EACH (a, rows->arrangements) {
        if (route->kind != ROUTE_BY_BUCKETS || !lies_as(a, &wanted) ||
            (a->is_loose && !route->is_optional))
            continue;
        rely_on(a);
        return true;
    }
    return route->is_optional && crew_vertices(c, crew_of(rows)) <= route->most_staying;
}

Placed *routed(Cutter *c, Placed *rows, const Route *route, Exprs keys) {
    if (lies_well(c, rows, route, keys)) return rows;
    if (route->kind == ROUTE_BY_NUMBER) return exchanged(c, rows, SEND_BY_NUMBER, keys);
    return rearranged(c, rows, arrangement_for(route, keys));
}

// A write, until its rows are placed.
typedef struct {
    FragmentWrite write;
    Route route;
    bool is_sorted_apart;
} Intent;

static void prepare(Cutter *c, Intent *intent) {
    const Write *write = intent->write.write;
    Rel *rows = intent->write.rows;
    Route *route = &intent->route;
    intent->write.spread =
        spread_open(c->arena, c->environment, write, rows->notes->estimated_rows, route);
    route->keys = exprs_from(c->arena, route->keys.items, route->keys.count);
    EACH (key, route->keys)
        *key = expr_substitute(c->arena, *key, write->rows->fields,
                               fields_exprs(c->arena, rows->fields));
    if (route->kind == ROUTE_BY_BUCKETS)
        pass_wish(c->arena, rows, arrangement_for(route, route->keys));
    intent->is_sorted_apart = route->kind >= ROUTE_BY_KEYS && route->sorts_apart &&
                              pass_to_sort(c->arena, rows, route, route->keys);
}

// Rows that are in one place are written there. A few that were gathered need no vertex for that.
static Placed *deliver(Cutter *c, const Intent *intent) {
    const Route *route = &intent->route;
    const Write *write = intent->write.write;
    Placed *rows = place(c, intent->write.rows);
    const Crew *crew = crew_of(rows);
    c->origin = write;
    if (route->kind == ROUTE_ANYWHERE && !crew->is_single) return rows;
    if (route->kind >= ROUTE_BY_KEYS && is_scattered(c, rows)) {
        if (!intent->is_sorted_apart) rows = routed(c, rows, route, route->keys);
        crew_of(rows)->bytes += route->other_bytes;
        return rows;
    }
    if (route->kind == ROUTE_BY_NUMBER && route->other_bytes > c->sizing.vertex_bytes) {
        rows = exchanged(c, rows, SEND_BY_NUMBER, route->keys);
        rows->crew->bytes += route->other_bytes;
        return rows;
    }
    bool needs_vertex = crew->site == SITE_VERTICES ||
                        (crew->is_fed && placed_bytes(rows) > c->sizing.vertex_bytes);
    Site site = route->kind != ROUTE_COORDINATOR && needs_vertex ? SITE_VERTICES : SITE_COORDINATOR;
    bring_together(c, (Placeds){&rows, 1, 1}, site,
                   write->kind == WRITE_RESULT ? "a result" : "a write that cannot be divided",
                   true);
    return rows;
}

void place_writes(Cutter *c, const Job *job) {
    LIST(Intent) intents = {0};
    EACH (write, job->writes) {
        Rel *rows = tap_for(c->arena, write).rows;
        count_use(c->arena, rows);
        APPEND(c->arena, &intents, (Intent){.write = {write, .rows = rows}});
    }
    EACH (intent, intents) prepare(c, intent);
    EACH (intent, intents) APPEND(c->arena, &c->roots, (Root){intent->write, deliver(c, intent)});
}
