// The procedures that every database has.
#include "exec/script/procedures.h"
#include "tsql/parse/parser.h"

static bool rename_object(Frame *f, Arena *arena, const Statement *call) {
    Parameter parameters[] = {{.name.text = STR("@objname")},
                              {.name.text = STR("@newname")},
                              {.name.text = STR("@objtype")}};
    const Argument **given;
    TRY(match_arguments(f, arena, call, (Parameters){parameters, 3, 3}, &given));
    if (!given[0] || !given[1])
        return FAIL(f->diag, E_MISSING_ARGUMENT, call->pos,
                    "sp_rename needs @objname and @newname");
    Script *old = CLONE(arena, (Script){.name = STR("<@objname>")});
    Statement rename = {
        .kind = STATEMENT_RENAME, .pos = call->pos, .text = call->text, .alias.pos = call->pos};
    Str kind = STR("OBJECT");
    TRY(compute_text(f, arena, given[0]->value, &old->text) &&
        tsql_parse_name(arena, old, &rename.name, f->diag) &&
        compute_text(f, arena, given[1]->value, &rename.alias.text) &&
        (!given[2] || compute_text(f, arena, given[2]->value, &kind)));
    if (!rename.alias.text.len) return FAIL(f->diag, E_INVALID, call->pos, "the new name is empty");
    if (str_equal_fold(kind, STR("COLUMN"))) {
        if (rename.name.count < 2)
            return FAIL(f->diag, E_INVALID, call->pos,
                        "sp_rename needs the column's table too, as in 'table.column'");
        rename.kind = STATEMENT_RENAME_COLUMN;
        APPEND(arena, &rename.column_names, rename.name.items[--rename.name.count]);
    } else if (!str_equal_fold(kind, STR("OBJECT"))) {
        return fail_unsupported(f->diag, call->pos,
                                str_format(arena, "sp_rename of a %.*s", STR_ARG(kind)).ptr);
    }
    return admit_statement(f, &rename) && run_job(f, &rename);
}

static bool add_role_member(Frame *f, Arena *arena, const Statement *call) {
    Parameter parameters[] = {{.name.text = STR("@rolename")}, {.name.text = STR("@membername")}};
    const Argument **given;
    Str role = STR("");
    TRY(match_arguments(f, arena, call, (Parameters){parameters, 2, 2}, &given) &&
        (!given[0] || compute_text(f, arena, given[0]->value, &role)));
    return !tsql_role_denies(role) || fail_unsupported(f->diag, call->pos, DENYING_ROLES);
}

static bool set_context(Frame *f, Arena *arena, const Statement *call) {
    Connection *c = f->connection;
    Parameter parameters[] = {
        {.name.text = STR("@key")}, {.name.text = STR("@value")}, {.name.text = STR("@read_only")}};
    const Argument **given;
    TRY(match_arguments(f, arena, call, (Parameters){parameters, 3, 3}, &given));
    if (!given[0] || !given[1])
        return FAIL(f->diag, E_MISSING_ARGUMENT, call->pos,
                    "sp_set_session_context needs @key and @value");
    Str key;
    Value value, read_only = {0};
    TRY(compute_text(f, arena, given[0]->value, &key) &&
        compute_value(f, arena, given[1]->value, CONTEXT_TYPE, &value) &&
        (!given[2] || compute_value(f, arena, given[2]->value, NULLABLE(BOOL), &read_only)));
    if (!read_only.null && read_only.integer)
        return fail_unsupported(f->diag, call->pos, "a read-only session context");
    Local *entry = local_find(c->session.context, key);
    if (!entry) {
        entry = locals_add(c->session_arena, &c->session.context, str_copy(c->session_arena, key),
                           CONTEXT_TYPE);
    }
    local_set(entry, value);
    return true;
}

static bool ask_for_reset(Frame *f, Arena *arena, const Statement *call) {
    (void)arena;
    f->connection->wants_reset = f->connection->goes_on;
    return f->connection->goes_on ||
           fail_unsupported(f->diag, call->pos, "sp_reset_connection in a script");
}

#define HELP_TYPE "LOWER(REPLACE(REPLACE(type_desc, 'SQL_', ''), '_', ' '))"

