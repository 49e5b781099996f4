// Finds a plan's nodes among the operators of DuckDB's profile. Both get a signature, which says
// what is scanned below and what groups or sorts it, and is the same in any order of the joins.
#include "engine/profile.h"

#include <stdlib.h>
#include <xxhash.h>

#include "bind/files/file_set.h"
#include "delta/json_tree.h"
#include "engine/internal.h"
#include "store/path.h"

typedef enum {
    MARK_NONE,
    MARK_GROUP,
    MARK_WINDOW,
    MARK_SORT,
    MARK_SHARED,
    MARK_LEAF,
    MARK_VALUES,
    MARK_UNKNOWN
} Mark;

typedef struct {
    uint64_t hash;
    Mark last;
} Signature;

// Operators with one signature, each feeding the next.
typedef struct {
    Signature signature;
    uint64_t rows;
    double seconds;
    int node;  // Its top's number, or -1 for a chain of the profile.
} Chain;

typedef struct {
    Arena *arena;
    const Pipeline *pipeline;
    LIST(Chain) chains;
    json_t *readers;  // By a file's name, the number of a node that scans it.
    int *alike;       // By number, a scan that shares a file with this one, or itself.
    Ints shared;      // Pairs: DuckDB's index for a shared node, and the node's number.
} Matcher;

// An engine that stands aside for one query is gone before its profile could be read.
bool engine_measure(Engine *engine, Measuring wanted) {
    if (engine->aside) return false;
    if (engine->measuring != wanted) {
        Request *r = request_open(engine);
        duckdb_result *result;
        if (wanted == MEASURE_PROGRESS || engine->measuring == MEASURE_PROGRESS)
            SQL(r, "SET enable_progress_bar_print = false; SET enable_progress_bar = %s; ",
                wanted == MEASURE_PROGRESS ? "true" : "false");
        SQL(r, wanted ? "SET enable_profiling = 'no_output'" : "RESET enable_profiling");
        if (request_run(r, &result, &(Diag){0})) engine->measuring = wanted;
        arena_close(r->arena);
    }
    return wanted && engine->measuring == wanted;
}

double engine_fraction_done(Engine *engine) {
    return duckdb_query_progress(engine->connection).percentage / 100;
}

static Signature leaf(Mark mark, uint64_t identity) {
    return (Signature){XXH3_64bits_withSeed(&identity, sizeof identity, mark), mark};
}

// One sort or window of the plan may be several operators.
static Signature marked(Signature below, Mark mark) {
    return !mark || (mark != MARK_GROUP && mark == below.last) ? below : leaf(mark, below.hash);
}

static int first_alike(const Matcher *m, int number) {
    while (m->alike[number] != number) number = m->alike[number] = m->alike[m->alike[number]];
    return number;
}

static void claim_file(Matcher *m, int number, Str path) {
    const json_t *other = json_find(m->readers, path_name(path));
    if (!other) {
        json_put(m->readers, path_name(path), json_integer(number));
        return;
    }
    int first = first_alike(m, (int)json_integer_value(other));
    m->alike[first_alike(m, number)] = first;
}

// The profile knows a scan only by a file, so scans that share one get the same signature.
static void claim_files(Matcher *m, const Rel *rel) {
    int number = rel->notes->number;
    m->alike[number] = number;
    if (rel->notes->source_fields.count) return;
    EACH (kept, rel->notes->scan.files) claim_file(m, number, kept->file->path);
    if (rel->kind != REL_EXTRACT) return;
    EACH (file, rel->files.list->files) claim_file(m, number, file->path);
}

static Signature scan_signature(const Matcher *m, int number) {
    return leaf(MARK_LEAF, (uint64_t)first_alike(m, number));
}

