// Gives each node of the plan its place: with its inputs where it can, and else behind exchanges.
#include "bind/files/file_set.h"
#include "catalog/bucket.h"
#include "spark/cutter.h"

enum { LEAST_FIELD_BYTES = 8 };

static bool reads_files(const Rel *rel) {
    if (rel->kind == REL_TABLE) return rel->notes->scan.files.count;
    return rel->kind == REL_EXTRACT && rel->files.list->files.count;
}

// Null if a vertex can run it.
static const char *reason_to_stay(const Environment *environment, const Rel *rel) {
    if (rel->kind == REL_RECURSION || rel->outer.count) return "a recursion";
    if (rel->kind == REL_EXTRACT && rel->files.list->failure) return "files that cannot be listed";
    return node_stays(environment, rel);
}

bool plan_suits_vertices(const Environment *environment, const Plan *plan) {
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            const Rel *rel = *node;
            if (reads_files(rel) && !reason_to_stay(environment, rel) &&
                (rel->kind != REL_TABLE || table_suits_vertices(environment, rel->table)))
                return true;
        }
    }
    return false;
}

static void note_variation(void *varies, const Expr *e) { *(bool *)varies |= e->varies; }

bool node_varies(const Rel *rel) {
    bool varies = false;
    rel_visit_exprs(rel, note_variation, &varies);
    return varies;
}

static double count_live(const Rel *rel) {
    size_t count = 0;
    for (size_t i = 0; i < rel->fields.count; i++) count += rel->notes->live[i];
    return (double)MAX(count, 1);
}

// Another engine's file may not say how many rows it has.
static void measure_leaf(Placed *node, const Rel *rel) {
    double bytes = (double)stored_bytes(rel), width = (double)MAX(rel->fields.count, 1), rows = 0;
    EACH (kept, rel->notes->scan.files)
        rows += (double)(kept->file->rows < 0 ? kept->file->size : kept->file->rows);
    node->rows = rel->notes->estimated_rows;
    EACH (kept, rel->notes->scan.files)
        node->rows += kept->file->rows < 0 ? (double)kept->file->size / width : 0;
    if (rel->kind == REL_EXTRACT && rel->files.format == FORMAT_PARQUET)
        node->rows = rows = (double)rel->files.list->parquet_rows;
    node->fields = count_live(rel);
    node->field_bytes = MAX(rows > 0 ? bytes / rows / width : 0, LEAST_FIELD_BYTES);
    node->crew->bytes = rel->kind == REL_EXTRACT && rel->files.format == FORMAT_TEXT
                            ? MAX(bytes, placed_bytes(node))
                            : placed_bytes(node);
}

// A file that another engine wrote may hold any bucket. Too few buckets would leave slots idle.
static void offer_buckets(Cutter *c, Placed *node, const Rel *rel) {
    const Layout *layout = &rel->table->layout;
    int wanted = MIN(crew_vertices(c, node->crew), c->sizing.slots);
    if (!layout->distribution_key.count || 2 * layout->buckets <= wanted) return;
    Arrangement a = {
        .layout = layout, .layout_id = layout_id(layout, rel->table->columns), .scan = node};
    EACH (kept, rel->notes->scan.files) {
        if (kept->file->layout_id != a.layout_id) return;
    }
    EACH (part, layout->distribution_key)
        APPEND(c->arena, &a.keys, field_expr(c->arena, rel->fields.items[part->column]));
    APPEND(c->arena, &node->arrangements, a);
}

static Placed *place_leaf(Cutter *c, const Rel *rel) {
    Placed *node = placed_over(c, rel, (Placeds){0});
    measure_leaf(node, rel);
    if (!reads_files(rel)) return node;
    node->crew->site = SITE_VERTICES;
    node->crew->is_single = false;
    node->crew->most_vertices =
        rel->kind == REL_TABLE ? MOST_VERTICES : MIN(scan_most_shares(rel), MOST_VERTICES);
    if (rel->kind == REL_TABLE) offer_buckets(c, node, rel);
    return node;
}

