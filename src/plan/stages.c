// Cuts a plan wherever rows move between vertices, meet other rows, or are used twice.
#include "plan/stages.h"

#include "catalog/ranges.h"
#include "plan/wording.h"

typedef struct {
    Arena *arena;
    Stages stages;
    size_t pipeline;
    int *places;      // Of the nodes' stages, by node number.
    bool *is_shared;  // By node: its rows are those of a node with several consumers.
    bool *is_idle;    // By node: it is some join's `idle_input`.
    Edge *sides;      // Two for each node: what feeds tarn's own join.
} Stager;

const Table *write_table(const Write *write) {
    if (write->reducer) return write->reducer->targets.items[0].target.table;
    return (write->kind == WRITE_CHANGES ? write->change.target : write->table).table;
}

size_t partition_count(const Table *table) {
    const Layout *layout = &table->layout;
    return layout->ranges.partitioned ? range_count(&layout->ranges) : layout->partitions.count;
}

static Edge edge_into(const Stager *s, const Rel *node, size_t side) {
    const Notes *notes = node->notes, *input = logical_inputs(node).items[side]->notes;
    Edge edge = notes->is_own_join ? s->sides[2 * (size_t)notes->number + side]
                                   : (Edge){.from = s->places[input->number]};
    Exchange exchange = side < COUNT_OF(notes->exchanges) ? notes->exchanges[side] : EXCHANGE_NONE;
    bool is_gathered = notes->in_one_place && !input->in_one_place && !is_replicated(input);
    edge.kind = exchange == EXCHANGE_REDISTRIBUTE ? EDGE_REDISTRIBUTE
                : exchange == EXCHANGE_BROADCAST  ? EDGE_BROADCAST
                : is_gathered                     ? EDGE_GATHER
                                                  : EDGE_LOCAL;
    return edge;
}

// The row with no columns that a SELECT without FROM starts from, if the node only joins that to
// its other input, as for a subquery.
static const Rel *idle_input(const Rel *node) {
    if (node->kind != REL_JOIN || node->join != JOIN_INNER || node->keys.count || node->condition ||
        !node->notes->in_one_place)
        return NULL;
    const Rel *row = node->inputs.items[0];
    bool is_idle = row->kind == REL_VALUES && row->rows.count == 1 && row->notes->consumers == 1;
    for (size_t i = 0; i < row->fields.count; i++) is_idle &= !row->notes->live[i];
    return is_idle ? row : NULL;
}

// The input whose stage stands for the node too, or null. Columns with no name, such as a join's
// keys, are the planner's own and make no stage.
static const Rel *passed_on(const Stager *s, const Rel *node) {
    if (idle_input(node)) return node->inputs.items[1];
    const Rel *input = logical_inputs(node).count == 1 ? node->inputs.items[0] : NULL;
    return input && s->is_shared[input->notes->number] && !node_operation(s->arena, node).kind
               ? input
               : NULL;
}

static void add_node(Stager *s, Rel *node) {
    Rels inputs = logical_inputs(node);
    const Rel *same = passed_on(s, node);
    int number = node->notes->number,
        below = inputs.count == 1 ? inputs.items[0]->notes->number : -1;
    s->is_shared[number] =
        (same && s->is_shared[same->notes->number]) || node->notes->consumers > 1;
    if (same) s->places[number] = s->places[same->notes->number];
    if (same || s->is_idle[number]) return;
    bool goes_on = below >= 0 && !s->is_shared[below] && edge_into(s, node, 0).kind == EDGE_LOCAL;
    int place = goes_on ? s->places[below] : (int)s->stages.count;
    if (!goes_on) APPEND(s->arena, &s->stages, (Stage){.pipeline = s->pipeline});
    Stage *stage = &s->stages.items[place];
    for (size_t side = 0; !goes_on && side < inputs.count; side++)
        APPEND(s->arena, &stage->inputs, edge_into(s, node, side));
    APPEND(s->arena, &stage->nodes, node);
    stage->needs_buckets |= node->notes->needs_buckets;
    s->places[number] = place;
}

static EdgeKind edge_kind_for(const Write *write, const Rel *rows) {
    if (write_table(write) || write->file_set) return EDGE_ROUTE;
    return rows->notes->in_one_place ? EDGE_LOCAL : EDGE_GATHER;
}

static void add_outlet(Stager *s, const Rel *rows, const Outlet *outlet) {
    Edge edge = {.from = s->places[rows->notes->number], .outlet = outlet};
    if (!outlet->write) {
        s->sides[2 * outlet->join->notes->number + outlet->side] = edge;
        return;
    }
    edge.kind = edge_kind_for(outlet->write, rows);
    Stage stage = {.write = outlet->write, .pipeline = s->pipeline};
    APPEND(s->arena, &stage.inputs, edge);
    APPEND(s->arena, &s->stages, stage);
}

Stages cut_stages(Arena *arena, const Plan *plan) {
    Stager s = {.arena = arena,
                .places = NEW_ARRAY(arena, int, plan->node_count),
                .is_shared = NEW_ARRAY(arena, bool, plan->node_count),
                .is_idle = NEW_ARRAY(arena, bool, plan->node_count),
                .sides = NEW_ARRAY(arena, Edge, 2 * plan->node_count)};
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            const Rel *idle = idle_input(*node);
            if (idle) s.is_idle[idle->notes->number] = true;
        }
        EACH (node, pipeline->nodes) add_node(&s, *node);
        EACH (tap, pipeline->taps) {
            EACH (outlet, tap->outlets) add_outlet(&s, tap->rows, outlet);
        }
        s.pipeline++;
    }
    for (size_t i = s.stages.count; i--;) {
        EACH (edge, s.stages.items[i].inputs) {
            if (edge->kind == EDGE_LOCAL)
                s.stages.items[edge->from].needs_buckets |= s.stages.items[i].needs_buckets;
        }
    }
    EACH (stage, s.stages) count_vertices(arena, s.stages, stage);
    return s.stages;
}
