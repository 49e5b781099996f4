#include "plan/wording.h"

#include "bind/files/file_set.h"
#include "bind/remote/remote.h"

enum { MOST_NAMES = 8, MOST_VISITS = 500 };

typedef struct {
    Arena *arena;
    Strs names;
    int visits;
} Namer;

static void name_columns(Namer *n, const Rel *rel, const Expr *e);

static void add_name(Namer *n, Str name) {
    EACH (other, n->names) {
        if (str_equal(*other, name)) return;
    }
    if (n->names.count < MOST_NAMES)
        APPEND(n->arena, &n->names, name);
    else if (n->names.count == MOST_NAMES)
        APPEND(n->arena, &n->names, STR("..."));
}

// A column with no name goes by those that it was computed from.
static void name_column(Namer *n, const Rel *rel, int id) {
    int place = fields_find(rel->fields, id);
    if (place < 0 || n->visits++ > MOST_VISITS) return;
    if (rel->fields.items[place].name.len) {
        add_name(n, rel->fields.items[place].name);
    } else if (rel->exprs.count) {
        name_columns(n, rel->inputs.items[0], rel->exprs.items[place]);
    } else {
        Rels inputs = logical_inputs(rel);
        EACH (input, inputs) {
            int below = rel_input_place(rel, *input, (size_t)place);
            if (below >= 0) name_column(n, *input, (*input)->fields.items[below].id);
        }
    }
}

static void name_columns(Namer *n, const Rel *rel, const Expr *e) {
    if (!e->has_column || n->visits++ > MOST_VISITS) return;
    if (e->kind == EXPR_COLUMN) name_column(n, rel, e->column);
    EACH (arg, e->args) name_columns(n, rel, *arg);
}

Strs column_names(Arena *arena, const Rel *rel, Exprs exprs) {
    Namer n = {.arena = arena};
    EACH (e, exprs) name_columns(&n, rel, *e);
    return n.names;
}

Str names_text(Arena *arena, Strs names) {
    Builder text = {.arena = arena};
    EACH (name, names) builder_format(&text, "%s%.*s", text.len ? ", " : "", STR_ARG(*name));
    return builder_str(&text);
}

Str scan_name(Arena *arena, const Rel *scan) {
    if (scan->kind == REL_TABLE) return object_text(arena, scan->table->name);
    if (scan->kind == REL_REMOTE) return remote_scan_name(arena, scan);
    FilePatterns patterns = scan->files.set->patterns;
    TextFiles files = scan->files.list->files;
    return patterns.count ? pattern_text(arena, patterns.items)
           : files.count  ? files.items[0].path
                          : STR("no files");
}

static Strs distribution_columns(Arena *arena, const Table *table) {
    Strs names = {0};
    EACH (part, table->layout.distribution_key)
        APPEND(arena, &names, table->columns.items[part->column].name);
    return names;
}

static Strs partition_columns(Arena *arena, const Table *table) {
    const Layout *layout = &table->layout;
    Strs names = {0};
    if (layout->ranges.partitioned)
        APPEND(arena, &names, table->columns.items[layout->ranges.column].name);
    EACH (column, layout->partition_columns)
        APPEND(arena, &names, table->columns.items[*column].name);
    return names;
}

Str distribution_text(Arena *arena, const Table *table) {
    static const char *const words[] = {[DISTRIBUTION_NONE] = "",
                                        [DISTRIBUTION_HASH] = "HASH",
                                        [DISTRIBUTION_DIRECT_HASH] = "DIRECT HASH",
                                        [DISTRIBUTION_RANGE] = "RANGE",
                                        [DISTRIBUTION_ROUND_ROBIN] = "ROUND ROBIN",
                                        [DISTRIBUTION_REPLICATE] = "REPLICATE"};
    const Layout *layout = &table->layout;
    Builder text = {.arena = arena};
    Str key = names_text(arena, distribution_columns(arena, table));
    builder_add(&text, str_from(words[layout->distribution]));
    if (key.len) builder_format(&text, "(%.*s)", STR_ARG(key));
    if (layout->buckets > 1) builder_format(&text, " INTO %d", layout->buckets);
    return builder_str(&text);
}

Str partitioning_text(Arena *arena, const Table *table) {
    return names_text(arena, partition_columns(arena, table));
}

// As in "group by a, b", or `bare` if the expressions read no column.
static Str phrase(Arena *arena, const char *start, const Rel *rel, Exprs exprs, const char *bare) {
    Str names = names_text(arena, column_names(arena, rel, exprs));
    return names.len ? str_format(arena, "%s %.*s", start, STR_ARG(names)) : str_from(bare);
}

static Str join_text(Arena *arena, const Rel *join) {
    static const char *const kinds[] = {[JOIN_INNER] = "inner",
                                        [JOIN_LEFT] = "left",
                                        [JOIN_FULL] = "full",
                                        [JOIN_LEFT_SEMI] = "semi",
                                        [JOIN_LEFT_ANTI] = "anti"};
    if (join->join == JOIN_INNER && !join->keys.count && !join->condition) return STR("cross join");
    Str sides[2];
    for (int side = 0; side < 2; side++) {
        Exprs keys = {0};
        EACH (key, join->keys) APPEND(arena, &keys, key->sides[side]);
        sides[side] = names_text(arena, column_names(arena, join->inputs.items[side], keys));
    }
    if (!sides[0].len || !sides[1].len) return str_format(arena, "%s join", kinds[join->join]);
    if (str_equal(sides[0], sides[1]))
        return str_format(arena, "%s join on %.*s", kinds[join->join], STR_ARG(sides[0]));
    return str_format(arena, "%s join on %.*s = %.*s", kinds[join->join], STR_ARG(sides[0]),
                      STR_ARG(sides[1]));
}

