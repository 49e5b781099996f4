// Settles when and where each placed node runs, and cuts the tree at its exchanges.
#include <limits.h>

#include "expr/aggregate.h"
#include "spark/cutter.h"

static bool is_exchange(const Placed *node) { return node->rel->kind == REL_RECEIVED; }

// A crew that gathers rows is the coordinator, unless it sends rows back to vertices.
static void settle_sites(const Cutter *c) {
    for (size_t i = c->nodes.count; i--;) {
        const Placed *node = c->nodes.items[i];
        if (!is_exchange(node) || crew_of(node)->site != SITE_VERTICES) continue;
        Crew *sender = crew_of(node->inputs.items[0]);
        if (sender->site == SITE_ANY && sender->is_fed) sender->site = SITE_VERTICES;
    }
}

// Leaves run as late as they can, so that their rows need not wait. All else then runs as soon as
// it can, so that rows which must wait are few. A recursion stays in one piece.
static void settle_levels(const Cutter *c) {
    int last = 0;
    EACH (node, c->nodes) last = MAX(last, (*node)->level);
    EACH (node, c->nodes) (*node)->level = last;
    for (size_t i = c->nodes.count; i--;) {
        const Placed *node = c->nodes.items[i];
        EACH (input, node->inputs)
            (*input)->level = MIN((*input)->level, node->level - is_exchange(node));
    }
    EACH (each, c->nodes) {
        Placed *node = *each;
        if (node->inputs.count && !node->rel->outer.count && node->rel->kind != REL_RECURSION) {
            node->level = 0;
            EACH (input, node->inputs)
                node->level = MAX(node->level, (*input)->level + is_exchange(node));
        }
        EACH (input, node->inputs) {
            if (is_exchange(*input)) (*input)->level = node->level;
        }
    }
}

// Rows that a later wave of the same crew needs wait in an exchange, each vertex's for itself.
static void add_forwards(Cutter *c) {
    Placeds nodes = c->nodes;
    c->nodes = (Placeds){0};
    EACH (each, nodes) {
        Placed *node = *each;
        for (size_t i = 0; !is_exchange(node) && i < node->inputs.count; i++) {
            Placed *input = node->inputs.items[i];
            if (input->level == node->level) continue;
            c->origin = node->origin;
            Placed *forward = node->inputs.items[i] = exchanged(c, input, SEND_FORWARD, (Exprs){0});
            forward->crew = node->crew;
            forward->level = node->level;
            forward->dealing.in_order = input->in_order && node->rel->kind < REL_JOIN;
            node->rel->inputs.items[i] = forward->rel;
        }
        APPEND(c->arena, &c->nodes, node);
    }
}

// A scan keeps the plan's live columns, which decide the rows that it rejects.
static void mark_live(const Cutter *c) {
    EACH (node, c->nodes) notes_of(c->arena, (*node)->rel);
    EACH (root, c->roots) memset(root->rows->rel->notes->live, true, root->rows->rel->fields.count);
    for (size_t i = c->nodes.count; i--;) {
        const Placed *node = c->nodes.items[i];
        Rel *rel = node->rel;
        pass_live(rel);
        EACH (key, node->keys) mark_live_columns(rel->inputs.items[0], *key);
        if (node->inputs.count) continue;
        const Notes *planned = ((const Rel *)node->origin)->notes;
        for (size_t k = 0; k < rel->fields.count; k++) rel->notes->live[k] |= planned->live[k];
        rel->notes->scan = planned->scan;
    }
}

static Fragment *fragment_of(const Cutter *c, const Placed *node) {
    Crew *crew = crew_of(node);
    while (crew->waves.count <= (size_t)node->level) PUSH(c->arena, &crew->waves);
    Fragment **fragment = &crew->waves.items[node->level];
    if (!*fragment) {
        *fragment = CLONE(c->arena, (Fragment){.phase = crew->site == SITE_VERTICES,
                                               .level = node->level,
                                               .vertices = crew_vertices(c, crew),
                                               .reason = crew->reason});
    }
    return *fragment;
}

