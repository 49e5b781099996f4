// Describes a plan's stages and edges.
#include "bind/files/file_set.h"
#include "exec/record/internal.h"

json_t *graph_open(Arena *arena) {
    return json_owned(arena, json_pack("{s[] s[] s[] s[] s[] s[] s[]}", "stages", "edges",
                                       "queries", "tables", "reads", "writes", "advice"));
}

static void add_operator(const Sketch *d, json_t *stage, Operation operation, Pos pos) {
    if (!operation.kind) return;
    int line = job_line(d->work, d->measures->job, pos);
    json_t *lines = json_object_get(stage, "lines");
    json_array_append_new(json_object_get(stage, "operators"),
                          json_pack("{ss so* si}", "kind", operation.kind, "text",
                                    json_of_str(operation.text), "line", line));
    size_t place = 0;
    EACH_JSON (other, lines) {
        if (json_integer_value(other) == line) return;
        place += json_integer_value(other) < line;
    }
    json_array_insert_new(lines, place, json_integer(line));
}

// A filter that the planner has moved into an outlet runs as the rows arrive.
static void add_operators(const Sketch *d, const Stage *stage, json_t *object) {
    EACH (edge, stage->inputs) {
        const Expr *condition = edge->outlet ? edge->outlet->condition : NULL;
        if (!condition) continue;
        const Rel *rows = stage_rows(&d->stages.items[edge->from]);
        add_operator(d, object, filter_operation(d->arena, rows, condition), condition->pos);
    }
    size_t filters = json_array_size(json_object_get(object, "operators"));
    EACH (node, stage->nodes)
        add_operator(d, object, node_operation(d->arena, *node), node_pos(*node));
    if (stage->write)
        add_operator(d, object, write_operation(d->arena, stage->write), stage->write->pos);
    const json_t *operators = json_object_get(object, "operators");
    if (json_array_size(operators) == filters)
        add_operator(d, object, (Operation){"compute", STR("pass on")}, stage_rows(stage)->pos);
    json_object_set(object, "kind", json_object_get(json_array_get(operators, filters), "kind"));
    json_object_set(object, "title", json_object_get(json_array_get(operators, filters), "text"));
}

static void put_kept(json_t *object, const char *key, uint64_t kept, uint64_t all) {
    json_object_set_new(object, key,
                        json_pack("{sI sI}", "kept", (json_int_t)kept, "skipped",
                                  (json_int_t)(all - MIN(kept, all))));
}

static void add_elimination(json_t *object, const Rel *rel) {
    const Notes *notes = rel->notes;
    if (rel->kind == REL_EXTRACT) {
        size_t kept = rel->files.list->files.count;
        put_kept(object, "files", kept, kept + notes->skipped_files);
        if (notes->skipped_folders)
            json_set_count(object, "folders_skipped", notes->skipped_folders);
    }
    if (rel->kind != REL_TABLE) return;
    const Table *table = rel->table;
    if (partition_count(table))
        put_kept(object, "partitions", notes->scan.partitions, partition_count(table));
    if (table->layout.buckets && table->layout.distribution_key.count)
        put_kept(object, "buckets", notes->scan.buckets, (uint64_t)table->layout.buckets);
    put_kept(object, "files", notes->scan.files.count, table->files.count);
}

static json_t *edge_json(const Sketch *d, const Stage *stage, const Edge *edge, size_t id) {
    static const char *const kinds[] = {[EDGE_LOCAL] = "local",
                                        [EDGE_REDISTRIBUTE] = "redistribute",
                                        [EDGE_BROADCAST] = "broadcast",
                                        [EDGE_GATHER] = "gather",
                                        [EDGE_ROUTE] = "route"};
    json_t *object = json_pack("{sI sI ss sb so}", "from", (json_int_t)d->first_id + edge->from,
                               "to", (json_int_t)id, "kind", kinds[edge->kind], "exchange",
                               edge->kind == EDGE_REDISTRIBUTE || edge->kind == EDGE_BROADCAST,
                               "keys", texts_json(edge_keys(d->arena, stage, edge)));
    json_set_text(object, "reason", edge_reason(d->arena, d->stages, stage, edge));
    return object;
}

static void add_stage(const Sketch *d, const Stage *stage, size_t first_query) {
    static const char *const units[] = {
        [VERTEX_WHOLE] = "whole",           [VERTEX_PARTITION] = "partition",
        [VERTEX_BUCKET_RUN] = "bucket run", [VERTEX_FILE] = "file",
        [VERTEX_FILE_SPLIT] = "file split", [VERTEX_HASH_RANGE] = "hash range",
        [VERTEX_INPUT_PART] = "input part"};
    size_t id = stage_id(d, stage);
    json_t *object =
        json_pack("{sI s[] s[] s[] sI ss sI}", "id", (json_int_t)id, "operators", "lines", "inputs",
                  "vertices", (json_int_t)stage->vertices, "vertex_unit", units[stage->unit],
                  "query", (json_int_t)first_query + (json_int_t)stage->pipeline);
    json_array_append_new(json_object_get(d->graph, "stages"), object);
    add_operators(d, stage, object);
    EACH (edge, stage->inputs) {
        json_array_append_new(json_object_get(object, "inputs"),
                              json_integer((json_int_t)d->first_id + edge->from));
        json_array_append_new(json_object_get(d->graph, "edges"), edge_json(d, stage, edge, id));
    }
    const Table *table = stage->write ? write_table(stage->write) : stage->nodes.items[0]->table;
    if (table) json_set_text(object, "table", object_text(d->arena, table->name));
    if (!stage->write) add_elimination(object, stage->nodes.items[0]);
    advise_on_stage(
        d, stage,
        stage->write ? describe_write(d, stage) : describe_read(d, stage->nodes.items[0]));
}

void describe_plan(Work *work, const Measures *measures, json_t *graph, size_t first_query) {
    Sketch d = {.arena = arena_open(work->arena),
                .work = work,
                .measures = measures,
                .graph = graph,
                .first_id = json_array_size(json_object_get(graph, "stages")) + 1};
    size_t first_edge = json_array_size(json_object_get(graph, "edges"));
    d.stages = cut_stages(d.arena, measures->plan);
    d.advised = json_owned(d.arena, json_object());
    EACH (stage, d.stages) add_stage(&d, stage, first_query);
    add_figures(&d, first_edge);
    add_waves(&d);
    for (size_t i = 0; !measures->fragments && i < measures->pipelines_done; i++) {
        json_array_append_new(json_object_get(graph, "queries"),
                              json_pack("{sI sf}", "id", (json_int_t)first_query + (json_int_t)i,
                                        "seconds", measures->seconds[i]));
    }
    arena_close(d.arena);
}
