// The catalog views in `usql`. They show a database as it was before the job.
#include "bind/usql/catalog_rows.h"
#include "bind/usql/internal.h"
#include "usql/usql.h"

#define OBJECT_COLUMNS                                                                       \
    "object_id_guid Guid, name string, schema_id_guid Guid, type string, type_desc string, " \
    "create_date DateTime?, modify_date DateTime?"

typedef struct {
    const char *name, *columns;
    ListObject *list_object;
    bool (*list)(Listing *l);  // Rows that no object gives.
} CatalogView;

static const CatalogView views[] = {
    {"databases", "database_id_guid Guid, name string, create_date DateTime?", NULL,
     usql_databases},
    {"schemas", "schema_id_guid Guid, name string, database_id_guid Guid", NULL, usql_schemas},
    {"objects", OBJECT_COLUMNS, usql_objects, NULL},
    {"tables", OBJECT_COLUMNS ", is_external bool, data_source_id_guid Guid?", usql_tables, NULL},
    {"views", OBJECT_COLUMNS ", is_schema_inferred bool, definition string", usql_views, NULL},
    {"functions", OBJECT_COLUMNS ", is_user_defined bool, definition string", usql_functions, NULL},
    {"columns",
     "name string, object_id_guid Guid, column_id int, type_id_guid Guid, max_length int?",
     usql_columns, NULL},
    {"types",
     "type_id_guid Guid, name string, type_family string, qualified_name string, "
     "schema_id_guid Guid, is_explicit_nullable bool?, is_user_defined bool, "
     "is_assembly_type bool, is_table_type bool, is_complex bool, precision int?, scale int?, "
     "is_nullable bool?, is_precise int?, is_foldable bool?, is_comparable bool?, "
     "is_real_number bool?",
     usql_table_types, usql_built_in_types},
    {"indexes", "name string, object_id_guid Guid, index_id int, type int, type_desc string",
     usql_indexes, NULL},
    {"index_columns",
     "object_id_guid Guid, index_id int, index_column_id int, column_id int, key_ordinal int, "
     "is_descending_key bool, is_included_column bool",
     usql_index_columns, NULL},
    {"distributions",
     "object_id_guid Guid, index_id int?, distribution_type int, distribution_type_desc string, "
     "distribution_count int",
     usql_distributions, NULL},
    {"distribution_columns",
     "object_id_guid Guid, index_id int?, distribution_column_id int, column_id int, "
     "is_descending_key bool",
     usql_distribution_columns, NULL},
    {"partitions", "partition_id_guid Guid, object_id_guid Guid, index_id int", usql_partitions,
     NULL},
    {"partition_parameters", "object_id_guid Guid, index_id int, parameter_id int, column_id int",
     usql_partition_parameters, NULL},
    {"partition_range_values", "partition_id_guid Guid, parameter_id int, value string",
     usql_partition_values, NULL},
    {"stats",
     "object_id_guid Guid, name string, stats_id_guid Guid, create_date DateTime?, "
     "update_date DateTime?, stat_data_byte byte[]",
     usql_stats, NULL},
    {"stats_columns", "object_id_guid Guid, stats_id_guid Guid, stats_column_id int, column_id int",
     usql_stats_columns, NULL},
};

static bool add_fields(Listing *l, const CatalogView *view) {
    Binder *b = l->binder;
    Script script = {.text = str_format(b->arena, "DECLARE TYPE @t AS TABLE (%s);", view->columns)};
    Statements statements;
    TRY(usql_language.parse(b->arena, CLONE(b->arena, script), &statements, b->diag));
    EACH (column, statements.items->columns)
        APPEND(b->arena, &l->rel.fields, rel_field(b->maker, column->name.text, column->type));
    return true;
}

// A database that the job has made had nothing in it.
static bool add_rows(Listing *l, const CatalogView *view, Name database) {
    ObjectName name;
    CatalogEntries entries = {0};
    bool existed;
    TRY(bind_object(l->binder, (Names){&database, 1, 1}, LEVEL_DATABASE, &name, &existed));
    if (view->list && (existed || view->list != usql_schemas)) TRY(view->list(l));
    if (view->list_object && existed) TRY(list_objects(l->binder, name, &entries));
    EACH (entry, entries) TRY(view->list_object(l, entry));
    return true;
}

static bool list_view(Binder *b, const CatalogView *view, Name database, Rel **out) {
    ObjectName name;
    TRY(bind_existing(b, (Names){&database, 1, 1}, LEVEL_DATABASE, &name));
    Listing l = {b, name.database, {.kind = REL_VALUES, .pos = database.pos}};
    Transaction *own = b->transaction;
    b->transaction = transaction_look_back(own);
    bool ok = add_fields(&l, view) && add_rows(&l, view, database);
    b->transaction = own;
    *out = rel_new(b->maker, l.rel, NULL, NULL);
    return ok;
}

bool bind_catalog_view(Binder *b, Names name, Rel **out) {
    *out = NULL;
    if (b->language != &usql_language || name.count < 2 || name.count > 3 ||
        !str_is(name.items[name.count - 2].text, usql_language.view_schemas))
        return true;
    Name database = name.items[0];
    if (name.count == 2) database.text = b->environment->place.database;
    for (const CatalogView *view = views; view < views + COUNT_OF(views); view++) {
        if (str_is(name.items[name.count - 1].text, view->name))
            return list_view(b, view, database, out);
    }
    return true;
}
