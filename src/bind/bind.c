// Binds a job's statements in order, and those that only steer the binding.
#include "bind/change/tracking.h"
#include "bind/external/external.h"
#include "bind/extract/extract.h"
#include "bind/modules/modules.h"
#include "bind/system/system.h"
#include "bind/usql/code.h"
#include "tsql/tsql.h"

// The other options only steered the original's optimizer and previews.
static bool bind_option(Binder *b, const Statement *s) {
    if (!str_is(s->name.items[0].text, "@@InternalDebug")) return true;
    Value value;
    Str flag = STR("EmptyStringAsNullWhenQuoting:on");
    TRY(bind_constant(b, s->value, NULLABLE(STRING), &value));
    b->empty_string_is_null |=
        !value.null && memmem(value.text.ptr, value.text.len, flag.ptr, flag.len);
    return true;
}

static bool bind_using(Binder *b, const Statement *s) {
    Builder name = {.arena = b->arena};
    EACH (part, s->name) builder_format(&name, "%s%.*s", name.len ? "." : "", STR_ARG(part->text));
    APPEND(b->arena, &b->typer.usings, (Using){s->alias.text, builder_str(&name)});
    return true;
}

static bool bind_if(Binder *b, const Statement *s) {
    EACH (branch, s->branches) {
        const Expr *condition;
        Value truth = value_integer(TYPE(BOOL), true);
        if (branch->condition)
            TRY(bind_condition(b, NULL, branch->condition, &condition) &&
                evaluate(b, condition, &truth));
        if (!truth.null && truth.integer) return bind_statements(b, branch->body);
    }
    return true;
}

static bool bind_result(Binder *b, const Statement *s) {
    Write write = {.kind = WRITE_RESULT, .pos = s->pos};
    int64_t most_rows = b->environment->session->options.most_rows;  // SET ROWCOUNT
    TRY(bind_query(b, s->query, &write.rows));
    if (most_rows) write.rows = rel_limit(b->maker, write.rows, most_rows);
    APPEND(b->arena, &b->job->writes, write);
    return true;
}

bool check_runnable(Binder *b, const Statement *s) {
    return !s->refusal.text.len ||
           fail_unsupported(b->diag, s->refusal.pos, str_to_c(b->arena, s->refusal.text));
}