static const SystemProcedure procedures[] = {
    {.names = "sp_executesql", .run = execute_sql},
    {.names = "sp_prepare", .run = prepare_sql},
    {.names = "sp_prepexec", .run = prepare_and_execute},
    {.names = "sp_execute", .run = execute_prepared},
    {.names = "sp_unprepare", .run = unprepare},
    {.names = "sp_describe_first_result_set", .run = describe_first_result},
    {.names = "sp_describe_undeclared_parameters", .run = describe_parameters},
    {.names = "sp_reset_connection", .run = ask_for_reset},
    {.names = "sp_rename", .run = rename_object},
    {.names = "sp_set_session_context", .run = set_context},
    {.names = "sp_addrolemember", .run = add_role_member},
    {"sp_helptext", NULL, "@objname nvarchar(776)",
     "IF OBJECT_DEFINITION(OBJECT_ID(@objname)) IS NULL THROW 50000, 'no such view, procedure or "
     "function', 1;"
     "SELECT OBJECT_DEFINITION(OBJECT_ID(@objname)) AS Text"},
    {"sp_help", NULL, "@objname nvarchar(776) = NULL",
     "IF @objname IS NULL BEGIN SELECT name AS Name, N'dbo' AS Owner, " HELP_TYPE
     " AS Object_type FROM sys.objects ORDER BY 3 DESC, 1; RETURN END;"
     "DECLARE @id int = (SELECT object_id FROM sys.tarn_objects WHERE object_id = "
     "OBJECT_ID(@objname));"
     "IF @id IS NULL THROW 50000, 'no such object in the current database', 1;"
     "SELECT name AS Name, N'dbo' AS Owner, " HELP_TYPE
     " AS Type, create_date AS Created_datetime FROM sys.objects WHERE object_id = @id;"
     "IF OBJECT_ID(@objname, 'U') IS NOT NULL OR OBJECT_ID(@objname, 'V') IS NOT NULL BEGIN "
     "SELECT name AS Column_name, type_name AS Type, 'no' AS Computed, max_length AS Length, "
     "NULLIF(precision, 0) AS Prec, IIF(precision > 0, scale, NULL) AS Scale, IIF(is_nullable = 1, "
     "'yes', 'no') AS Nullable, collation_name AS Collation FROM sys.tarn_columns WHERE object_id "
     "= @id ORDER BY column_id;"
     "SELECT name AS [Identity], seed AS Seed, step AS Increment FROM sys.tarn_columns WHERE "
     "object_id = @id AND step IS NOT NULL END ELSE "
     "SELECT name AS Parameter_name, type_name AS Type, max_length AS Length, ISNULL(characters, "
     "precision) AS Prec, IIF(precision > 0, scale, NULL) AS Scale, parameter_id AS Param_order "
     "FROM sys.tarn_parameters WHERE object_id = @id ORDER BY parameter_id"},
    {"sp_spaceused", NULL, "@objname nvarchar(776) = NULL, @updateusage varchar(5) = NULL",
     "IF @objname IS NULL BEGIN SELECT DB_NAME() AS database_name, CONCAT(CAST(ISNULL(SUM(bytes), "
     "0) / 1048576.0 AS decimal(19, 2)), ' MB') AS database_size, '0.00 MB' AS [unallocated space] "
     "FROM sys.tarn_buckets; RETURN END;"
     "IF OBJECT_ID(@objname, 'U') IS NULL THROW 50000, 'no such table', 1;"
     "SELECT OBJECT_NAME(object_id) AS name, SUM(rows) AS rows, CONCAT(SUM(bytes) / 1024, ' KB') "
     "AS reserved,"
     " CONCAT(SUM(bytes) / 1024, ' KB') AS data, '0 KB' AS index_size, '0 KB' AS unused"
     " FROM sys.tarn_buckets WHERE object_id = OBJECT_ID(@objname) GROUP BY object_id"},
    // These cannot change a result: no user logs in, and a view is bound each time it is used.
    {.names = "sp_droprolemember sp_refreshview sp_refreshsqlmodule sp_updatestats "
              "sp_create_openrowset_statistics sp_drop_openrowset_statistics sp_recompile"},
    {0},
};

// Real ones that tarn lacks.
static const char refused[] =
    "sp_addextendedproperty sp_updateextendedproperty sp_dropextendedproperty sp_getapplock "
    "sp_releaseapplock sp_configure sp_addmessage sp_MSforeachtable sp_cursor "
    "sp_cursoropen "
    "sp_cursorprepare sp_cursorexecute sp_cursorprepexec sp_cursorunprepare sp_cursorfetch "
    "sp_cursoroption sp_cursorclose sp_prepexecrpc sp_describe_parameter_encryption";

static const SystemProcedure *find_in(const SystemProcedure *list, Str name) {
    while (list->names && !words_contain(list->names, name, true)) list++;
    return list->names ? list : NULL;
}

static bool look_up(Frame *f, Arena *arena, const Statement *call, const SystemProcedure **out) {
    Name name = call->name.items[call->name.count - 1];
    Str schema = call->name.count > 1 ? call->name.items[call->name.count - 2].text : STR("");
    *out = NULL;
    if (schema.len && !words_contain("sys dbo", schema, true)) return true;
    if (words_contain(refused, name.text, true))
        return fail_unsupported(f->diag, name.pos, str_to_c(arena, name.text));
    *out = find_in(procedures, name.text) ?: find_in(catalog_procedures, name.text);
    return true;
}

bool find_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found) {
    const SystemProcedure *p;
    TRY(look_up(f, arena, call, &p));
    *found = p;
    return true;
}

// It runs in the database that its name gives, and the caller's limits are not for it.
static bool run_written(Frame *f, Arena *arena, const Statement *call, const SystemProcedure *p) {
    Str database = call->name.count == 3 ? call->name.items[0].text : STR("");
    Builder text = {.arena = arena};
    builder_format(&text, "SET NOCOUNT ON SET ROWCOUNT 0 SET IMPLICIT_TRANSACTIONS OFF ");
    Connection *c = f->connection;
    Str current = c->place.database;
    if (database.len) c->place.database = keep_database_name(c, database);
    builder_add(&text, str_from(p->body));
    bool ok = run_dynamic(f, call, builder_str(&text), str_from(p->parameters));
    c->place.database = current;
    return ok;
}

bool run_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found) {
    const SystemProcedure *p;
    TRY(look_up(f, arena, call, &p));
    *found = p;
    if (!p) return true;
    if (p->run) return p->run(f, arena, call);
    return !p->body || run_written(f, arena, call, p);
}
