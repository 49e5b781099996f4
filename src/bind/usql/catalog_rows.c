// The rows of the catalog views about namespaces, objects and layouts.
#include "bind/usql/catalog_rows.h"

#include <xxhash.h>

#include "convert/format.h"

// A table's one index, which also carries its distribution and partitions.
#define INDEX_ID cell_number(1)

Value cell_guid(Arena *arena, Str key) {
    XXH128_hash_t hash = XXH3_128bits(key.ptr, key.len);
    const char *digits = str_format(arena, "%016llx%016llx", (unsigned long long)hash.high64,
                                    (unsigned long long)hash.low64)
                             .ptr;
    return cell_text(str_format(arena, "%.8s-%.4s-%.4s-%.4s-%.12s", digits, digits + 8, digits + 12,
                                digits + 16, digits + 20));
}

Value object_guid(Listing *l, const CatalogEntry *e) {
    return GUID(l, "object %d %.*s", e->stamp.id, STR_ARG(l->database));
}

Value schema_guid(Listing *l, int32_t schema_id) {
    return GUID(l, "schema %d %.*s", schema_id, STR_ARG(l->database));
}

static Value database_guid(Listing *l, Str name) { return GUID(l, "database %.*s", STR_ARG(name)); }

bool usql_databases(Listing *l) {
    Strs names;
    TRY(catalog_list(l->binder->transaction, (ObjectName){0}, &names, l->binder->diag));
    EACH (name, names) ADD_ROW(l, database_guid(l, *name), cell_text(*name), NULL_CELL);
    return true;
}

bool usql_schemas(Listing *l) {
    Binder *b = l->binder;
    Strs names;
    TRY(catalog_list(b->transaction, (ObjectName){.database = l->database}, &names, b->diag));
    EACH (name, names) {
        int32_t id;
        TRY(catalog_namespace_id(b->transaction, (ObjectName){l->database, *name, {0}}, &id,
                                 b->diag));
        ADD_ROW(l, schema_guid(l, id), cell_text(*name), database_guid(l, l->database));
    }
    return true;
}

// Gives a row if the object is of one of the `types`. Some views add two cells to those of all.
static bool add_object(Listing *l, const CatalogEntry *e, const char *types, Value first,
                       Value second) {
    static const struct {
        const char *in_sys, *type, *description;
    } kinds[] = {{"U", "U", "USER_TABLE"},
                 {"V", "V", "VIEW"},
                 {"IF", "TF", "TABLE_VALUED_FUNCTION"},
                 {"TT", "TT", "TABLE_TYPE"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(kinds[i].in_sys, e->type) != 0 || !strstr(types, kinds[i].type)) continue;
        Value cells[] = {object_guid(l, e),
                         cell_text(e->name.table),
                         schema_guid(l, e->schema_id),
                         cell_word(kinds[i].type),
                         cell_word(kinds[i].description),
                         cell_number(e->stamp.created_us),
                         cell_number(e->stamp.modified_us),
                         first,
                         second};
        listing_add(l, cells, l->rel.fields.count);
    }
    return true;
}

static Value definition_cell(const CatalogEntry *e) {
    return e->definition ? cell_text(e->definition->text) : NULL_CELL;
}

bool usql_objects(Listing *l, const CatalogEntry *e) {
    return add_object(l, e, "U V TF TT", NULL_CELL, NULL_CELL);
}

bool usql_tables(Listing *l, const CatalogEntry *e) {
    return add_object(l, e, "U", cell_number(!e->table), NULL_CELL);
}

bool usql_views(Listing *l, const CatalogEntry *e) {
    return add_object(l, e, "V", cell_number(true), definition_cell(e));
}

bool usql_functions(Listing *l, const CatalogEntry *e) {
    return add_object(l, e, "TF", cell_number(true), definition_cell(e));
}

static const Layout *layout_of(const CatalogEntry *e) {
    static const Layout none;
    return e->table ? &e->table->layout : &none;
}

bool usql_indexes(Listing *l, const CatalogEntry *e) {
    const Layout *layout = layout_of(e);
    bool by_column = layout->storage == STORED_COLUMNSTORE;
    if (by_column || layout->clustered.count)
        ADD_ROW(l, layout->index_name.len ? cell_text(layout->index_name) : NULL_CELL,
                object_guid(l, e), INDEX_ID, cell_number(by_column ? 5 : 1),
                cell_word(by_column ? "CLUSTERED COLUMNSTORE" : "CLUSTERED"));
    return true;
}

