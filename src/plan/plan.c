// Runs the passes over the nodes that a job's writes need.
#include "plan/passes.h"

typedef struct {
    Arena *arena;
    Taps taps;
    Rels nodes;  // Inputs first.
    int visit;
} Planner;

Notes *notes_of(Arena *arena, Rel *rel) {
    if (!rel->notes)
        rel->notes = CLONE(arena, (Notes){.live = NEW_ARRAY(arena, bool, rel->fields.count)});
    return rel->notes;
}

static void visit(Planner *p, Rel *rel) {
    if (notes_of(p->arena, rel)->visit != p->visit) {
        rel->notes->visit = p->visit;
        rel->notes->consumers = 0;
        EACH (input, rel->inputs) {
            visit(p, *input);
            // Each round of a recursion reads it again.
            (*input)->notes->consumers += rel->outer.count && !(*input)->outer.count;
        }
        rel->notes->number = (int)p->nodes.count;
        APPEND(p->arena, &p->nodes, rel);
    }
    rel->notes->consumers++;
}

// Lists the nodes that the taps need, numbers them and counts their consumers.
static void survey(Planner *p) {
    p->visit++;
    p->nodes.count = 0;
    EACH (tap, p->taps) visit(p, tap->rows);
}

static Planner start(Job *job) {
    Planner p = {.arena = job->maker.arena};
    EACH (write, job->writes) APPEND(p.arena, &p.taps, tap_for(p.arena, write));
    survey(&p);
    return p;
}

Rels job_nodes(Job *job) { return start(job).nodes; }

void follow_needs(const Job *job, Rels nodes) {
    Arena *arena = job->maker.arena;
    EACH (write, job->writes) {
        const Rel *rows = tap_for(arena, write).rows;
        rows->notes->all_demanded = true;
        memset(rows->notes->live, true, rows->fields.count);
    }
    for (size_t i = nodes.count; i--;) {
        pass_demands(arena, nodes.items[i]);
        pass_live(nodes.items[i]);
    }
}

static Plan finish(Planner *p) {
    EACH (node, p->nodes) place_rows(p->arena, *node);
    split_own_joins(p->arena, p->nodes, &p->taps);
    do {
        survey(p);
    } while (gather_taps(p->arena, &p->taps, p->nodes.count));
    return cut_pipelines(p->arena, p->taps, p->nodes);
}

void plan_job(Job *job, const Environment *environment, Plan *out) {
    Evaluator *evaluator = environment->evaluator;
    Planner p = start(job);
    for (size_t i = p.nodes.count; i--;) {
        if (p.nodes.items[i]->kind == REL_UNION) merge_joins(&job->maker, p.nodes.items[i]);
    }
    survey(&p);
    EACH (node, p.nodes) {
        if ((*node)->kind == REL_FILTER) find_time_ranges(p.arena, *node);
    }
    follow_needs(job, p.nodes);
    EACH (node, p.nodes) {
        if ((*node)->kind == REL_TABLE)
            eliminate(p.arena, *node, environment->transaction, evaluator);
        if ((*node)->kind == REL_EXTRACT) eliminate_files(p.arena, *node, evaluator);
        if ((*node)->kind != REL_GROUP) continue;
        keep_extreme_files(p.arena, *node);
        note_few_spellings(*node, environment->store);
    }
    *out = finish(&p);
}

void plan_fragment(Job *job, Plan *out) {
    Planner p = start(job);
    follow_needs(job, p.nodes);
    *out = finish(&p);
}
