// Binds a table's index, partitioning and distribution.
#include "bind/tables/internal.h"

enum { FEWEST_BUCKETS = 2, MOST_BUCKETS = 2500, SYNAPSE_BUCKETS = 60 };

bool bind_key_column(Binder *b, Columns columns, Name name, Ints *seen) {
    int place;
    TRY(bind_column_name(b, columns, name, &place));
    if (ints_contain(*seen, place))
        return FAIL(b->diag, is_tsql(b) ? E_COLUMN_LISTED_TWICE : E_INVALID, name.pos,
                    "the column '%.*s' is listed twice", STR_ARG(name.text));
    APPEND(b->arena, seen, place);
    return true;
}

static bool check_comparable(Binder *b, Column column, Pos pos) {
    return type_is_storable(column.type) ||
           FAIL(b->diag, E_TYPE_MISMATCH, pos,
                "the column '%.*s' cannot be a key: arrays and maps cannot be compared",
                STR_ARG(column.name));
}

bool bind_key(Binder *b, Columns columns, KeyDefs definitions, Key *out) {
    Ints places = {0};
    EACH (definition, definitions) {
        TRY(bind_key_column(b, columns, definition->column, &places) &&
            check_comparable(b, columns.items[places.items[places.count - 1]],
                             definition->column.pos));
        APPEND(b->arena, out, (KeyColumn){places.items[places.count - 1], definition->descending});
    }
    return true;
}

static bool bind_partitioning(Binder *b, Names names, Columns columns, Layout *out) {
    EACH (name, names) {
        TRY(bind_key_column(b, columns, *name, &out->partition_columns));
        Type type =
            columns.items[out->partition_columns.items[out->partition_columns.count - 1]].type;
        if (type_is_real(type) || type.kind == TYPE_BINARY || type.kind == TYPE_PACKED) {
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
        [SCHEME_REPLICATE] = DISTRIBUTION_REPLICATE,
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

static const Option *find_option(OptionList options, const char *name) {
    EACH (option, options) {
        if (str_equal_fold(option->name.text, str_from(name))) return option;
    }
    return NULL;
}

bool bind_flag(Binder *b, OptionList options, const char *name, bool *out) {
    const Option *option = find_option(options, name);
    *out = option;
    if (!option || !option->value) return true;
    Str word = option->value->name.text;
    *out = str_equal_fold(word, STR("ON"));
    return *out || str_equal_fold(word, STR("OFF")) ||
           FAIL(b->diag, E_INVALID, option->value->pos, "%s takes ON or OFF", name);
}

bool check_options(Binder *b, OptionList options, const char *known) {
    EACH (option, options) {
        Name name = option->name;
        if (!words_contain(known, name.text, true))
            return FAIL(b->diag, E_UNSUPPORTED, name.pos,
                        "tarn does not support the option %.*s here", STR_ARG(name.text));
    }
    return true;
}

// Applies the options that a layout holds, and passes over those that only tune.
static bool bind_table_options(Binder *b, OptionList options, Layout *layout) {
    static const char known[] =
        "DELETION_VECTORS DROP_EXISTING LOCATION DATA_COMPRESSION COMPRESSION_DELAY MAXDOP ONLINE "
        "FILLFACTOR PAD_INDEX SORT_IN_TEMPDB STATISTICS_NORECOMPUTE ALLOW_ROW_LOCKS "
        "ALLOW_PAGE_LOCKS OPTIMIZE_FOR_SEQUENTIAL_KEY LOCK_ESCALATION";
    TRY(check_options(b, options, known));
    const Option *location = find_option(options, "LOCATION");
    if (location && location->value &&
        !str_equal_fold(location->value->name.text, STR("USER_DB"))) {
        diag_set(b->diag, E_INVALID, location->name.pos, "a table's LOCATION can only be USER_DB");
        diag_hint(b->diag, "For a table over files, use CREATE EXTERNAL TABLE.");
        return false;
    }
    return !find_option(options, "DELETION_VECTORS") ||
           bind_flag(b, options, "DELETION_VECTORS", &layout->deletion_vectors);
}

static bool bind_tsql_layout(Binder *b, const LayoutDef *definition, Columns columns, Layout *out) {
    static const Storage storages[] = {
        [STORAGE_UNSAID] = STORED_COLUMNSTORE,
        [STORAGE_COLUMNSTORE] = STORED_COLUMNSTORE,
        [STORAGE_HEAP] = STORED_HEAP,
        [STORAGE_ROWSTORE] = STORED_ROWSTORE,
    };
    out->storage = storages[definition->storage];
    if (out->storage != STORED_HEAP && !out->index_name.len)
        out->index_name = STR("ClusteredIndex");
    if (!out->distribution) out->distribution = DISTRIBUTION_ROUND_ROBIN;
    out->buckets = out->declared_buckets =
        out->distribution == DISTRIBUTION_REPLICATE ? 1 : SYNAPSE_BUCKETS;
    return bind_table_options(b, definition->options, out) &&
           (!definition->range_column.text.len ||
            bind_ranges(b, definition, columns, &out->ranges));
}

bool bind_layout(Binder *b, const LayoutDef *definition, Columns columns, Layout *out) {
    *out = (Layout){.index_name = definition->index.text, .declares_partitions = true};
    return bind_key(b, columns, definition->clustered, &out->clustered) &&
           bind_partitioning(b, definition->partition_by, columns, out) &&
           bind_distribution(b, definition, columns, out) &&
           (!is_tsql(b) || bind_tsql_layout(b, definition, columns, out));
}

bool save_layout(Binder *b, const Table *table, const Layout *layout) {
    return catalog_alter_table(b->transaction, table, table->columns, layout, &table, b->diag);
}

bool bind_alter_options(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_subject(b, s, &table));
    Layout layout = table->layout;
    return bind_table_options(b, s->options, &layout) && save_layout(b, table, &layout);
}