bool usql_index_columns(Listing *l, const CatalogEntry *e) {
    Key key = layout_of(e)->clustered;
    EACH (part, key) {
        Value ordinal = cell_number(part - key.items + 1);
        ADD_ROW(l, object_guid(l, e), INDEX_ID, ordinal, cell_number(part->column + 1), ordinal,
                cell_number(part->descending), cell_number(false));
    }
    return true;
}

bool usql_distributions(Listing *l, const CatalogEntry *e) {
    static const struct {
        int number;
        const char *description;
    } schemes[] = {[DISTRIBUTION_HASH] = {2, "HASH"},
                   [DISTRIBUTION_DIRECT_HASH] = {17, "DIRECT HASH"},
                   [DISTRIBUTION_RANGE] = {5, "RANGE"},
                   [DISTRIBUTION_ROUND_ROBIN] = {6, "ROUND ROBIN"},
                   [DISTRIBUTION_REPLICATE] = {0, "REPLICATE"}};
    const Layout *layout = layout_of(e);
    if (layout->distribution != DISTRIBUTION_NONE)
        ADD_ROW(l, object_guid(l, e), INDEX_ID, cell_number(schemes[layout->distribution].number),
                cell_word(schemes[layout->distribution].description),
                cell_number(layout->declared_buckets));
    return true;
}

bool usql_distribution_columns(Listing *l, const CatalogEntry *e) {
    Key key = layout_of(e)->distribution_key;
    EACH (part, key)
        ADD_ROW(l, object_guid(l, e), INDEX_ID, cell_number(part - key.items + 1),
                cell_number(part->column + 1), cell_number(part->descending));
    return true;
}

static Value partition_value(Listing *l, const Value *value) {
    return value->null ? NULL_CELL : cell_text(format_value(l->binder->arena, value));
}

static Value partition_guid(Listing *l, const CatalogEntry *e, Values partition) {
    Builder key = {.arena = l->binder->arena};
    EACH (value, partition) {
        Value cell = partition_value(l, value);
        builder_format(&key, " %d %zu %.*s", cell.null, cell.text.len, STR_ARG(cell.text));
    }
    return GUID(l, "partition %.*s%.*s", STR_ARG(object_guid(l, e).text), STR_ARG(key));
}

bool usql_partitions(Listing *l, const CatalogEntry *e) {
    EACH (partition, layout_of(e)->partitions)
        ADD_ROW(l, partition_guid(l, e, *partition), object_guid(l, e), INDEX_ID);
    return true;
}

bool usql_partition_parameters(Listing *l, const CatalogEntry *e) {
    Ints columns = layout_of(e)->partition_columns;
    EACH (column, columns)
        ADD_ROW(l, object_guid(l, e), INDEX_ID, cell_number(column - columns.items + 1),
                cell_number(*column + 1));
    return true;
}

bool usql_partition_values(Listing *l, const CatalogEntry *e) {
    EACH (partition, layout_of(e)->partitions) {
        EACH (value, *partition)
            ADD_ROW(l, partition_guid(l, e, *partition), cell_number(value - partition->items + 1),
                    partition_value(l, value));
    }
    return true;
}

static Value stats_guid(Listing *l, const CatalogEntry *e, const IndexNote *note) {
    return GUID(l, "stats %.*s %.*s", STR_ARG(object_guid(l, e).text), STR_ARG(note->name));
}

bool usql_stats(Listing *l, const CatalogEntry *e) {
    EACH (note, layout_of(e)->notes) {
        if (note->kind == NOTE_STATISTICS)
            ADD_ROW(l, object_guid(l, e), cell_text(note->name), stats_guid(l, e, note), NULL_CELL,
                    cell_number(note->updated_us), NULL_CELL);
    }
    return true;
}

bool usql_stats_columns(Listing *l, const CatalogEntry *e) {
    EACH (note, layout_of(e)->notes) {
        if (note->kind != NOTE_STATISTICS) continue;
        EACH (part, note->columns)
            ADD_ROW(l, object_guid(l, e), stats_guid(l, e, note),
                    cell_number(part - note->columns.items + 1), cell_number(part->column + 1));
    }
    return true;
}
