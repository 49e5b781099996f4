// Finds the rows that a name in FROM stands for.
#include "bind/files/files.h"
#include "bind/modules/modules.h"
#include "bind/system/system.h"

bool bind_named(Binder *b, const Query *query, Rel **out) {
    Name first = query->name.items[0];
    const Variable *variable = query->name.count == 1 ? variable_find(b, first.text) : NULL;
    if (variable) {
        *out = variable->rows;
        return *out || FAIL(b->diag, E_TYPE_MISMATCH, first.pos, "%.*s is a value, not a rowset",
                            STR_ARG(first.text));
    }
    if (query->name.count == 1 && str_starts_with(first.text, STR("@")))
        return variable_missing(b, first);
    if (is_system_view(b, query->name)) return bind_system_view(b, query->name, out);
    const Definition *definition;
    TRY(bind_definition(b, query->name, &definition));
    if (definition && definition->kind == DEFINITION_VIEW)
        return bind_view(b, definition, first.pos, out);
    if (definition && definition->kind == DEFINITION_EXTERNAL_TABLE)
        return bind_external_table(b, definition, first.pos, out);
    const Table *table;
    TRY(bind_table(b, query->name, &table));
    const TableState *state = table_state(b, table);
    if (table->created || state->inserted) {
        diag_set(b->diag, E_INVALID, first.pos, "the table %.*s is read after this script %s it",
                 STR_ARG(table->name.table), table->created ? "creates" : "writes to");
        diag_hint(b->diag,
                  "A script reads the lake as it was at its start. Read the rowset that went into "
                  "the table, or use a second script.");
        return false;
    }
    *out = state->before ? state->before : table_scan(b, table, first.pos);
    return true;
}
