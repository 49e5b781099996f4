// Finds the rows that a name in FROM stands for.
#include "base/shape.h"
#include "bind/external/external.h"
#include "bind/modules/modules.h"
#include "bind/system/system.h"
#include "bind/tables/past.h"
#include "bind/usql/code.h"
#include "table/writer.h"
#include "tsql/typing.h"

// Old T-SQL scripts and .NET expect these views of sys in dbo.
static Names with_system_schema(Binder *b, Names name) {
    Name last = name.items[name.count - 1];
    Str schema = name.count > 1 ? name.items[name.count - 2].text : STR("");
    if (!b->language->names_ignore_case || name.count > 3 ||
        !words_contain("sysobjects syscolumns sysusers sysdatabases", last.text, true) ||
        (schema.len && !str_equal_fold(schema, STR("dbo"))))
        return name;
    Names moved = {0};
    if (name.count == 3) APPEND(b->arena, &moved, name.items[0]);
    APPEND(b->arena, &moved, (Name){STR("sys"), last.pos});
    APPEND(b->arena, &moved, last);
    return moved;
}

// A column whose type the language lacks is seen as text.
static bool needs_text(const Binder *b, Type type) {
    return b->language->resolve_type ? type_is_foreign(type) : type.kind == TYPE_PACKED;
}

static Rel *with_readable_columns(Binder *b, const Table *table, Rel *rows) {
    bool has_any = false;
    EACH (column, table->columns) has_any |= needs_text(b, column->type);
    if (!has_any) return rows;
    Exprs values = fields_exprs(b->arena, rows->fields);
    EACH (value, values) {
        if (needs_text(b, (*value)->type)) *value = tsql_nested_text(b->arena, *value);
    }
    Fields fields = fields_for(b->maker, values);
    for (size_t i = 0; i < fields.count; i++) fields.items[i].name = rows->fields.items[i].name;
    return rel_project(b->maker, rows, values, fields);
}

static bool read_table(Binder *b, Names name, Rel **out) {
    Name first = name.items[0];
    const Table *table;
    TRY(bind_past_table(b, name, &table));
    if (table) {
        *out = with_readable_columns(b, table, rel_scan(b->maker, table, first.pos));
        return true;
    }
    TRY(bind_table(b, name, &table));
    const TableState *state = table_state(b, table);
    if (table->created || state->inserted) {
        diag_set(b->diag, E_INVALID, first.pos, "the table %.*s is read after this script %s it",
                 STR_ARG(table->name.table), table->created ? "creates" : "writes to");
        diag_hint(b->diag,
                  "A script reads the lake as it was at its start. Read the rowset that went into "
                  "the table, or use a second script.");
        return false;
    }
    *out = with_readable_columns(b, table, state->before ?: table_scan(b, table, first.pos));
    return true;
}

static bool bind_by_name(Binder *b, const Query *query, Rel **out) {
    Name first = query->name.items[0];
    const Variable *variable = query->name.count == 1 ? variable_find(b, first.text) : NULL;
    if (variable) {
        *out = variable->rows;
        return *out || FAIL(b->diag, E_TYPE_MISMATCH, first.pos, "%.*s is a value, not a rowset",
                            STR_ARG(first.text));
    }
    if (query->name.count == 1 && str_starts_with(first.text, STR("@")))
        return find_declared(b, first.text) ? bind_usql_view(b, query->name, out)
                                            : variable_missing(b, first);
    Names system_name = with_system_schema(b, query->name);
    if (is_system_view(b, system_name)) return bind_system_view(b, system_name, out);
    TRY(bind_catalog_view(b, query->name, out));
    if (*out) return true;
    const Definition *definition;
    TRY(bind_definition(b, query->name, &definition));
    if (definition && definition->kind == DEFINITION_VIEW)
        return bind_view(b, definition, first.pos, out);
    if (definition && definition->kind == DEFINITION_EXTERNAL_TABLE)
        return bind_external_table(b, definition, first.pos, out);
    if (definition) {
        return FAIL(b->diag, E_UNKNOWN_OBJECT, first.pos, "%.*s is a %s, not a table or a view",
                    STR_ARG(definition->name.table), object_word(definition_object(definition)));
    }
    return read_table(b, query->name, out);
}

bool bind_named(Binder *b, const Query *query, Rel **out) {
    const When *outer = b->past;
    bool ok = past_enter(b, query) && bind_by_name(b, query, out);
    b->past = outer;
    return ok;
}
