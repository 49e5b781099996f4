#include "bind/tables/loaded.h"

ObjectName suffixed_name(Arena *arena, ObjectName name, const char *suffix) {
    name.table = str_format(arena, "%.*s%s", STR_ARG(name.table), suffix);
    return name;
}

bool find_table(Binder *b, ObjectName name, const Table **out) {
    Strs names;
    *out = NULL;
    TRY(catalog_list_like(b->transaction, (ObjectName){name.database, name.schema, {0}}, name.table,
                          &names, b->diag));
    EACH (found, names) {
        if (!str_equal_fold(*found, name.table)) continue;
        name.table = *found;
        return catalog_open_table(b->transaction, name, out, b->diag);
    }
    return true;
}

bool find_load(Binder *b, Str load_id, const Definition **out) {
    return catalog_find_definition(b->transaction, state_name(load_id), DEFINITION_LOAD, out,
                                   b->diag);
}

Strs load_names(Arena *arena, const Definition *load, const char *key) {
    for (Strs names = {0};;) {
        Str name = definition_property(load, str_format(arena, "%s %zu", key, names.count).ptr);
        if (!name.ptr) return names;
        APPEND(arena, &names, str_copy(arena, name));
    }
}

bool find_companions(Binder *b, const Table *table, Companions *out) {
    const Definition *load;
    const Table *found;
    *out = (Companions){0};
    if (!is_load_target(table)) return true;
    TRY(find_load(b, table->layout.load_id, &load) &&
        find_table(b, suffixed_name(b->arena, table->name, HISTORY_TABLE_SUFFIX), &found));
    if (found && str_starts_with(found->layout.load_id, table->layout.load_id))
        APPEND(b->arena, out, (Companion){found, HISTORY_TABLE_SUFFIX});
    if (!load || !definition_property(load, "parks").ptr) return true;
    TRY(find_table(b, suffixed_name(b->arena, table->name, PARKED_TABLE_SUFFIX), &found));
    if (found) APPEND(b->arena, out, (Companion){found, PARKED_TABLE_SUFFIX});
    return true;
}

static bool drop_state(Binder *b, Str load_id) {
    Strs hidden;
    const Definition *load;
    TRY(catalog_list(b->transaction, state_name((Str){0}), &hidden, b->diag));
    EACH (name, hidden) {
        if (str_starts_with(*name, load_id))
            TRY(catalog_drop(b->transaction, state_name(*name), b->diag));
    }
    return find_load(b, load_id, &load) &&
           (!load || catalog_drop_definition(b->transaction, load, b->diag));
}

// A table that cannot be opened can still be dropped.
static bool drop_load_of(Binder *b, ObjectName name) {
    const Table *table;
    Companions companions;
    if (!catalog_open_table(b->transaction, name, &table, &(Diag){0}) || !is_load_target(table))
        return true;
    TRY(find_companions(b, table, &companions));
    EACH (companion, companions) TRY(catalog_drop(b->transaction, companion->table->name, b->diag));
    return drop_state(b, table->layout.load_id);
}

bool drop_loads_in(Binder *b, ObjectName name) {
    if (name.table.len) return drop_load_of(b, name);
    Strs children;
    TRY(catalog_list(b->transaction, name, &children, b->diag));
    Str *part = name.schema.len ? &name.table : &name.schema;
    EACH (child, children) {
        *part = *child;
        TRY(drop_loads_in(b, name));
    }
    return true;
}

static bool lists(Binder *b, const Definition *load, const char *key, Str name) {
    Strs names = load_names(b->arena, load, key);
    EACH (each, names) {
        if (str_equal_fold(*each, name)) return true;
    }
    return false;
}

bool check_load_can_lose(Binder *b, const Table *table, Name column) {
    const Definition *load;
    Str id = table->layout.load_id, name = column.text;
    if (!table->layout.only_loads || !table->files.count) return true;
    if (!is_load_target(table)) id.len -= strlen(HISTORY_SUFFIX);
    TRY(find_load(b, id, &load));
    if (!load) return true;
    bool is_needed =
        lists(b, load, "column", name)
            ? lists(b, load, "key", name) || lists(b, load, "sequence", name)
            : str_equal_fold(definition_property(load, "surrogate"), name) ||
                  words_contain("valid_from valid_to is_current deleted_at is_inferred", name,
                                true);
    if (!is_needed) return true;
    diag_set(b->diag, E_COLUMN_IN_USE, column.pos,
             "cannot drop the column '%.*s': LOAD INTO keeps the history of %.*s by it",
             STR_ARG(name), STR_ARG(table->name.table));
    diag_hint(b->diag, "Leave it out of a view, or start afresh with TRUNCATE TABLE.");
    return false;
}