static Signature node_signature(const Matcher *m, const Rel *rel, const Signature *signatures) {
    if (!rel->inputs.count) {
        bool is_inline = rel->kind == REL_VALUES && !rel->notes->source_fields.count;
        return is_inline ? leaf(MARK_VALUES, 0) : scan_signature(m, rel->notes->number);
    }
    Signature sum = {0};
    EACH (input, rel->inputs) {
        const Notes *notes = (*input)->notes;
        Signature own = notes->consumers > 1 ? leaf(MARK_SHARED, (uint64_t)notes->number)
                                             : signatures[notes->number];
        sum = (Signature){sum.hash + own.hash, rel->inputs.count == 1 ? own.last : MARK_NONE};
    }
    if (rel->notes->has_few_spellings) sum = marked(sum, MARK_GROUP);
    return marked(sum, rel->kind == REL_GROUP    ? MARK_GROUP
                       : rel->kind == REL_WINDOW ? MARK_WINDOW
                       : rel->kind == REL_SORT   ? MARK_SORT
                       : rel->kind > REL_UNION   ? MARK_UNKNOWN
                                                 : MARK_NONE);
}

static void add_plan_chains(Matcher *m) {
    Rels nodes = m->pipeline->nodes;
    size_t limit = (size_t)nodes.items[nodes.count - 1]->notes->number + 1;
    Signature *signatures = NEW_ARRAY(m->arena, Signature, limit);
    size_t *places = NEW_ARRAY(m->arena, size_t, limit);  // Of the nodes' chains.
    m->alike = NEW_ARRAY(m->arena, int, limit);
    m->readers = json_owned(m->arena, json_object());
    EACH (node, nodes) claim_files(m, *node);
    EACH (node, nodes) {
        int number = (*node)->notes->number;
        int below = (*node)->inputs.count == 1 ? (*node)->inputs.items[0]->notes->number : -1;
        signatures[number] = node_signature(m, *node, signatures);
        bool goes_on = below >= 0 && signatures[below].hash == signatures[number].hash;
        places[number] = goes_on ? places[below] : m->chains.count;
        if (!goes_on) PUSH(m->arena, &m->chains)->signature = signatures[number];
        m->chains.items[places[number]].node = number;
    }
}

// Empty if the operator has no such metric.
static const char *metric(Arena *arena, duckdb_profiling_info info, const char *key) {
    duckdb_value value = duckdb_profiling_info_get_value(info, key);
    char *text = value ? duckdb_get_varchar(value) : NULL;
    const char *copy = text ? str_to_c(arena, str_from(text)) : "";
    duckdb_free(text);
    duckdb_destroy_value(&value);
    return copy;
}

// The number after `label`; -1 if there is no such label.
static int number_after(const char *details, const char *label) {
    const char *found = strstr(details, label);
    return found ? (int)strtol(found + strlen(label), NULL, 10) : -1;
}

static Signature find_source(const Matcher *m, const char *columns) {
    int first_id = number_after(columns + strlen("Projections="), "c");
    EACH (node, m->pipeline->nodes) {
        if (fields_find((*node)->notes->source_fields, first_id) >= 0)
            return scan_signature(m, (*node)->notes->number);
    }
    return leaf(MARK_UNKNOWN, 0);
}

// A source is known by its first column, and a scan of Parquet by its first file.
static Signature find_scan(const Matcher *m, const char *details) {
    const char *files = strstr(details, "Filename(s)"), *columns = strstr(details, "Projections=");
    if (!files && columns) return find_source(m, columns);
    const char *end = files ? strstr(files, ".parquet") : NULL;
    Str path = end ? (Str){files, (size_t)(end - files) + strlen(".parquet")} : STR("");
    const json_t *reader = json_find(m->readers, path_name(path));
    return reader ? scan_signature(m, (int)json_integer_value(reader)) : leaf(MARK_UNKNOWN, 0);
}

static Signature leaf_signature(const Matcher *m, Str type, const char *details) {
    if (words_contain("DUMMY_SCAN COLUMN_DATA_SCAN", type, false)) return leaf(MARK_VALUES, 0);
    if (str_is(type, "TABLE_SCAN"))
        return strstr(details, "Function=RANGE,") ? (Signature){0} : find_scan(m, details);
    int index = str_is(type, "CTE_SCAN") ? number_after(details, "CTE Index=") : -1;
    for (size_t i = 0; i < m->shared.count; i += 2) {
        if (m->shared.items[i] == index) return leaf(MARK_SHARED, (uint64_t)m->shared.items[i + 1]);
    }
    return leaf(MARK_UNKNOWN, 0);
}

