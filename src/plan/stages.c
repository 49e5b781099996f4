// Cuts a plan wherever rows move between vertices, meet other rows, or are used twice.
#include "plan/stages.h"

#include "bind/files/output.h"
#include "catalog/ranges.h"
#include "plan/wording.h"

typedef struct {
    Arena *arena;
    Stages stages;
    size_t pipeline;
    int *places;      // Of the nodes' stages, by node number.
    bool *is_shared;  // By node: its rows are those of a node with several consumers.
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

// Columns with no name, such as a join's keys, are the planner's own and make no stage.
static bool only_passes_on(Arena *arena, const Rel *node) {
    return rel_is_renaming(node) || !node_operation(arena, node).kind;
}

static void add_node(Stager *s, Rel *node) {
    Rels inputs = logical_inputs(node);
    int number = node->notes->number,
        below = inputs.count == 1 ? inputs.items[0]->notes->number : -1;
    bool only_renames = below >= 0 && s->is_shared[below] && only_passes_on(s->arena, node);
    s->is_shared[number] = only_renames || node->notes->consumers > 1;
    if (only_renames) {
        s->places[number] = s->places[below];
        return;
    }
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
    if (write_table(write) || (write->output && !write->output->target.path.len)) return EDGE_ROUTE;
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
                .sides = NEW_ARRAY(arena, Edge, 2 * plan->node_count)};
    EACH (pipeline, plan->pipelines) {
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
