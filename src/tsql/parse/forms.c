// Tells T-SQL's statements apart by their first words.
#include "tsql/parse/rules.h"

typedef struct {
    const char *phrase;
    StatementKind kind;
    ObjectKind object;
    StatementRule *parse;  // Null if the phrase is all.
} Form;

#define FORM(words, name, rule) \
    { words, STATEMENT_##name, .parse = (rule) }
#define OBJECT_FORM(words, name, rule, what) \
    { words, STATEMENT_##name, OBJECT_##what, rule }

// Of two phrases that start alike, the longer is first.
static const Form forms[] = {
    FORM("SET", SET_VARIABLE, tsql_parse_set),
    FORM("DECLARE", DECLARE, tsql_parse_declare),
    FORM("IF", IF, tsql_parse_if),
    FORM("WHILE", WHILE, tsql_parse_while),
    FORM("BREAK", BREAK, tsql_parse_jump),
    FORM("CONTINUE", CONTINUE, tsql_parse_jump),
    FORM("RETURN", RETURN, tsql_parse_return),
    FORM("BEGIN TRY", TRY, tsql_parse_try),
    FORM("BEGIN TRAN", BEGIN_TRANSACTION, tsql_parse_transaction),
    FORM("BEGIN TRANSACTION", BEGIN_TRANSACTION, tsql_parse_transaction),
    FORM("BEGIN", BLOCK, tsql_parse_block),
    FORM("COMMIT", COMMIT, tsql_parse_transaction),
    FORM("ROLLBACK", ROLLBACK, tsql_parse_transaction),
    FORM("THROW", THROW, tsql_parse_throw),
    FORM("RAISERROR", RAISERROR, tsql_parse_raiserror),
    FORM("PRINT", PRINT, tsql_parse_print),
    FORM("WAITFOR", WAITFOR, tsql_parse_waitfor),
    FORM("EXEC", EXECUTE, tsql_parse_execute),
    FORM("EXECUTE", EXECUTE, tsql_parse_execute),
    FORM("EXPLAIN", EXPLAIN, tsql_parse_explain),
    FORM("USE", USE_DATABASE, tsql_parse_object),
    FORM("COPY INTO", COPY, tsql_parse_copy),
    FORM("INSERT BULK", INSERT_BULK, tsql_parse_insert_bulk),
    FORM("LOAD INTO", LOAD, tsql_parse_load),
    FORM("PUBLISH", PUBLISH, tsql_parse_publish),
    FORM("TRUNCATE TABLE", TRUNCATE, tsql_parse_truncate),
    FORM("RENAME OBJECT", RENAME, tsql_parse_rename),
    FORM("UPDATE STATISTICS", STATISTICS, tsql_parse_update_statistics),
    FORM("DBCC", DBCC, tsql_parse_dbcc),
    FORM("GRANT", IGNORED, tsql_parse_permission),
    FORM("REVOKE", IGNORED, tsql_parse_permission),
    FORM("DENY", REFUSED, tsql_parse_permission),
    FORM("OPEN MASTER KEY", IGNORED, tsql_parse_master_key),
    FORM("CLOSE MASTER KEY", IGNORED, NULL),
    FORM("CHECKPOINT", IGNORED, NULL),

    FORM("CREATE TABLE", CREATE_TABLE, tsql_parse_create_table),
    FORM("CREATE STATISTICS", ADD_INDEXES, tsql_parse_create_statistics),
    FORM("CREATE SCHEMA", CREATE_SCHEMA, tsql_parse_create_schema),
    OBJECT_FORM("CREATE EXTERNAL TABLE", CREATE_EXTERNAL, tsql_parse_external_table,
                EXTERNAL_TABLE),
    OBJECT_FORM("CREATE EXTERNAL FILE FORMAT", CREATE_EXTERNAL, tsql_parse_external, FILE_FORMAT),
    FORM("ALTER TABLE", REBUILD, tsql_parse_alter_table),
    FORM("ALTER INDEX", STATISTICS, tsql_parse_alter_index),
    FORM("ALTER SCHEMA", TRANSFER, tsql_parse_transfer),
    FORM("ALTER AUTHORIZATION", IGNORED, tsql_parse_authorization),

    FORM("DROP TABLE", DROP_TABLE, tsql_parse_drop),
    FORM("DROP SCHEMA", DROP_SCHEMA, tsql_parse_drop),
    FORM("DROP INDEX", DROP_INDEX, tsql_parse_drop_index),
    FORM("DROP STATISTICS", DROP_INDEX, tsql_parse_drop_index),
    OBJECT_FORM("DROP VIEW", DROP_OBJECT, tsql_parse_drop, VIEW),
    OBJECT_FORM("DROP MATERIALIZED VIEW", DROP_OBJECT, tsql_parse_drop, VIEW),
    OBJECT_FORM("DROP PROC", DROP_OBJECT, tsql_parse_drop, PROCEDURE),
    OBJECT_FORM("DROP PROCEDURE", DROP_OBJECT, tsql_parse_drop, PROCEDURE),
    OBJECT_FORM("DROP FUNCTION", DROP_OBJECT, tsql_parse_drop, FUNCTION),
    OBJECT_FORM("DROP EXTERNAL TABLE", DROP_OBJECT, tsql_parse_drop, EXTERNAL_TABLE),
    OBJECT_FORM("DROP EXTERNAL DATA SOURCE", DROP_OBJECT, tsql_parse_drop, DATA_SOURCE),
    OBJECT_FORM("DROP EXTERNAL FILE FORMAT", DROP_OBJECT, tsql_parse_drop, FILE_FORMAT),
    OBJECT_FORM("DROP DATABASE SCOPED CREDENTIAL", DROP_OBJECT, tsql_parse_drop, CREDENTIAL),
    OBJECT_FORM("DROP CREDENTIAL", DROP_OBJECT, tsql_parse_drop, CREDENTIAL),
    OBJECT_FORM("DROP USER", DROP_OBJECT, tsql_parse_drop, USER),
    OBJECT_FORM("DROP ROLE", DROP_OBJECT, tsql_parse_drop, ROLE),
    FORM("DROP LOGIN", IGNORED, tsql_parse_principal),
    FORM("DROP MASTER KEY", IGNORED, NULL),
    FORM("DROP WORKLOAD GROUP", IGNORED, tsql_parse_workload),
    FORM("DROP WORKLOAD CLASSIFIER", IGNORED, tsql_parse_workload),
    FORM("CREATE DATABASE", CREATE_DATABASE, tsql_parse_create_database),
    FORM("ALTER DATABASE SCOPED CONFIGURATION", IGNORED, tsql_parse_configuration),
    FORM("ALTER DATABASE", IGNORED, tsql_parse_alter_database),
    FORM("DROP DATABASE", DROP_DATABASE, tsql_parse_drop),
    {0},
};

// What follows CREATE, ALTER or CREATE OR ALTER alike. These are tried first.
static const Form definitions[] = {
    OBJECT_FORM("VIEW", CREATE_MODULE, tsql_parse_module, VIEW),
    OBJECT_FORM("PROC", CREATE_MODULE, tsql_parse_module, PROCEDURE),
    OBJECT_FORM("PROCEDURE", CREATE_MODULE, tsql_parse_module, PROCEDURE),
    OBJECT_FORM("FUNCTION", CREATE_MODULE, tsql_parse_module, FUNCTION),
    OBJECT_FORM("MATERIALIZED VIEW", CREATE_MODULE, tsql_parse_materialized_view, VIEW),
    OBJECT_FORM("EXTERNAL DATA SOURCE", CREATE_EXTERNAL, tsql_parse_external, DATA_SOURCE),
    OBJECT_FORM("DATABASE SCOPED CREDENTIAL", CREATE_EXTERNAL, tsql_parse_external, CREDENTIAL),
    OBJECT_FORM("CREDENTIAL", CREATE_EXTERNAL, tsql_parse_external, CREDENTIAL),
    OBJECT_FORM("USER", CREATE_PRINCIPAL, tsql_parse_principal, USER),
    OBJECT_FORM("ROLE", CREATE_PRINCIPAL, tsql_parse_principal, ROLE),
    FORM("LOGIN", IGNORED, tsql_parse_principal),
    FORM("SERVER ROLE", IGNORED, tsql_parse_principal),
    FORM("MASTER KEY", IGNORED, tsql_parse_master_key),
    FORM("WORKLOAD GROUP", IGNORED, tsql_parse_workload),
    FORM("WORKLOAD CLASSIFIER", IGNORED, tsql_parse_workload),
    FORM("TRIGGER", REFUSED, tsql_parse_trigger),
    {0},
};

static const Form *find_form(const Parser *p, ptrdiff_t ahead, const Form *table) {
    for (const Form *form = table; form->phrase; form++) {
        if (at_ahead(p, ahead, form->phrase)) return form;
    }
    return NULL;
}

static bool parse_form(Parser *p, const Form *form, Statement *out) {
    out->kind = form->kind;
    out->object = form->object;
    return expect(p, form->phrase) && (!form->parse || form->parse(p, out));
}

// Those that no table lists.
static bool parse_other(Parser *p, Statement *out) {
    if (at_any(p, "SELECT INSERT UPDATE DELETE MERGE WITH ("))
        return tsql_parse_data_statement(p, out);
    if (at(p, "CREATE") && at_any_ahead(p, 1, "INDEX UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE")) {
        return advance(p) && tsql_parse_create_index(p, out);
    }
    if (take(p, "CREATE OR ALTER")) return unexpected(p, "VIEW, PROCEDURE or FUNCTION");
    if (take_any(p, "CREATE ALTER DROP TRUNCATE"))
        return unexpected(p, "a kind of object, such as TABLE");
    if (!batch_of(p)->is_first || !token_is_name(p->token)) {
        return unexpected(p, tsql_starts_line(p) || at_ahead(p, -1, ";")
                                 ? "a statement"
                                 : "the end of the statement");
    }
    Str word = p->token->text;
    out->kind = STATEMENT_EXECUTE;
    if (tsql_parse_execute(p, out) &&
        (tsql_at_statement_end(p) || unexpected(p, "the end of the statement")))
        return true;
    if (p->diag->code != E_SYNTAX || p->diag->hint[0]) return false;
    diag_hint(p->diag, "'%.*s' starts no statement, so it is taken for a procedure's name.",
              STR_ARG(word));
    return false;
}

bool tsql_parse_form(Parser *p, Statement *out) {
    Refusal refusal = tsql_refusal_at(p);
    if (refusal.phrase) {
        out->kind = STATEMENT_REFUSED;
        TRY(refuse(p, refusal.what) && expect(p, refusal.phrase));
        take(p, "IF EXISTS");
        return tsql_skip_refused(p, refusal.what);
    }
    ptrdiff_t verbs = at(p, "CREATE OR ALTER") ? 3 : at_any(p, "CREATE ALTER");
    const Form *form = verbs ? find_form(p, verbs, definitions) : NULL;
    if (form) {
        out->mode = verbs > 1 ? CREATE_OR_ALTER : at(p, "ALTER") ? CREATE_ALTER : CREATE_NEW;
        p->token += verbs;
    } else {
        form = find_form(p, 0, forms);
    }
    return form ? parse_form(p, form, out) : parse_other(p, out);
}