static Placed *place_in_coordinator(Cutter *c, const Rel *rel, Placeds inputs, const char *reason) {
    bring_together(c, inputs, SITE_COORDINATOR, reason, rel->kind < REL_JOIN);
    Placed *node = placed_over(c, rel, inputs);
    if (!inputs.count) measure_leaf(node, rel);
    node->crew->site = SITE_COORDINATOR;
    if (!node->crew->reason) node->crew->reason = reason;
    return node;
}

static Placed *place_with_input(Cutter *c, const Rel *rel, Placed *input) {
    Placed *node = placed_above(c, rel, input);
    EACH (each, input->arrangements) {
        Arrangement a = *each;
        if (rel->kind != REL_PROJECT || carry_arrangement(c->arena, &a, rel->exprs, rel->fields))
            APPEND(c->arena, &node->arrangements, a);
    }
    return node;
}

// No vertex has more than the first rows of all.
static Placed *place_sort(Cutter *c, const Rel *sort, Placeds inputs) {
    const Memo *memo = sort->notes->memo;
    Placed **input = inputs.items;
    if (memo->sort_route && is_scattered(c, *input))
        return placed_above(c, sort, routed(c, *input, memo->sort_route, memo->sort_keys));
    int64_t needed;
    if (sort->fetch != FETCH_ALL && is_scattered(c, *input) && !node_varies(sort) &&
        !__builtin_add_overflow(sort->offset, sort->fetch, &needed)) {
        Rel first = *sort;
        first.offset = 0;
        first.fetch = needed;
        *input = placed_above(c, &first, *input);
        (*input)->halved = "top";
        (*input)->in_order = true;
        (*input)->rows = MIN((*input)->rows, (double)needed * crew_vertices(c, crew_of(*input)));
    }
    Placed *node = in_one_place(c, sort, inputs, "a sort of all rows");
    if (sort->fetch != FETCH_ALL) node->rows = MIN(node->rows, (double)sort->fetch);
    return node;
}

// Takes windows from `first` on, for as long as they have a partition key in common.
static size_t windows_alike(Arena *arena, const Rel *rel, size_t first, Exprs *keys) {
    *keys = rel->windows.items[first].partition;
    size_t end = first + 1;
    for (; end < rel->windows.count; end++) {
        Exprs common = {0};
        EACH (key, *keys) {
            if (exprs_find(rel->windows.items[end].partition, *key) >= 0)
                APPEND(arena, &common, *key);
        }
        if (!common.count) break;
        *keys = common;
    }
    return end;
}

static Placed *place_windows(Cutter *c, const Rel *rel, Placed *input) {
    size_t given = input->rel->fields.count;
    for (size_t first = 0, end; first < rel->windows.count; first = end) {
        Exprs keys;
        end = windows_alike(c->arena, rel, first, &keys);
        Arrangement wanted = by_keys(c->arena, keys, true);
        if (!is_scattered(c, input) || !wanted.keys.count) {
            end = rel->windows.count;
            bring_together(c, (Placeds){&input, 1, 1}, SITE_ANY, "a window over all rows", false);
        } else if (!lies_together(input, keys)) {
            input = rearranged(c, input, wanted);
        }
        Rel some = *rel;
        some.windows.items += first;
        some.windows.count = end - first;
        some.fields.count = given + end;
        input = place_with_input(c, &some, input);
    }
    return input;
}

Placed *sole_scan(Placed *node) {
    for (;; node = node->inputs.items[0]) {
        RelKind kind = node->rel->kind;
        if (((const Rel *)node->origin)->notes->memo->uses > 1 || crew_of(node)->is_single)
            return NULL;
        if (kind == REL_TABLE || kind == REL_EXTRACT) return node;
        if (kind != REL_PROJECT && kind != REL_FILTER) return NULL;
    }
}

