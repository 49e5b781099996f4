// Makes the nodes of the second tree, and keeps track of who runs them.
#include <math.h>

#include "spark/cutter.h"

// Past this much for each slot, a wave has several vertices for each.
static const double LARGEST_VERTEX_BYTES = 1 << 30;

Crew *crew_of(const Placed *node) {
    Crew *crew = node->crew;
    while (crew->merged_into) crew = crew->merged_into;
    return crew;
}

static int vertices_for(const Cutter *c, double bytes) {
    double slots = c->sizing.slots, rounds = ceil(bytes / slots / LARGEST_VERTEX_BYTES);
    double count = MIN(ceil(bytes / c->sizing.vertex_bytes), slots * rounds);
    return (int)MIN(MAX(count, 1), MOST_VERTICES);
}

int crew_vertices(const Cutter *c, const Crew *crew) {
    return crew->is_single ? 1 : MIN(vertices_for(c, crew->bytes), crew->most_vertices);
}

bool is_scattered(const Cutter *c, const Placed *node) {
    const Crew *crew = crew_of(node);
    return !crew->is_single && vertices_for(c, crew->bytes) > 1;
}

static void merge_crews(Crew *kept, Crew *other) {
    if (kept == other) return;
    assert(kept->is_single == other->is_single);
    other->merged_into = kept;
    kept->site = MAX(kept->site, other->site);
    kept->is_fed |= other->is_fed;
    if (!kept->reason) kept->reason = other->reason;
    kept->bytes += other->bytes;
    kept->most_vertices = MIN(kept->most_vertices + other->most_vertices, MOST_VERTICES);
}

Placed *placed_over(Cutter *c, const Rel *shape, Placeds inputs) {
    Placed *node = CLONE(c->arena, (Placed){.inputs = inputs, .origin = c->origin});
    Rel copy = *shape;
    copy.notes = NULL;
    copy.inputs = (Rels){0};
    node->crew =
        inputs.count ? crew_of(inputs.items[0]) : CLONE(c->arena, (Crew){.is_single = true});
    EACH (each, inputs) {
        const Placed *input = *each;
        APPEND(c->arena, &copy.inputs, input->rel);
        merge_crews(node->crew, crew_of(input));
        node->rows += input->rows;
        node->fields = MAX(node->fields, input->fields);
        node->field_bytes = MAX(node->field_bytes, input->field_bytes);
        node->level = MAX(node->level, input->level);
    }
    node->rel = rel_new(c->maker, copy, NULL, NULL);
    APPEND(c->arena, &c->nodes, node);
    return node;
}

Placed *placed_above(Cutter *c, const Rel *shape, Placed *input) {
    Placeds inputs = {0};
    APPEND(c->arena, &inputs, input);
    return placed_over(c, shape, inputs);
}

Placed *narrowed(Cutter *c, Placed *input) {
    if (!input->demand) return input;
    Rel filter = {.kind = REL_FILTER, .fields = input->rel->fields, .condition = input->demand};
    Placed *node = placed_above(c, &filter, input);
    node->origin = input->origin;
    node->arrangements = input->arrangements;
    node->in_order = input->in_order;
    return node;
}

Placed *exchanged(Cutter *c, Placed *input, SendKind kind, Exprs keys) {
    Placed *node = placed_above(c, &(Rel){.kind = REL_RECEIVED, .fields = input->rel->fields},
                                narrowed(c, input));
    bool gathers = kind == SEND_GATHER;
    node->crew =
        CLONE(c->arena, (Crew){.site = gathers ? SITE_ANY : SITE_VERTICES,
                               .is_single = gathers,
                               .is_fed = gathers,
                               .bytes = kind == SEND_BROADCAST ? 0 : placed_bytes(input),
                               .most_vertices = kind == SEND_BROADCAST ? 0 : MOST_VERTICES});
    node->dealing.kind = kind;
    node->keys = keys;
    node->halved = input->halved;
    node->level++;
    return node;
}

Placed *rearranged(Cutter *c, Placed *input, Arrangement wanted) {
    Placed *node = exchanged(c, input, wanted.layout ? SEND_BY_BUCKETS : SEND_BY_HASH, wanted.keys);
    node->dealing.layout = wanted.layout;
    APPEND(c->arena, &node->arrangements,
           (Arrangement){wanted.keys, wanted.layout, .layout_id = wanted.layout_id});
    return node;
}

void bring_together(Cutter *c, Placeds inputs, Site site, const char *reason, bool keeps_order) {
    EACH (input, inputs) {
        if (crew_of(*input)->site == SITE_COORDINATOR) site = SITE_COORDINATOR;
    }
    EACH (input, inputs) {
        Crew *crew = crew_of(*input);
        if (is_scattered(c, *input) || (site == SITE_COORDINATOR && crew->site == SITE_VERTICES)) {
            bool in_order = keeps_order && (*input)->in_order;
            *input = exchanged(c, *input, SEND_GATHER, (Exprs){0});
            (*input)->in_order = (*input)->dealing.in_order = in_order;
            crew = crew_of(*input);
        }
        crew->is_single = true;
        crew->site = MAX(crew->site, site);
        if (!crew->reason && crew->site != SITE_VERTICES) crew->reason = reason;
    }
}

Placed *in_one_place(Cutter *c, const Rel *shape, Placeds inputs, const char *reason) {
    bool only_limits = shape->kind == REL_SORT && !shape->order.count;
    bring_together(c, inputs, SITE_ANY, reason, only_limits);
    return placed_over(c, shape, inputs);
}
