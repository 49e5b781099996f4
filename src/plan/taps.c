// Lets writes that filter and project the same rows take them in one pass, so that the rows need
// not be kept and stay in their order.
#include "plan/passes.h"

Tap tap_for(Arena *arena, const Write *write) {
    Tap tap = {.rows = write->rows};
    if (tap.rows->kind == REL_UNION && tap.rows->inputs.count == 1)
        tap.rows = tap.rows->inputs.items[0];
    APPEND(arena, &tap.outlets,
           (Outlet){
               .write = write, .pos = write->pos, .values = fields_exprs(arena, tap.rows->fields)});
    return tap;
}

bool is_streamed(const Rel *rel) {
    return rel->notes->consumers == 1 && (rel->kind == REL_PROJECT || rel->kind == REL_FILTER);
}

bool inline_project(Arena *arena, Exprs exprs, const Rel *project) {
    enum { LARGEST_INLINED = 1000 };
    EACH (e, exprs) {
        if (!*e) continue;
        *e = expr_substitute(arena, *e, project->fields, project->exprs);
        TRY(!(*e)->varies && (*e)->size <= LARGEST_INLINED);
    }
    return true;
}

// Makes the outlet do the work of `rel`, and so take the rows of its input.
static bool absorb(Arena *arena, Outlet *outlet, const Rel *rel) {
    if (rel->kind == REL_PROJECT) {
        return inline_project(arena, outlet->values, rel) &&
               inline_project(arena, (Exprs){&outlet->condition, 1, 1}, rel);
    }
    outlet->condition =
        !outlet->condition
            ? rel->condition
            : expr_logic(arena, EXPR_AND, EXPRS(arena, rel->condition, outlet->condition));
    return !rel->condition->varies;
}

// The same tap, as low as the nodes that only it uses allow.
static Tap lowered(Arena *arena, const Tap *tap) {
    Tap low = {.rows = tap->rows};
    EACH (outlet, tap->outlets) APPEND(arena, &low.outlets, *outlet);
    EACH (outlet, low.outlets)
        outlet->values = exprs_from(arena, outlet->values.items, outlet->values.count);
    for (; is_streamed(low.rows); low.rows = low.rows->inputs.items[0]) {
        EACH (outlet, low.outlets) {
            if (!absorb(arena, outlet, low.rows)) return *tap;
        }
    }
    return low;
}

bool gather_taps(Arena *arena, Taps *taps, size_t node_count) {
    Tap *low = NEW_ARRAY(arena, Tap, taps->count);
    int *arrivals = NEW_ARRAY(arena, int, node_count);
    size_t *places = NEW_ARRAY(arena, size_t, node_count);  // From 1.
    for (size_t i = 0; i < taps->count; i++) {
        const Rel *bottom = taps->items[i].rows;
        while (is_streamed(bottom)) bottom = bottom->inputs.items[0];
        low[i] = bottom->notes->consumers > 1 ? lowered(arena, &taps->items[i]) : taps->items[i];
        arrivals[low[i].rows->notes->number]++;
    }
    size_t count = 0, before = taps->count;
    for (size_t i = 0; i < before; i++) {
        const Notes *notes = low[i].rows->notes;
        size_t *place = &places[notes->number];
        if (arrivals[notes->number] < notes->consumers) {
            taps->items[count++] = taps->items[i];
        } else if (*place) {
            EACH (outlet, low[i].outlets) APPEND(arena, &taps->items[*place - 1].outlets, *outlet);
        } else {
            taps->items[count++] = low[i];
            *place = count;
        }
    }
    taps->count = count;
    return count < before;
}
