// Binds a table's index, partitioning and distribution.
#include "bind/tables/tables.h"

enum { FEWEST_BUCKETS = 2, MOST_BUCKETS = 2500 };

bool bind_key_column(Binder *b, Columns columns, Name name, Ints *seen) {
    int place;
    TRY(bind_column_name(b, columns, name, &place));
    if (ints_contain(*seen, place))
        return FAIL(b->diag, E_INVALID, name.pos, "the column '%.*s' is listed twice",
                    STR_ARG(name.text));
    APPEND(b->arena, seen, place);
    return true;
}

static bool bind_key(Binder *b, Columns columns, KeyDefs definitions, Key *out) {
    Ints places = {0};
    EACH (definition, definitions) {
        TRY(bind_key_column(b, columns, definition->column, &places));
        APPEND(b->arena, out, (KeyColumn){places.items[places.count - 1], definition->descending});
    }
    return true;
}

static bool bind_partitioning(Binder *b, Names names, Columns columns, Layout *out) {
    EACH (name, names) {
        TRY(bind_key_column(b, columns, *name, &out->partition_columns));
        Type type =
            columns.items[out->partition_columns.items[out->partition_columns.count - 1]].type;
        if (type_is_real(type) || type.kind == TYPE_BINARY) {
            return FAIL(b->diag, E_TYPE_MISMATCH, name->pos,
                        "a column of type %s cannot partition a table", type_name(type));
        }
        if (out->partition_columns.count == columns.count) {
            return FAIL(b->diag, E_INVALID, name->pos,
                        "a table needs a column that does not partition it");
        }
    }
    return true;
}

static bool bind_distribution(Binder *b, const LayoutDef *definition, Columns columns,
                              Layout *out) {
    static const Distribution distributions[] = {
        [SCHEME_NONE] = DISTRIBUTION_NONE,
        [SCHEME_HASH] = DISTRIBUTION_HASH,
        [SCHEME_DIRECT_HASH] = DISTRIBUTION_DIRECT_HASH,
        [SCHEME_RANGE] = DISTRIBUTION_RANGE,
        [SCHEME_ROUND_ROBIN] = DISTRIBUTION_ROUND_ROBIN,
    };
    out->distribution = distributions[definition->scheme];
    TRY(bind_key(b, columns, definition->distribute_by, &out->distribution_key));
    if (out->distribution == DISTRIBUTION_DIRECT_HASH &&
        (out->distribution_key.count != 1 ||
         !type_is_integer(columns.items[out->distribution_key.items[0].column].type))) {
        return FAIL(b->diag, E_TYPE_MISMATCH, definition->scheme_pos,
                    "DIRECT HASH takes one column, of an integer type");
    }
    if (!definition->into) return true;
    Value count;
    TRY(bind_constant(b, definition->into, TYPE(INT64), &count));
    if (count.integer < FEWEST_BUCKETS || count.integer > MOST_BUCKETS) {
        return FAIL(b->diag, E_INVALID, definition->into->pos, "INTO takes %d to %d buckets",
                    FEWEST_BUCKETS, MOST_BUCKETS);
    }
    out->declared_buckets = (int)count.integer;
    out->buckets = out->distribution == DISTRIBUTION_RANGE ? 0 : out->declared_buckets;
    return true;
}

bool bind_layout(Binder *b, const LayoutDef *definition, Columns columns, Layout *out) {
    *out = (Layout){.index_name = definition->index.text, .declares_partitions = true};
    return bind_key(b, columns, definition->clustered, &out->clustered) &&
           bind_partitioning(b, definition->partition_by, columns, out) &&
           bind_distribution(b, definition, columns, out);
}
