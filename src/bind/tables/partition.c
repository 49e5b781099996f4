// Binds partition values, and ALTER TABLE ... ADD and DROP PARTITION.
#include "bind/tables/tables.h"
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

// A copy of the layout whose partitions can be changed.
static Layout layout_to_change(Binder *b, const Table *table, size_t more) {
    Layout layout = table->layout;
    size_t count = layout.partitions.count;
    layout.partitions = (Tuples){NEW_ARRAY(b->arena, Values, count + more), 0, count + more};
    EACH (partition, table->layout.partitions) APPEND(b->arena, &layout.partitions, *partition);
    return layout;
}

static bool save_layout(Binder *b, const Table *table, const Layout *layout) {
    return layout->partitions.count == table->layout.partitions.count ||
           catalog_alter_table(b->transaction, table, table->columns, layout, &table, b->diag);
}

bool bind_add_partitions(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    Layout layout = layout_to_change(b, table, s->partitions.count);
    EACH (definition, s->partitions) {
        Values values;
        TRY(bind_partition(b, table, definition, &values));
        bool exists = find_partition(layout.partitions, values) >= 0;
        if (exists && !s->lenient) return partition_error(b, table, definition, values, true);
        if (!exists) APPEND(b->arena, &layout.partitions, values);
    }
    return save_layout(b, table, &layout);
}

bool bind_drop_partitions(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    Layout layout = layout_to_change(b, table, 0);
    Tuples *partitions = &layout.partitions;
    EACH (definition, s->partitions) {
        Values values;
        TRY(bind_partition(b, table, definition, &values));
        int place = find_partition(*partitions, values);
        if (place < 0 && !s->lenient) return partition_error(b, table, definition, values, false);
        if (place < 0) continue;
        TRY(truncate_table(b, table, CLONE(b->arena, values)));
        memmove(partitions->items + place, partitions->items + place + 1,
                (--partitions->count - (size_t)place) * sizeof(Values));
    }
    return save_layout(b, table, &layout);
}
