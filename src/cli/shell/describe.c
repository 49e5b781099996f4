// .tables and .describe
#include "cli/shell/shell.h"
#include "tsql/parse/parser.h"
#include "tsql/tsql.h"
#include "usql/usql.h"

static Str quoted(Arena *arena, const char *opener, Str text, char closer) {
    Builder out = {.arena = arena};
    builder_add(&out, str_from(opener));
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == closer) builder_char(&out, closer);
        builder_char(&out, text.ptr[i]);
    }
    builder_char(&out, closer);
    return builder_str(&out);
}

Str shell_quote_name(Arena *arena, Str name) { return quoted(arena, "[", name, ']'); }

static bool print_rows(Shell *shell, Arena *arena, const char *const *headings, TextRows rows,
                       Diag *diag) {
    Columns columns = {0};
    for (; *headings; headings++)
        APPEND(arena, &columns, (Column){.name = str_from(*headings), .type = TYPE(STRING)});
    Batch batch = {NEW_ARRAY(arena, Vector, columns.count), columns.count, rows.count};
    for (size_t i = 0; i < columns.count; i++) {
        batch.columns[i] = vector_new(arena, TYPE(STRING), rows.count);
        for (size_t row = 0; row < rows.count; row++)
            ((Cell *)batch.columns[i].data)[row] = cell_make(rows.items[row].items[i]);
    }
    Sink *sink = shell_open_result(shell, arena, columns);
    return sink->write(sink, 0, &batch, (Order){.split = NO_ORDER}, diag) &&
           sink->finish(sink, diag);
}

bool shell_list_tables(Shell *shell, Arena *arena, Str pattern, Diag *diag) {
    Str database = shell_quote_name(arena, shell_database(shell));
    Str wanted = quoted(arena, "N'", pattern, '\'');
    Str query = str_format(
        arena,
        "SELECT o.schema_name AS [schema], o.name, CASE o.type WHEN 'V' THEN 'view' WHEN 'ET' "
        "THEN 'external table' ELSE 'table' END AS kind, o.distribution, p.rows "
        "FROM %.*s.sys.tarn_objects o LEFT JOIN (SELECT object_id, SUM(rows) AS rows FROM "
        "%.*s.sys.partitions GROUP BY object_id) p ON p.object_id = o.object_id "
        "WHERE o.type IN ('U', 'V', 'ET') AND (%d = 0 OR CHARINDEX(%.*s, o.schema_name + '.' + "
        "o.name) > 0) ORDER BY 1, 2",
        STR_ARG(database), STR_ARG(database), pattern.len > 0, STR_ARG(wanted));
    return shell_ask(shell, DIALECT_TSQL, query, NULL, diag);
}

// Gives the name of each column that has a part in the table's layout, and that part.
static bool find_roles(Shell *shell, Arena *arena, Names name, Captured *out, Diag *diag) {
    Str database = shell_quote_name(
        arena, name.count > 2 ? name.items[name.count - 3].text : shell_database(shell));
    Str schema = name.count > 1 ? name.items[name.count - 2].text : STR("");
    Str query = str_format(
        arena,
        "SELECT c.name, CONCAT_WS(', ', IIF(c.partition_ordinal > 0, 'partition', NULL), "
        "IIF(c.distribution_ordinal > 0, 'distribution', NULL), IIF(i.ordinal > 0, 'clustered', "
        "NULL), IIF(c.step IS NULL, NULL, 'identity')) FROM %1$s.sys.tarn_columns c "
        "JOIN %1$s.sys.tarn_objects o ON o.object_id = c.object_id "
        "LEFT JOIN %1$s.sys.tarn_index_columns i ON i.object_id = c.object_id AND i.column_id = "
        "c.column_id AND i.index_id = 1 WHERE o.schema_name = %2$s AND o.name = %3$s",
        str_to_c(arena, database),
        str_to_c(arena, quoted(arena, "N'", schema.len ? schema : STR("dbo"), '\'')),
        str_to_c(arena, quoted(arena, "N'", name.items[name.count - 1].text, '\'')));
    return shell_ask(shell, DIALECT_TSQL, query, out, diag);
}

bool shell_describe(Shell *shell, Arena *arena, Str name, Diag *diag) {
    bool is_usql = shell->dialect == DIALECT_USQL;
    Captured empty = {.arena = arena}, roles = {.arena = arena};
    Names parts = {0};
    bool is_rowset =
        is_usql && name.ptr[0] == '@' && entry_outline(arena, DIALECT_USQL, name).token_count == 1;
    if (!is_rowset && !tsql_parse_name(arena, &(Script){.text = name}, &parts, diag))
        return FAIL(diag, E_USAGE, NOWHERE, "%s is not a name", diag_show(name).text);
    Builder source = {.arena = arena};
    EACH (part, parts) {
        if (source.len) builder_char(&source, '.');
        if (part->text.len) builder_add(&source, shell_quote_name(arena, part->text));
    }
    if (!is_rowset) name = builder_str(&source);
    Str query = str_format(arena, "SELECT * FROM %.*s WHERE 1 > 2;", STR_ARG(name));
    TRY(shell_ask(shell, shell->dialect, query, &empty, diag));
    if (!is_rowset) TRY(find_roles(shell, arena, parts, &roles, diag));
    TextRows rows = {0};
    EACH (column, empty.columns) {
        Str cells[] = {column->name,
                       (is_usql ? &usql_language : &tsql_language)->type_name(arena, column->type),
                       column->type.nullable ? STR("yes") : STR("no"), STR("")};
        EACH (role, roles.rows) {
            if (str_equal(role->items[0], column->name)) cells[3] = role->items[1];
        }
        APPEND(arena, &rows,
               (Strs){arena_copy(arena, cells, sizeof cells), COUNT_OF(cells), COUNT_OF(cells)});
    }
    return print_rows(shell, arena, (const char *[]){"column", "type", "nullable", "key", NULL},
                      rows, diag);
}
