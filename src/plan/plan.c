// Runs the passes over the nodes that a job's writes need.
#include "plan/passes.h"

typedef struct {
    Arena *arena;
    Taps taps;
    Rels nodes;  // Inputs first.
    int visit;
} Planner;

static void visit(Planner *p, Rel *rel) {
    if (!rel->notes) rel->notes = NEW(p->arena, Notes);
    if (rel->notes->visit != p->visit) {
        *rel->notes =
            (Notes){.visit = p->visit, .live = NEW_ARRAY(p->arena, bool, rel->fields.count)};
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
    APPEND(arena, &tap.outlets,
           (Outlet){
               .write = write, .pos = write->pos, .values = fields_exprs(arena, tap.rows->fields)});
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

    EACH (tap, p.taps) {
        tap->rows->notes->all_demanded = true;
        EACH (outlet, tap->outlets) keep_live(tap->rows, outlet->values);
    }
    for (size_t i = p.nodes.count; i--;) {
        pass_demands(p.arena, p.nodes.items[i]);
        pass_live(p.nodes.items[i]);
    }
    EACH (node, p.nodes) {
        if ((*node)->kind == REL_TABLE) eliminate(p.arena, *node, transaction, evaluator);
        place_rows(p.arena, *node);
    }
    *out = cut_pipelines(p.arena, p.taps, p.nodes);
}
