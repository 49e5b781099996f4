// Says why the rows on an edge move, or need not.
#include "plan/wording.h"

// As in "distributed on a, and on b".
static Str lie_text(Arena *arena, const Rel *rows) {
    Builder text = {.arena = arena};
    EACH (placement, rows->notes->placements) {
        Exprs columns = {0};
        EACH (id, placement->ids)
            APPEND(arena, &columns, expr_column(arena, *id, TYPE(NULL), NOWHERE));
        Str names = names_text(arena, column_names(arena, rows, columns));
        if (!names.len) continue;
        builder_format(
            &text, "%s%s %.*s", text.len ? " and " : "",
            placement->scheme == SCHEME_BY_PARTITION ? "partitioned by" : "distributed on",
            STR_ARG(names));
    }
    return text.len ? builder_str(&text) : STR("not distributed on any of their columns");
}

static Str join_reason(Arena *arena, const Rel *join, size_t side, EdgeKind kind) {
    const Rel *own = join->inputs.items[side], *other = join->inputs.items[!side];
    Exchange opposite = join->notes->exchanges[!side];
    if (kind == EDGE_BROADCAST) {
        return join->keys.count
                   ? STR("neither side is distributed on the join's keys, and this one is small")
                   : STR("the join has no equal keys, so each vertex needs all of this side");
    }
    if (kind == EDGE_REDISTRIBUTE && !opposite) {
        Str theirs = lie_text(arena, other), ours = lie_text(arena, own);
        return str_format(arena, "the other side's rows are %.*s, and these are %.*s%s",
                          STR_ARG(theirs), STR_ARG(ours),
                          str_equal(theirs, ours) ? " in other buckets" : "");
    }
    if (kind == EDGE_REDISTRIBUTE) {
        return str_format(arena, "neither side is distributed on the join's keys, and %s",
                          join->join == JOIN_FULL ? "a full join cannot broadcast"
                                                  : "no side that could be broadcast is small");
    }
    if (is_replicated(own->notes)) return STR("these rows are replicated");
    if (join->notes->in_one_place || is_replicated(other->notes)) return STR("");
    return opposite ? STR("the other side comes to these rows")
                    : STR("both sides are distributed alike on the join's keys");
}

static Str gather_reason(const Rel *node) {
    switch (node->kind) {
    case REL_GROUP: return STR("an aggregate with no keys needs all rows");
    case REL_WINDOW: return STR("a window with no PARTITION BY needs all rows");
    case REL_SORT: return STR("one order or limit holds for all rows");
    default: return STR("a recursion runs on one vertex");
    }
}

static Str write_reason(Arena *arena, const Write *write, EdgeKind kind) {
    const Table *table = write_table(write);
    if (kind == EDGE_LOCAL) return STR("");
    if (write->kind == WRITE_RESULT)
        return write->sink ? STR("the script runs in one place")
                           : STR("a result goes to one client");
    if (!table)
        return kind == EDGE_ROUTE ? STR("each row names its file") : STR("the output is one file");
    Str partitioning = partitioning_text(arena, table), spread = distribution_text(arena, table);
    if (!partitioning.len && !spread.len) return STR("the table has no layout");
    return str_format(arena, "the table is %s%.*s%s%s%.*s",
                      partitioning.len ? "partitioned by " : "", STR_ARG(partitioning),
                      partitioning.len && spread.len ? " and " : "",
                      spread.len ? "distributed by " : "", STR_ARG(spread));
}

Str edge_reason(Arena *arena, Stages stages, const Stage *stage, const Edge *edge) {
    if (stage->write) return write_reason(arena, stage->write, edge->kind);
    const Rel *node = stage->nodes.items[0], *rows = stage_rows(&stages.items[edge->from]);
    if (edge->kind == EDGE_GATHER) return gather_reason(node);
    if (node->kind == REL_JOIN)
        return join_reason(arena, node, (size_t)(edge - stage->inputs.items), edge->kind);
    if (edge->kind == EDGE_LOCAL)
        return rows->notes->consumers > 1 ? STR("these rows are computed once, and kept") : STR("");
    if (node->kind != REL_GROUP && node->kind != REL_WINDOW)
        return STR("equal rows of both sides must meet");
    Str lie = lie_text(arena, rows);
    return str_format(arena, "the %s needs equal keys together, and the rows are %.*s",
                      node->kind == REL_GROUP ? "grouping" : "window", STR_ARG(lie));
}
