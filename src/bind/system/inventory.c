// Lists the catalog's objects.
#include "bind/system/internal.h"

static bool is_wanted(Str wanted, Str name) { return !wanted.len || str_equal_fold(wanted, name); }

static bool list_schema(Binder *b, ObjectName schema, Str wanted, CatalogEntries *out) {
    static const char *const types[DEFINITION_KINDS] = {
        [DEFINITION_VIEW] = "V",        [DEFINITION_PROCEDURE] = "P",
        [DEFINITION_FUNCTION] = "FN",   [DEFINITION_TABLE_FUNCTION] = "IF",
        [DEFINITION_TABLE_TYPE] = "TT", [DEFINITION_EXTERNAL_TABLE] = "U"};
    int32_t id;
    Strs tables;
    TRY(catalog_namespace_id(b->transaction, schema, &id, b->diag) &&
        catalog_list(b->transaction, schema, &tables, b->diag));
    EACH (name, tables) {
        if (!is_wanted(wanted, *name)) continue;
        CatalogEntry entry = {
            .name = {schema.database, schema.schema, *name}, .schema_id = id, .type = "U"};
        TRY(catalog_open_table(b->transaction, entry.name, &entry.table, b->diag));
        entry.stamp = entry.table->stamp;
        APPEND(b->arena, out, entry);
    }
    Definitions definitions = {0};
    if (wanted.len) {
        schema.table = wanted;
        TRY(catalog_find_definition(b->transaction, schema, DEFINITION_VIEW,
                                    PUSH(b->arena, &definitions), b->diag));
    } else {
        TRY(catalog_list_definitions(b->transaction, schema, &definitions, b->diag));
    }
    EACH (d, definitions) {
        if (*d && types[(*d)->kind])
            APPEND(b->arena, out,
                   (CatalogEntry){(*d)->name, id, types[(*d)->kind], (*d)->stamp, NULL, *d});
    }
    return true;
}

static bool list_database(Binder *b, Str database, ObjectName wanted, CatalogEntries *out) {
    Strs schemas;
    TRY(catalog_list(b->transaction, (ObjectName){.database = database}, &schemas, b->diag));
    EACH (schema, schemas) {
        if (is_wanted(wanted.schema, *schema))
            TRY(list_schema(b, (ObjectName){database, *schema, {0}}, wanted.table, out));
    }
    return true;
}

bool list_objects(Binder *b, ObjectName wanted, CatalogEntries *out) {
    if (str_equal_fold(wanted.database, STR(TEMP_DATABASE)))
        return list_database(b, STR(TEMP_DATABASE), wanted, out);
    Strs databases;
    TRY(catalog_list(b->transaction, (ObjectName){0}, &databases, b->diag));
    EACH (database, databases) {
        if (is_wanted(wanted.database, *database)) TRY(list_database(b, *database, wanted, out));
    }
    return true;
}

int32_t default_id(int32_t table_id, int column_id) { return table_id ^ column_id << 20; }

Constraints list_constraints(Arena *arena, const Table *table) {
    Constraints found = {0};
    EACH (column, table->columns) {
        int column_id = (int)(column - table->columns.items) + 1;
        if (column->default_text.len)
            APPEND(arena, &found,
                   (Constraint){column->default_name, "D", default_id(table->stamp.id, column_id),
                                column_id});
    }
    EACH (note, table->layout.notes) {
        int index_id = (int)(note - table->layout.notes.items) + 2;
        if (note->kind == NOTE_PRIMARY_KEY || note->kind == NOTE_UNIQUE)
            APPEND(arena, &found,
                   (Constraint){note->name, note->kind == NOTE_UNIQUE ? "UQ" : "PK",
                                table->stamp.id ^ index_id << 10, index_id});
    }
    return found;
}

bool find_table_by_id(Binder *b, int32_t id, const Table **out) {
    CatalogEntries entries = {0};
    *out = NULL;
    TRY(list_objects(b, (ObjectName){.database = b->environment->place.database}, &entries));
    EACH (entry, entries) {
        if (entry->stamp.id == id) *out = entry->table;
    }
    return true;
}
