// Runs the passes, and groups a job's writes into pipelines.
#include "plan/passes.h"

typedef struct {
    Arena *arena;
    LIST(Tap) taps;
    Rels nodes;  // Inputs first.
    int visit;
} Planner;

static void visit(Planner *p, Rel *rel) {
    if (!rel->notes) rel->notes = NEW(p->arena, Notes);
    if (rel->notes->visit != p->visit) {
        *rel->notes = (Notes){.visit = p->visit};
        EACH (input, rel->inputs) visit(p, *input);
        rel->notes->number = (int)p->nodes.count;
        APPEND(p->arena, &p->nodes, rel);
    }
    rel->notes->consumers++;
}

// Lists the nodes that the taps need, with fresh notes.
static void survey(Planner *p) {
    p->visit++;
    p->nodes.count = 0;
    EACH (tap, p->taps) visit(p, tap->rows);
}

static Tap tap_for(Arena *arena, const Write *write) {
    Tap tap = {.rows = write->rows};
    if (tap.rows->kind == REL_UNION && tap.rows->inputs.count == 1)
        tap.rows = tap.rows->inputs.items[0];
    APPEND(arena, &tap.outlets, (Outlet){write, fields_exprs(arena, tap.rows->fields)});
    return tap;
}

// Moves each tap below the projection that only it uses, where it may meet others.
static void gather_taps(Planner *p) {
    size_t count = 0;
    EACH (tap, p->taps) {
        if (tap->rows->kind == REL_PROJECT && tap->rows->notes->consumers == 1) {
            tap->outlets.items[0].values = tap->rows->exprs;
            tap->rows = tap->rows->inputs.items[0];
        }
        Tap *same = p->taps.items;
        while (same < p->taps.items + count && same->rows != tap->rows) same++;
        if (same < p->taps.items + count) {
            APPEND(p->arena, &same->outlets, tap->outlets.items[0]);
        } else {
            p->taps.items[count++] = *tap;
        }
    }
    p->taps.count = count;
}

static RowOrder order_of(const Rel *rel) {
    while (rel->notes->consumers == 1 && (rel->kind == REL_PROJECT || rel->kind == REL_FILTER))
        rel = rel->inputs.items[0];
    if (rel->notes->consumers > 1) return ROWS_UNORDERED;
    return rel->kind == REL_SORT      ? ROWS_SORTED
           : rel->kind == REL_EXTRACT ? ROWS_IN_FILE_ORDER
                                      : ROWS_UNORDERED;
}

static int root_of(int *parents, const Rel *rel) {
    int n = rel->notes->number;
    while (parents[n] != n) n = parents[n] = parents[parents[n]];
    return n;
}

// One pipeline for each set of connected nodes, in the order of their first writes.
static void cut_pipelines(Planner *p, Plan *plan) {
    int *parents = NEW_ARRAY(p->arena, int, p->nodes.count);
    size_t *pipeline_of = NEW_ARRAY(p->arena, size_t, p->nodes.count);  // From 1.
    EACH (node, p->nodes) {
        int number = (*node)->notes->number;
        parents[number] = number;
        EACH (input, (*node)->inputs) parents[root_of(parents, *input)] = number;
    }
    EACH (tap, p->taps) {
        size_t *place = &pipeline_of[root_of(parents, tap->rows)];
        if (!*place) {
            PUSH(p->arena, &plan->pipelines);
            *place = plan->pipelines.count;
        }
        tap->order = order_of(tap->rows);
        APPEND(p->arena, &plan->pipelines.items[*place - 1].taps, *tap);
    }
    EACH (node, p->nodes)
        APPEND(p->arena, &plan->pipelines.items[pipeline_of[root_of(parents, *node)] - 1].nodes,
               *node);
}

void plan_job(Job *job, Transaction *transaction, Evaluator *evaluator, Plan *out) {
    Planner p = {.arena = job->maker.arena};
    EACH (write, job->writes) APPEND(p.arena, &p.taps, tap_for(p.arena, write));
    survey(&p);
    for (size_t i = p.nodes.count; i--;) {
        if (p.nodes.items[i]->kind == REL_UNION) merge_joins(&job->maker, p.nodes.items[i]);
    }
    survey(&p);
    gather_taps(&p);
    survey(&p);

    EACH (tap, p.taps) tap->rows->notes->all_demanded = true;
    for (size_t i = p.nodes.count; i--;) pass_demands(p.arena, p.nodes.items[i]);
    EACH (node, p.nodes) {
        if ((*node)->kind == REL_TABLE) eliminate(p.arena, *node, transaction, evaluator);
        place_rows(p.arena, *node);
    }
    *out = (Plan){0};
    cut_pipelines(&p, out);
}
