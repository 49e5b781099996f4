// .tables and .describe
#include "cli/shell/shell.h"
#include "convert/enclose.h"
#include "exec/values.h"
#include "tsql/parse/parser.h"
#include "tsql/tsql.h"
#include "usql/usql.h"

Str shell_quote_name(Arena *arena, Str name) { return enclosed(arena, '[', name, ']'); }

static const char *in_quotes(Arena *arena, Str text) {
    return str_to_c(arena, enclosed(arena, '\'', text, '\''));
}

bool shell_list_tables(Shell *shell, Arena *arena, Str pattern, Diag *diag) {
    Str database = shell_quote_name(arena, shell_database(shell));
    Str query = str_format(
        arena,
        "SELECT o.schema_name AS [schema], o.name, CASE o.type WHEN 'V' THEN 'view' WHEN 'ET' "
        "THEN 'external table' ELSE 'table' END AS kind, o.distribution, p.rows "
        "FROM %.*s.sys.tarn_objects o LEFT JOIN (SELECT object_id, SUM(rows) AS rows FROM "
        "%.*s.sys.partitions GROUP BY object_id) p ON p.object_id = o.object_id "
        "WHERE o.type IN ('U', 'V', 'ET') AND (%d = 0 OR CHARINDEX(N%s, o.schema_name + '.' + "
        "o.name) > 0) ORDER BY 1, 2",
        STR_ARG(database), STR_ARG(database), pattern.len > 0, in_quotes(arena, pattern));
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
        "c.column_id AND i.index_id = 1 WHERE o.schema_name = N%2$s AND o.name = N%3$s",
        str_to_c(arena, database), in_quotes(arena, schema.len ? schema : STR("dbo")),
        in_quotes(arena, name.items[name.count - 1].text));
    return shell_ask(shell, DIALECT_TSQL, query, out, diag);
}

static Str role_of(Tuples roles, Str column) {
    EACH (role, roles) {
        if (str_equal(role->items[0].text, column)) return role->items[1].text;
    }
    return STR("");
}

static bool print_columns(Shell *shell, Arena *arena, Columns columns, Tuples roles, Diag *diag) {
    static const char *const names[] = {"column", "type", "nullable", "key"};
    const Language *language = shell->dialect == DIALECT_USQL ? &usql_language : &tsql_language;
    Columns headings = {0};
    Values cells = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        APPEND(arena, &headings, (Column){.name = str_from(names[i]), .type = TYPE(STRING)});
    EACH (column, columns) {
        Str row[] = {column->name, language->type_name(arena, column->type),
                     column->type.nullable ? STR("yes") : STR("no"), role_of(roles, column->name)};
        for (size_t i = 0; i < COUNT_OF(row); i++)
            APPEND(arena, &cells, value_text(TYPE(STRING), row[i]));
    }
    return values_write(arena, headings, cells, shell_open_result(shell, arena, headings), diag);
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
    return print_columns(shell, arena, empty.columns, roles.rows, diag);
}