// Scans that cannot be divided would all fall to one vertex, so each starts at the next.
static Placed *place_union(Cutter *c, const Rel *rel, Placeds inputs) {
    bool any_scattered = false, any_single = false;
    EACH (input, inputs) {
        any_scattered |= is_scattered(c, *input);
        any_single |= crew_of(*input)->is_single;
    }
    if (any_single && !any_scattered) return in_one_place(c, rel, inputs, NULL);
    EACH (input, inputs) {
        Placed *scan = sole_scan(*input);
        if (scan) scan->turn = c->turns++;
        if (crew_of(*input)->is_single) *input = exchanged(c, *input, SEND_IN_TURN, (Exprs){0});
    }
    return placed_over(c, rel, inputs);
}

// INTERSECT and EXCEPT compare whole rows, byte for byte.
static Placed *place_set(Cutter *c, const Rel *rel, Placeds inputs) {
    bool any_scattered = false;
    EACH (input, inputs) any_scattered |= is_scattered(c, *input);
    if (!any_scattered || !rel->fields.count)
        return in_one_place(c, rel, inputs, "a set of rows with no columns");
    EACH (input, inputs) {
        Exprs keys = fields_exprs(c->arena, (*input)->rel->fields);
        for (size_t i = 0; i < keys.count; i++) {
            Type type = type_nullable(rel->fields.items[i].type, true);
            keys.items[i] = expr_retype(c->arena, keys.items[i], type);
        }
        *input = rearranged(c, *input, (Arrangement){.keys = keys});
    }
    return placed_over(c, rel, inputs);
}

static Placed *place_node(Cutter *c, const Rel *rel, Placeds inputs) {
    const char *reason = reason_to_stay(c->environment, rel);
    if (reason) return place_in_coordinator(c, rel, inputs, reason);
    if (!inputs.count) return place_leaf(c, rel);
    switch (rel->kind) {
    case REL_JOIN: return place_join(c, rel, inputs);
    case REL_GROUP: return place_group(c, rel, inputs.items[0]);
    case REL_SORT: return place_sort(c, rel, inputs);
    case REL_WINDOW: return place_windows(c, rel, inputs.items[0]);
    case REL_UNION: return place_union(c, rel, inputs);
    case REL_INTERSECT:
    case REL_EXCEPT: return place_set(c, rel, inputs);
    default: return place_with_input(c, rel, inputs.items[0]);
    }
}

// What `e` implies that any vertex can test on any row; null for nothing.
static const Expr *safe_part(Arena *arena, const Expr *e) {
    if (!e) return NULL;
    if (e->kind != EXPR_AND && e->kind != EXPR_OR) return e->can_fail || expr_stays(e) ? NULL : e;
    Exprs parts = {0};
    EACH (arg, e->args) {
        const Expr *part = safe_part(arena, *arg);
        if (part) APPEND(arena, &parts, part);
        if (!part && e->kind == EXPR_OR) return NULL;
    }
    return parts.count ? expr_logic(arena, e->kind, parts) : NULL;
}

// Once its other input is narrowed, such a node keeps rows that it would not have. They are not
// wanted, and must be gone before anything can fail on them.
static bool keeps_unmatched(const Rel *rel) {
    return rel->kind == REL_EXCEPT ||
           (rel->kind == REL_JOIN && (rel->join == JOIN_LEFT || rel->join == JOIN_LEFT_ANTI));
}

Placed *place(Cutter *c, const Rel *rel) {
    Memo *memo = rel->notes->memo;
    if (memo->placed) return memo->placed;
    Placeds inputs = {0};
    EACH (input, logical_inputs(rel)) APPEND(c->arena, &inputs, place(c, *input));
    c->origin = rel;
    Placed *node = place_node(c, rel, inputs);
    bool streams = rel->kind == REL_PROJECT || rel->kind == REL_FILTER;
    node->in_order = streams ? node->inputs.items[0]->in_order
                             : rel->kind == REL_EXTRACT || rel->kind == REL_SORT;
    node->fields = count_live(rel);
    node->completes = true;
    if (!rel->outer.count) node->demand = safe_part(c->arena, demand_of(c->arena, rel));
    return memo->placed = keeps_unmatched(rel) ? narrowed(c, node) : node;
}