static BindStatement *const binders[STATEMENT_KINDS] = {
    [STATEMENT_DECLARE] = bind_declare,
    [STATEMENT_ASSIGN] = bind_rowset,
    [STATEMENT_ASSIGN_MANY] = bind_rowsets,
    [STATEMENT_CALL] = bind_procedure_call,
    [STATEMENT_IMPORT] = bind_import,
    [STATEMENT_DEPLOY] = bind_deploy,
    [STATEMENT_RAISE] = bind_raise,
    [STATEMENT_RETURN] = bind_return,
    [STATEMENT_DEFINE] = bind_define,
    [STATEMENT_SET_OPTION] = bind_option,
    [STATEMENT_USING] = bind_using,
    [STATEMENT_IF] = bind_if,
    [STATEMENT_SELECT] = bind_result,
    [STATEMENT_OUTPUT] = bind_output,
    [STATEMENT_USE_DATABASE] = bind_use,
    [STATEMENT_USE_SCHEMA] = bind_use,
    [STATEMENT_CREATE_DATABASE] = bind_create_namespace,
    [STATEMENT_CREATE_SCHEMA] = bind_create_namespace,
    [STATEMENT_CREATE_TABLE] = bind_create_table,
    [STATEMENT_CREATE_INDEX] = bind_create_index,
    [STATEMENT_STATISTICS] = bind_statistics,
    [STATEMENT_DROP_DATABASE] = bind_drop,
    [STATEMENT_DROP_SCHEMA] = bind_drop,
    [STATEMENT_DROP_TABLE] = bind_drop,
    [STATEMENT_ADD_PARTITIONS] = bind_add_partitions,
    [STATEMENT_DROP_PARTITIONS] = bind_drop_partitions,
    [STATEMENT_ADD_COLUMNS] = bind_add_columns,
    [STATEMENT_DROP_COLUMNS] = bind_drop_columns,
    [STATEMENT_REBUILD] = bind_rebuild,
    [STATEMENT_TRUNCATE] = bind_truncate,
    [STATEMENT_INSERT] = bind_insert,
    [STATEMENT_CREATE_PRINCIPAL] = bind_create_principal,
    [STATEMENT_DBCC] = bind_dbcc,
    [STATEMENT_TRACKING] = bind_tracking,
    [STATEMENT_IGNORED] = bind_ignored,
    [STATEMENT_ADD_INDEXES] = bind_add_indexes,
    [STATEMENT_DROP_INDEX] = bind_drop_index,
    [STATEMENT_DROP_CONSTRAINT] = bind_drop_constraint,
    [STATEMENT_ADD_DEFAULT] = bind_add_default,
    [STATEMENT_ALTER_COLUMN] = bind_alter_column,
    [STATEMENT_RENAME_COLUMN] = bind_rename_column,
    [STATEMENT_ALTER_OPTIONS] = bind_alter_options,
    [STATEMENT_RENAME] = bind_rename,
    [STATEMENT_TRANSFER] = bind_transfer,
    [STATEMENT_SPLIT_RANGE] = bind_split_range,
    [STATEMENT_MERGE_RANGE] = bind_merge_range,
    [STATEMENT_SWITCH] = bind_switch,
    [STATEMENT_UPDATE] = bind_change,
    [STATEMENT_DELETE] = bind_change,
    [STATEMENT_MERGE] = bind_change,
    [STATEMENT_COPY] = bind_copy,
    [STATEMENT_CREATE_EXTERNAL] = bind_create_external,
    [STATEMENT_CREATE_MODULE] = bind_create_module,
    [STATEMENT_DROP_OBJECT] = bind_drop_object,
};

void note_statement(Binder *b, const Statement *s) {
    static const char *const operations[STATEMENT_KINDS] = {[STATEMENT_UPDATE] = "UPDATE",
                                                            [STATEMENT_DELETE] = "DELETE",
                                                            [STATEMENT_MERGE] = "MERGE",
                                                            [STATEMENT_COPY] = "COPY INTO",
                                                            [STATEMENT_LOAD] = "LOAD INTO"};
    // Only a U-SQL script is sure to last as long as its transaction.
    bool has_place = s->text.len || b->environment->language != &tsql_language;
    if (b->transaction)
        transaction_note_statement(b->transaction, operations[s->kind], s->text,
                                   has_place ? s->pos : NOWHERE);
}

bool bind_statement(Binder *b, const Statement *s) {
    b->statement = s;
    note_statement(b, s);
    bool ok = check_runnable(b, s) &&
              (binders[s->kind] ? binders[s->kind](b, s)
                                : FAIL(b->diag, E_INVALID, s->pos, "this statement has no plan"));
    return job_trace(b->job, diag_at(b->diag, s->pos, ok), b->diag);
}

bool bind_statements(Binder *b, Statements statements) {
    for (size_t i = 0; i < statements.count && !b->returned; i++)
        TRY(bind_statement(b, &statements.items[i]));
    return true;
}

Binder *binder_open(Arena *arena, Environment *environment, Job *job, Diag *diag) {
    *job = (Job){.maker.arena = arena};
    Binder *b = CLONE(arena, (Binder){.arena = arena,
                                      .diag = diag,
                                      .environment = environment,
                                      .language = environment->language,
                                      .transaction = environment->transaction,
                                      .job = job,
                                      .maker = &job->maker});
    typer_connect(b);
    return b;
}

bool bind_job(Arena *arena, Environment *environment, Statements statements, Job *out, Diag *diag) {
    Binder *b = binder_open(arena, environment, out, diag);
    if (statements.count) out->script = statements.items[0].pos.script;
    return bind_statements(b, statements) && check_job_access(b);
}
