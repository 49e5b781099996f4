// Counts the parts of a stage that can run apart from one another.
#include "bind/files/file_set.h"
#include "catalog/bucket.h"
#include "plan/stages.h"
#include "text/read/decoder.h"

enum { SPLIT_BYTES = 256 << 20 };

uint64_t stored_bytes(const Rel *node) {
    uint64_t bytes = 0;
    EACH (kept, node->notes->scan.files) bytes += (uint64_t)kept->file->size;
    if (node->kind != REL_EXTRACT) return bytes;
    EACH (file, node->files.list->files) bytes += file->size;
    return bytes;
}

static void set_vertices(Stage *stage, uint64_t vertices, VertexUnit unit) {
    stage->vertices = vertices;
    stage->unit = unit;
}

// Files whose spans of buckets overlap make one run. False if a file may hold any bucket.
static bool count_bucket_runs(Arena *arena, const Rel *scan, uint64_t *out) {
    const Layout *layout = &scan->table->layout;
    TRY(layout->distribution_key.count && layout->buckets);
    uint64_t id = layout_id(layout, scan->table->columns);
    int *ends = NEW_ARRAY(arena, int, (size_t)layout->buckets);  // Of the spans that start here.
    EACH (kept, scan->notes->scan.files) {
        BucketRuns runs = kept->file->buckets;
        TRY(kept->file->layout_id == id && runs.count && runs.items->bucket >= 0 &&
            runs.items->bucket < layout->buckets);
        int *end = &ends[runs.items->bucket];
        *end = MAX(*end, runs.items[runs.count - 1].bucket + 1);
    }
    *out = 0;
    for (int bucket = 0, end = 0; bucket < layout->buckets; bucket++) {
        *out += ends[bucket] && bucket >= end;
        end = MAX(end, ends[bucket]);
    }
    return true;
}

static void count_scan(Arena *arena, Stage *stage, const Rel *rel) {
    const Scan *scan = &rel->notes->scan;
    uint64_t runs;
    if (is_replicated(rel->notes)) return;
    if (partition_count(rel->table) && !stage->needs_buckets) {
        set_vertices(stage, scan->partitions, VERTEX_PARTITION);
    } else if (count_bucket_runs(arena, rel, &runs)) {
        set_vertices(stage, runs, VERTEX_BUCKET_RUN);
    } else {
        set_vertices(stage, scan->files.count, VERTEX_FILE);
    }
}

// A compressed stream, a document and its kin can only be read from the start.
static void count_splits(Stage *stage, const FileScan *scan) {
    set_vertices(stage, 0, VERTEX_FILE_SPLIT);
    EACH (file, scan->list->files) {
        bool is_whole = scan->set->extractor || is_gzip_name(file->path) || !file->size;
        stage->vertices += is_whole ? 1 : (file->size - 1) / SPLIT_BYTES + 1;
    }
}

// Rows that stay decide. If both sides of a join stay, its runs are those of the coarser one.
static void follow_inputs(Stages stages, Stage *stage) {
    const Rel *first = stage->nodes.items[0];
    const Stage *leader = NULL;
    uint64_t sum = 0, most = 1;
    EACH (edge, stage->inputs) {
        const Stage *input = &stages.items[edge->from];
        sum += input->vertices;
        most = MAX(most, input->vertices);
        if (edge->kind != EDGE_LOCAL || is_replicated(stage_rows(input)->notes)) continue;
        if (!leader || input->vertices < leader->vertices) leader = input;
    }
    if (first->notes->in_one_place || is_replicated(first->notes)) return;
    if (first->kind == REL_UNION && stage->inputs.count > 1) {
        set_vertices(stage, sum, VERTEX_INPUT_PART);
    } else if (leader) {
        set_vertices(stage, leader->vertices, leader->unit);
    } else if (first->notes->exchanges[0] || first->notes->exchanges[1]) {
        set_vertices(stage, most, VERTEX_HASH_RANGE);
    }
}

void count_vertices(Arena *arena, Stages stages, Stage *stage) {
    const Rel *first = stage->write ? NULL : stage->nodes.items[0];
    const Table *target = stage->write ? write_table(stage->write) : NULL;
    set_vertices(stage, 1, VERTEX_WHOLE);
    if (target && partition_count(target))
        set_vertices(stage, partition_count(target), VERTEX_PARTITION);
    if (!first) return;
    if (first->kind == REL_TABLE) count_scan(arena, stage, first);
    if (first->kind == REL_EXTRACT) count_splits(stage, &first->files);
    if (stage->inputs.count) follow_inputs(stages, stage);
    stage->vertices = MAX(stage->vertices, 1);  // Even no rows take one, to end a job or an edge.
}