static Str sort_text(Arena *arena, const Rel *sort) {
    Exprs keys = {0};
    EACH (key, sort->order) APPEND(arena, &keys, key->value);
    const char *start = sort->fetch == FETCH_ALL
                            ? "sort"
                            : str_format(arena, "top %lld", (long long)sort->fetch).ptr;
    return phrase(arena, str_format(arena, "%s by", start).ptr, sort, keys, start);
}

static Operation compute_operation(Arena *arena, const Rel *project) {
    Namer computed = {.arena = arena};
    for (size_t i = 0; i < project->fields.count; i++) {
        Str name = project->fields.items[i].name;
        if (name.len && project->notes->live[i] && project->exprs.items[i]->kind != EXPR_COLUMN)
            add_name(&computed, name);
    }
    Str names = names_text(arena, computed.names);
    return (Operation){names.len ? "compute" : NULL,
                       str_format(arena, "compute %.*s", STR_ARG(names))};
}

static Operation named(Arena *arena, const char *kind, const char *verb, Str name) {
    return (Operation){kind, str_format(arena, "%s %.*s", verb, STR_ARG(name))};
}

Operation filter_operation(Arena *arena, const Rel *input, const Expr *condition) {
    return (Operation){"filter",
                       phrase(arena, "filter on", input, EXPRS(arena, condition), "filter")};
}

static void find_pos(void *context, const Expr *e) {
    Pos *pos = context;
    if (pos->script || !e->has_column) return;
    *pos = e->pos;
    EACH (arg, e->args) find_pos(context, *arg);
}

// A node that was given no place has that of its input.
Pos node_pos(const Rel *rel) {
    Pos pos = NOWHERE, below = logical_inputs(rel).count ? rel->inputs.items[0]->pos : NOWHERE;
    if (rel->pos.script != below.script || rel->pos.offset != below.offset) return rel->pos;
    for (size_t i = 0; rel->kind == REL_PROJECT && i < rel->exprs.count; i++) {
        if (rel->exprs.items[i]->kind != EXPR_COLUMN) find_pos(&pos, rel->exprs.items[i]);
    }
    rel_visit_exprs(rel, find_pos, &pos);
    return pos.script ? pos : rel->pos;
}

Operation node_operation(Arena *arena, const Rel *rel) {
    switch (rel->kind) {
    case REL_VALUES: return (Operation){"values", STR("values")};
    case REL_TABLE: return named(arena, "scan", "scan", scan_name(arena, rel));
    case REL_EXTRACT: return named(arena, "extract", "read", scan_name(arena, rel));
    case REL_REMOTE: return named(arena, "remote", "read", scan_name(arena, rel));
    case REL_PROJECT: return compute_operation(arena, rel);
    case REL_FILTER: return filter_operation(arena, rel, rel->condition);
    case REL_JOIN: return (Operation){"join", join_text(arena, rel)};
    case REL_GROUP:
        return (Operation){"group", phrase(arena, "group by", rel->inputs.items[0],
                                           (Exprs){rel->exprs.items, rel->key_count, 0},
                                           rel->key_count ? "group" : "aggregate")};
    case REL_SORT: return (Operation){"sort", sort_text(arena, rel)};
    case REL_WINDOW:
        return (Operation){
            "window", phrase(arena, "window by", rel, rel->windows.items->partition, "window")};
    case REL_EXPAND: return (Operation){"expand", STR("expand")};
    case REL_PREVIOUS: return (Operation){"recursion", STR("rows of the round before")};
    case REL_UNION: return (Operation){rel->inputs.count > 1 ? "union" : NULL, STR("union")};
    case REL_INTERSECT: return (Operation){"intersect", STR("intersect")};
    case REL_EXCEPT: return (Operation){"except", STR("except")};
    default: return (Operation){"recursion", STR("recursion")};
    }
}

Operation write_operation(Arena *arena, const Write *write) {
    if (write->kind == WRITE_RESULT)
        return (Operation){"result", write->sink ? STR("values for the script") : STR("result")};
    if (write->kind >= WRITE_CHANGES) return named(arena, "change", "change", write->name);
    return named(arena, write->kind == WRITE_TABLE ? "insert" : "output", "write", write->name);
}

Strs edge_keys(Arena *arena, const Stage *stage, const Edge *edge) {
    const Table *table = stage->write ? write_table(stage->write) : NULL;
    if (table) {
        Namer keys = {arena, partition_columns(arena, table), 0};
        Strs distribution = distribution_columns(arena, table);
        EACH (name, distribution) add_name(&keys, *name);
        return keys.names;
    }
    if (edge->kind != EDGE_REDISTRIBUTE) return (Strs){0};
    const Rel *node = stage->nodes.items[0];
    ptrdiff_t side = edge - stage->inputs.items;
    return column_names(arena, node->inputs.items[side], node->notes->exchange_keys[side]);
}
