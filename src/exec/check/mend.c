// Replaces the part of a query that failed, so that the rest of it, and the statements that use
// its rows, can still be checked.
#include "exec/check/review.h"
#include "usql/usql.h"

typedef struct {
    Arena *arena;
    Pos pos;
    bool *guessed;
} Mender;

static bool mend(Mender *m, Query *query);

static bool is_at(const Mender *m, Pos pos) {
    return pos.script && pos.script == m->pos.script && pos.offset == m->pos.offset;
}

static bool holds(const Mender *m, const Node *node);

static bool any_holds(const Mender *m, Nodes nodes) {
    EACH (node, nodes) {
        if (holds(m, *node)) return true;
    }
    return false;
}

static bool holds(const Mender *m, const Node *node) {
    TRY(node);
    if (node->over) {
        EACH (item, node->over->order_by) {
            if (holds(m, item->key)) return true;
        }
    }
    return is_at(m, node->pos) || is_at(m, node->name.pos) || is_at(m, node->label.pos) ||
           any_holds(m, node->operands) || holds(m, node->initializer) ||
           (node->over && any_holds(m, node->over->partition_by));
}

static Node literal(Value value, Pos pos) {
    return (Node){.kind = NODE_LITERAL, .pos = pos, .value = value, .depth = 1};
}

static Node guess(Pos pos, bool *guessed) {
    *guessed = true;
    return literal(value_null(NULLABLE(STRING)), pos);
}

Query stand_in_query(Arena *arena, ColumnDefs columns, Pos pos, bool *guessed) {
    Query query = {.kind = QUERY_SELECT, .pos = pos};
    EACH (column, columns) {
        Node value = {.kind = NODE_DEFAULT_OF, .pos = pos, .written = column->written, .depth = 1};
        if (column->type.kind != TYPE_NULL) {
            value = literal(usql_default_value(column->type), pos);
        } else if (!column->written) {
            value = guess(pos, guessed);
        }
        APPEND(arena, &query.select.items, (SelectItem){CLONE(arena, value), column->name});
    }
    return query;
}

// For a rowset that declares its columns, whatever gives its rows.
static bool mend_declared(Mender *m, Query *query, ColumnDefs columns) {
    TRY(columns.count);
    EACH (column, columns) TRY(column->name.text.len);
    *query = stand_in_query(m->arena, columns, query->pos, m->guessed);
    return true;
}

static bool mend_item(Mender *m, SelectItem *item) {
    Node *value = item->value;
    TRY(value->kind != NODE_LITERAL && value->kind != NODE_STAR && holds(m, value));
    if (!item->alias.text.len) item->alias = value->name;
    *value = guess(value->pos, m->guessed);
    return true;
}

static bool drop_condition(const Mender *m, Node **condition) {
    TRY(holds(m, *condition));
    *condition = NULL;
    return true;
}

static bool mend_from(Mender *m, FromItems items) {
    EACH (item, items) {
        if ((item->source && mend(m, item->source)) || mend_from(m, item->nested)) return true;
        if (item->join <= JOIN_FULL && drop_condition(m, &item->on)) {
            item->join = JOIN_CROSS;
            return true;
        }
    }
    return false;
}

// Columns that needed the key then fail, and are mended in their turn.
static bool drop_key(Mender *m, Select *select) {
    TRY(!select->grouping_sets.count);
    EACH (key, select->group_by) {
        if (!holds(m, *key)) continue;
        *key = select->group_by.items[--select->group_by.count];
        return *m->guessed = true;
    }
    return false;
}

static bool drop_ordering(const Mender *m, Ordering *ordering) {
    EACH (item, ordering->keys) {
        if (!holds(m, item->key)) continue;
        *ordering = (Ordering){0};
        return true;
    }
    return false;
}

static bool mend_select(Mender *m, Select *select) {
    EACH (item, select->items) {
        if (mend_item(m, item)) return true;
    }
    return mend_from(m, select->from) || drop_condition(m, &select->where) ||
           drop_condition(m, &select->having) || drop_key(m, select) ||
           drop_ordering(m, &select->ordering);
}

static bool mend(Mender *m, Query *query) {
    const Extract *extract = &query->extract;
    EACH (table, query->with) {
        if (mend(m, table->query)) return true;
    }
    EACH (term, query->terms) {
        if (mend(m, term->query)) return true;
    }
    switch (query->kind) {
    case QUERY_SELECT: return mend_select(m, &query->select);
    case QUERY_SAMPLE: return mend(m, query->inputs.items[0]);
    case QUERY_FOREIGN:
    case QUERY_EXPLODE:
    case QUERY_APPLIER:
        return (is_at(m, query->pos) || any_holds(m, query->arguments)) &&
               mend_declared(m, query, query->columns);
    case QUERY_EXTRACT:
        return (is_at(m, query->pos) || any_holds(m, extract->paths) ||
                holds(m, extract->extractor)) &&
               mend_declared(m, query, extract->columns);
    default: return false;
    }
}

bool mend_query(Arena *arena, Query *query, Pos pos, bool *guessed) {
    return mend(&(Mender){arena, pos, guessed}, query);
}