// The sender projects the live fields and the keys. The exchange's node becomes a projection of
// what is received, with null for the rest.
static void cut_exchange(const Cutter *c, const Placed *node) {
    Rel *rel = node->rel, *input = rel->inputs.items[0];
    Exprs sent = {0}, given = {0};
    Fields received = {0};
    EACH (field, rel->fields) {
        if (!rel->notes->live[field - rel->fields.items] || field->type.kind == TYPE_NULL) {
            APPEND(c->arena, &given, expr_null(c->arena, field->type));
            continue;
        }
        Field copy = rel_field(c->maker, field->name, type_nullable(field->type, true));
        APPEND(c->arena, &sent, field_expr(c->arena, *field));
        APPEND(c->arena, &received, copy);
        APPEND(c->arena, &given, expr_column(c->arena, copy.id, field->type, NOWHERE));
    }
    if (!sent.count) {
        APPEND(c->arena, &sent, expr_bool(c->arena, true));
        APPEND(c->arena, &received, rel_field(c->maker, STR(""), NULLABLE(BOOL)));
    }
    Transfer *t = CLONE(
        c->arena, (Transfer){node->dealing, fragment_of(c, node->inputs.items[0]),
                             fragment_of(c, node), .taker = node->origin, .halved = node->halved});
    t->dealing.parts = t->dealing.kind == SEND_BROADCAST ? 1 : t->to->vertices;
    t->dealing.width = sent.count;
    t->dealing.key_count = node->keys.count;
    EACH (key, node->keys) APPEND(c->arena, &sent, *key);
    t->rows =
        rel_new(c->maker, (Rel){REL_PROJECT, .fields = fields_for(c->maker, sent), .exprs = sent},
                input, NULL);
    t->leaf = rel_new(
        c->maker, (Rel){REL_RECEIVED, rel->pos, received, .in_order = t->dealing.in_order}, 0, 0);
    rel->kind = REL_PROJECT;
    rel->exprs = given;
    rel->inputs.items[0] = t->leaf;
    t->from->varies |= t->dealing.kind == SEND_IN_TURN;
    APPEND(c->arena, &t->from->outflows, t);
    APPEND(c->arena, &t->to->inflows, t);
}

// Whether the order that rows come in can change its values.
static bool depends_on_order(const Placed *node) {
    const Rel *rel = node->rel;
    if (node->halved) return false;
    if (rel->kind == REL_SORT) return rel->offset || rel->fetch != FETCH_ALL;
    for (size_t i = rel->key_count; rel->kind == REL_GROUP && i < rel->exprs.count; i++) {
        const Expr *e = rel->exprs.items[i];
        Merging merges = e->function ? e->function->merges : MERGES_NOT;
        if (merges != MERGES_COUNTS && (merges != MERGES_AGAIN || type_is_real(e->type) ||
                                        str_is(str_from(e->function->name), any_value.name)))
            return true;
    }
    return rel->kind == REL_WINDOW;
}

static void add_node(const Cutter *c, const Placed *node) {
    Fragment *fragment = fragment_of(c, node);
    RelKind kind = node->rel->kind;
    if (is_exchange(node)) {
        cut_exchange(c, node);
        return;
    }
    fragment->varies |= node_varies(node->rel) || depends_on_order(node);
    if (kind == REL_TABLE || kind == REL_EXTRACT || kind == REL_REMOTE)
        APPEND(c->arena, &fragment->scans,
               (FragmentScan){node->origin, node->rel, node->sharing, node->turn});
    if (node->completes) APPEND(c->arena, &fragment->work, node->origin);
}

static Fragments in_order_of_levels(const Cutter *c) {
    Fragments all = {0};
    for (int level = 0, last = 0; level <= last; level++) {
        EACH (node, c->nodes) {
            Fragment *fragment = fragment_of(c, *node);
            last = MAX(last, fragment->level);
            if (fragment->level != level || fragment->number) continue;
            APPEND(c->arena, &all, fragment);
            fragment->number = (int)all.count;
        }
    }
    return all;
}

// Rows that cross from one graph to the next pass through the coordinator, so each wave is in the
// last graph that it can be.
static void settle_phases(Fragments all) {
    EACH (each, all) {
        Fragment *f = *each;
        EACH (inflow, f->inflows) {
            int earliest = (*inflow)->from->phase;
            f->phase = MAX(f->phase, earliest + (earliest + f->phase) % 2);
        }
    }
    for (size_t i = all.count; i--;) {
        Fragment *f = all.items[i];
        int latest = INT_MAX;
        EACH (outflow, f->outflows)
            latest = MIN(latest, (*outflow)->to->phase - in_coordinator((*outflow)->to));
        if (!in_coordinator(f) && f->outflows.count) f->phase = latest;
    }
}

// The planner looks through a union of one input, which may still name a result's columns.
static Rel *rows_to_write(const Cutter *c, const Root *root) {
    Rel top = *root->write.write->rows;
    if (root->write.write->rows == root->write.rows) return root->rows->rel;
    top.notes = NULL;
    top.inputs = (Rels){0};
    return rel_new(c->maker, top, root->rows->rel, NULL);
}

Fragments cut_fragments(Arena *arena, const Environment *environment, const Job *job,
                        Sizing sizing) {
    Cutter c = {arena, &(RelMaker){arena, job->maker.last_id}, environment, .sizing = sizing};
    place_writes(&c, job);
    settle_sites(&c);
    settle_levels(&c);
    add_forwards(&c);
    mark_live(&c);
    EACH (node, c.nodes) add_node(&c, *node);
    EACH (root, c.roots) {
        Fragment *fragment = fragment_of(&c, root->rows);
        root->write.rows = rows_to_write(&c, root);
        APPEND(c.arena, &fragment->writes, root->write);
        APPEND(c.arena, &fragment->work, (const void *)root->write.write);
    }
    Fragments all = in_order_of_levels(&c);
    settle_phases(all);
    return all;
}
