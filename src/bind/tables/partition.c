// Binds partition values, and ALTER TABLE ... ADD and DROP PARTITION.
#include "bind/tables/internal.h"
#include "convert/format.h"

static bool bind_partition(Binder *b, const Table *table, const PartitionDef *definition,
                           Values *out) {
    Ints columns = table->layout.partition_columns;
    if (!columns.count)
        return FAIL(b->diag, E_INVALID, definition->pos, "%.*s has no partitions",
                    STR_ARG(table->name.table));
    if (definition->values.count != columns.count) {
        return FAIL(b->diag, E_INVALID, definition->pos,
                    "a partition of %.*s has %zu values, not %zu", STR_ARG(table->name.table),
                    columns.count, definition->values.count);
    }
    *out = (Values){0};
    for (size_t i = 0; i < columns.count; i++) {
        Type type = table->columns.items[columns.items[i]].type;
        TRY(bind_constant(b, definition->values.items[i], type, PUSH(b->arena, out)));
    }
    return true;
}

static int find_partition(Tuples partitions, Values wanted) {
    for (size_t i = 0; i < partitions.count; i++) {
        if (values_equal(partitions.items[i], wanted)) return (int)i;
    }
    return -1;
}

bool partition_exists(Binder *b, const Table *table, const PartitionDef *definition, bool *out) {
    Values values;
    TRY(bind_partition(b, table, definition, &values));
    *out = find_partition(table->layout.partitions, values) >= 0;
    return true;
}

static bool partition_error(Binder *b, const Table *table, const PartitionDef *definition,
                            Values values, bool exists) {
    Builder text = {.arena = b->arena};
    EACH (value, values) {
        builder_format(&text, "%s%s", text.len ? ", " : "",
                       value->null ? "null" : diag_show(format_value(b->arena, value)).text);
    }
    diag_set(b->diag, exists ? E_NAME_TAKEN : E_UNKNOWN_OBJECT, definition->pos,
             "%.*s %s partition (%.*s)", STR_ARG(table->name.table),
             exists ? "already has the" : "has no", STR_ARG(text));
    diag_hint(b->diag, exists ? "Use ADD IF NOT EXISTS PARTITION."
                              : "ALTER TABLE ... ADD PARTITION makes one.");
    return false;
}

bool bind_declared_partition(Binder *b, const Table *table, const PartitionDef *definition,
                             Values *out) {
    TRY(bind_partition(b, table, definition, out));
    return !table->layout.declares_partitions ||
           find_partition(table->layout.partitions, *out) >= 0 ||
           partition_error(b, table, definition, *out, false);
}

static bool save_partitions(Binder *b, const Table *table, Tuples partitions) {
    Layout layout = table->layout;
    layout.partitions = partitions;
    return partitions.count == table->layout.partitions.count || save_layout(b, table, &layout);
}

bool bind_add_partitions(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_subject(b, s, &table));
    Tuples partitions = LIST_COPY(b->arena, table->layout.partitions);
    EACH (definition, s->partitions) {
        Values values;
        TRY(bind_partition(b, table, definition, &values));
        bool exists = find_partition(partitions, values) >= 0;
        if (exists && !s->lenient) return partition_error(b, table, definition, values, true);
        if (!exists) APPEND(b->arena, &partitions, values);
    }
    return save_partitions(b, table, partitions);
}

bool bind_drop_partitions(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_subject(b, s, &table));
    Tuples partitions = LIST_COPY(b->arena, table->layout.partitions);
    EACH (definition, s->partitions) {
        Values values;
        TRY(bind_partition(b, table, definition, &values));
        int place = find_partition(partitions, values);
        if (place < 0 && !s->lenient) return partition_error(b, table, definition, values, false);
        if (place < 0) continue;
        TRY(check_not_loaded(b, table, s->pos) &&
            truncate_table(b, table, CLONE(b->arena, values)));
        LIST_REMOVE(&partitions, place);
    }
    return save_partitions(b, table, partitions);
}