static Mark operator_mark(Str type) {
    if (str_ends_with(type, STR("GROUP_BY")) || str_ends_with(type, STR("AGGREGATE")))
        return MARK_GROUP;
    if (str_ends_with(type, STR("WINDOW"))) return MARK_WINDOW;
    if (str_ends_with(type, STR("LIMIT")) || words_contain("ORDER_BY TOP_N", type, false))
        return MARK_SORT;
    return MARK_NONE;
}

// Gives the chain that the operator ends for now, and lists those that have ended below it.
static Chain walk_operator(Matcher *m, duckdb_profiling_info info) {
    Str type = str_from(metric(m->arena, info, "type"));
    const char *details = metric(m->arena, info, "extra_info");
    size_t count = duckdb_profiling_info_get_child_count(info);
    if (str_is(type, "CTE") && number_after(details, "CTE Name=r") >= 0) {
        APPEND(m->arena, &m->shared, number_after(details, "Table Index="));
        APPEND(m->arena, &m->shared, number_after(details, "CTE Name=r"));
    }
    Chain own = {.rows = strtoull(metric(m->arena, info, "intermediate_rows"), NULL, 10),
                 .seconds = strstr(details, "sink_")
                                ? 0  // The sink has its own clock.
                                : strtod(metric(m->arena, info, "timing"), NULL),
                 .node = -1};
    Chain *inputs = NEW_ARRAY(m->arena, Chain, count);
    bool is_union = str_is(type, "UNION"), is_one_scan = is_union;
    for (size_t i = 0; i < count; i++) {
        inputs[i] = walk_operator(m, duckdb_profiling_info_get_child(info, i));
        own.signature.hash += inputs[i].signature.hash;
        own.rows += is_union ? inputs[i].rows : 0;  // It counts none itself.
        is_one_scan &= inputs[i].signature.hash == inputs[0].signature.hash &&
                       inputs[i].signature.last == MARK_LEAF;
    }
    if (!count) own.signature = leaf_signature(m, type, details);
    if (count == 1 || (count && is_one_scan))
        own.signature = marked(inputs[0].signature, operator_mark(type));
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].signature.hash == own.signature.hash) {
            own.seconds += inputs[i].seconds;
        } else {
            APPEND(m->arena, &m->chains, inputs[i]);
        }
    }
    return own;
}

static int compare_chains(const void *a, const void *b) {
    const Chain *left = a, *right = b;
    if (left->signature.hash == right->signature.hash) return left->node - right->node;
    return left->signature.hash < right->signature.hash ? -1 : 1;
}

// A match is one chain of the profile and one of the plan, which are alone in their signature.
static void match_chains(Matcher *m, NodeProfile *nodes) {
    Chain *chains = m->chains.items;
    if (chains) qsort(chains, m->chains.count, sizeof *chains, compare_chains);
    for (size_t first = 0, end = 0; first < m->chains.count; first = end) {
        while (end < m->chains.count && chains[end].signature.hash == chains[first].signature.hash)
            end++;
        if (end - first == 2 && chains[first].node < 0 && chains[first + 1].node >= 0)
            nodes[chains[first + 1].node] =
                (NodeProfile){true, chains[first].rows, chains[first].seconds};
    }
}

// The root's children are the tree of operators, and groups of metrics for the whole query.
uint64_t engine_profile(Engine *engine, const Pipeline *pipeline, NodeProfile *nodes) {
    duckdb_profiling_info root = duckdb_get_profiling_info(engine->connection);
    if (!root) return 0;
    Matcher m = {.arena = arena_open(NULL), .pipeline = pipeline};
    uint64_t spilled_bytes = 0;
    add_plan_chains(&m);
    for (size_t i = 0; i < duckdb_profiling_info_get_child_count(root); i++) {
        duckdb_profiling_info child = duckdb_profiling_info_get_child(root, i);
        spilled_bytes += strtoull(metric(m.arena, child, "peak_temp_dir_size"), NULL, 10);
        if (*metric(m.arena, child, "type")) walk_operator(&m, child);
    }
    match_chains(&m, nodes);
    arena_close(m.arena);
    return spilled_bytes;
}
