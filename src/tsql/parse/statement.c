// Tells T-SQL's statements apart, and finds where one ends, since semicolons are optional.
#include "tsql/parse/rules.h"

typedef struct {
    const char *phrase;
    StatementKind kind;
    StatementRule *parse;  // Null if the phrase is all.
    ObjectKind object;
} Form;

#define FORM(words, name, rule) \
    { words, STATEMENT_##name, .parse = (rule) }
#define OBJECT_FORM(words, name, rule, what) \
    { words, STATEMENT_##name, rule, OBJECT_##what }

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
    FORM("ALTER INDEX", IGNORED, tsql_parse_alter_index),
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
    {0},
};

// What follows CREATE, ALTER or CREATE OR ALTER alike.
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

static const Form databases[] = {
    FORM("CREATE DATABASE", CREATE_DATABASE, tsql_parse_create_database),
    FORM("ALTER DATABASE", IGNORED, tsql_parse_alter_database),
    FORM("DROP DATABASE", DROP_DATABASE, tsql_parse_drop),
    {0},
};

static const Refusal refused_statements[] = {
    {"OPEN SYMMETRIC KEY", "column encryption"},
    {"CLOSE SYMMETRIC KEY", "column encryption"},
    {"CLOSE ALL", "column encryption"},
    {"OPEN", "cursors"},
    {"FETCH", "cursors"},
    {"CLOSE", "cursors"},
    {"DEALLOCATE", "cursors"},
    {"SAVE", "savepoints"},
    {"BEGIN DISTRIBUTED", "distributed transactions"},
    {"ENABLE TRIGGER", "triggers"},
    {"DISABLE TRIGGER", "triggers"},
    {"GOTO", NULL},
    {"REVERT", NULL},
    {"KILL", NULL},
    {"BACKUP", NULL},
    {"RESTORE", NULL},
    {"RECONFIGURE", NULL},
    {"BULK INSERT", NULL},
    {"INSERT BULK", NULL},
    {"LOAD INTO", NULL},
    {"RENAME DATABASE", NULL},
    {"ADD SENSITIVITY CLASSIFICATION", NULL},
    {0},
};

// What CREATE, ALTER and DROP may name, and tarn lacks.
static const char *const refused_objects[] = {"SECURITY POLICY",
                                              "SYMMETRIC KEY",
                                              "ASYMMETRIC KEY",
                                              "CERTIFICATE",
                                              "COLUMN MASTER KEY",
                                              "COLUMN ENCRYPTION KEY",
                                              "DATABASE ENCRYPTION KEY",
                                              "DATABASE SCOPED CONFIGURATION",
                                              "DATABASE AUDIT SPECIFICATION",
                                              "SERVER AUDIT",
                                              "SERVER CONFIGURATION",
                                              "SENSITIVITY CLASSIFICATION",
                                              "SEQUENCE",
                                              "SYNONYM",
                                              "TYPE",
                                              "TRIGGER",
                                              "ASSEMBLY",
                                              "AGGREGATE",
                                              "RULE",
                                              "DEFAULT",
                                              "PARTITION FUNCTION",
                                              "PARTITION SCHEME",
                                              "REMOTE TABLE",
                                              "FULLTEXT",
                                              "SPATIAL INDEX",
                                              "XML",
                                              "PRIMARY XML INDEX",
                                              "EVENT SESSION",
                                              "RESOURCE POOL",
                                              "RESOURCE GOVERNOR",
                                              "APPLICATION ROLE",
                                              "EXTERNAL LIBRARY",
                                              "QUEUE",
                                              "SERVICE",
                                              "ENDPOINT"};

static bool starts_line(const Parser *p) {
    size_t from = token_end(peek(p, -1)), to = p->token->pos.offset;
    const char *text = p->token->pos.script->text.ptr;
    return from > to || memchr(text + from, '\n', to - from) ||
           memchr(text + from, '\r', to - from);
}

static bool at_label(const Parser *p) { return token_is_name(p->token) && at_ahead(p, 1, ":"); }

static bool at_common_table(const Parser *p) {
    ptrdiff_t columns = at_ahead(p, 2, "(") ? (ptrdiff_t)peek(p, 2)->span + 1 : 0;
    return at(p, "WITH") && at_ahead(p, 2 + columns, "AS (");
}

// A word that is not reserved starts a statement only where it also starts a line.
static bool at_unreserved_statement(const Parser *p) {
    return (at(p, "COPY INTO") || at(p, "LOAD INTO") || at(p, "RENAME OBJECT") ||
            at(p, "RENAME DATABASE") || at(p, "ADD SENSITIVITY") || at(p, "ENABLE TRIGGER") ||
            at(p, "DISABLE TRIGGER") ||
            (at_any(p, "THROW EXPLAIN") && !at_any_ahead(p, 1, ", . ) = FROM"))) &&
           starts_line(p);
}

bool tsql_at_statement_end(const Parser *p) {
    return p->token == p->last || at_any(p, "; END ELSE") ||
           (p->token->reserved && at_any(p, STATEMENT_WORDS)) || at_common_table(p) ||
           at_label(p) || at_unreserved_statement(p);
}

bool tsql_at_name(const Parser *p) { return token_is_name(p->token) && !tsql_at_statement_end(p); }

// Whether a word that could start a statement belongs to the refused one before it.
static bool at_inner_keyword(const Parser *p) {
    return at_any_ahead(p, -1, "AFTER BEFORE WITH") || at(p, "SET (") || at(p, "MERGE RANGE") ||
           (at_any(p, "ALTER DROP") && at_any_ahead(p, 1, "FILTER BLOCK EVENT TARGET FILE VALUE"));
}

bool tsql_skip_refused(Parser *p, const char *what) {
    refuse(p, what);
    while (!tsql_at_statement_end(p) || (p->token->reserved && at_inner_keyword(p))) {
        if (at(p, ")")) return unexpected(p, "the end of the statement");
        TRY(at(p, "(") ? skip_parentheses(p) : advance(p) != NULL);
    }
    return true;
}

static bool skip_refused_statement(Parser *p, const char *phrase, const char *what,
                                   Statement *out) {
    out->kind = STATEMENT_REFUSED;
    TRY(refuse(p, what) && expect(p, phrase));
    take(p, "IF EXISTS");
    if (at_any_ahead(p, -1, "CONFIGURATION")) take(p, "SET");
    return tsql_skip_refused(p, what);
}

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

// After the forms that name their verb.
static bool parse_definition(Parser *p, Statement *out) {
    out->mode = at(p, "CREATE OR ALTER") ? CREATE_OR_ALTER
                : at(p, "ALTER")         ? CREATE_ALTER
                                         : CREATE_NEW;
    ptrdiff_t verbs = out->mode == CREATE_OR_ALTER ? 3 : 1;
    const Form *form = at(p, "DROP") ? NULL : find_form(p, verbs, definitions);
    if (form) {
        p->token += verbs;
        return parse_form(p, form, out);
    }
    if (at(p, "CREATE") && at_any_ahead(p, 1, "INDEX UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE")) {
        return advance(p) && tsql_parse_create_index(p, out);
    }
    for (size_t i = 0; i < COUNT_OF(refused_objects); i++) {
        if (!at_ahead(p, 1, refused_objects[i])) continue;
        const char *phrase =
            str_format(p->arena, "%.*s %s", STR_ARG(p->token->text), refused_objects[i]).ptr;
        return skip_refused_statement(p, phrase, phrase, out);
    }
    form = find_form(p, 0, databases);
    if (form) return parse_form(p, form, out);
    p->token += verbs;
    return unexpected(p, "a kind of object, such as TABLE");
}

static bool parse_any_statement(Parser *p, Statement *out) {
    if (at_label(p)) {
        out->kind = STATEMENT_IGNORED;
        return advance(p) && expect(p, ":");
    }
    const Form *form = at(p, "BEGIN DISTRIBUTED") ? NULL : find_form(p, 0, forms);
    if (form) return parse_form(p, form, out);
    if (at_any(p, "CREATE ALTER DROP")) return parse_definition(p, out);
    for (const Refusal *refusal = refused_statements; refusal->phrase; refusal++) {
        if (at(p, refusal->phrase))
            return skip_refused_statement(p, refusal->phrase, refusal->what ?: refusal->phrase,
                                          out);
    }
    if (at_any(p, "SELECT INSERT UPDATE DELETE MERGE WITH ("))
        return tsql_parse_data_statement(p, out);
    if (take(p, "TRUNCATE")) return unexpected(p, "'TABLE'");
    if (batch_of(p)->is_first && token_is_name(p->token)) {
        out->kind = STATEMENT_EXECUTE;
        return tsql_parse_execute(p, out);
    }
    return unexpected(
        p, starts_line(p) || at_ahead(p, -1, ";") ? "a statement" : "the end of the statement");
}

Str tsql_text_since(const Parser *p, const Token *first) {
    return str_slice(batch_of(p)->public_text, first->pos.offset, token_end(peek(p, -1)));
}

bool tsql_parse_statement(Parser *p, Statement *out) {
    Batch *batch = batch_of(p);
    const Token *first = p->token;
    Statement *outer = batch->statement;
    TRY(parser_enter(p));
    out->pos = first->pos;
    batch->is_first = !outer && batch->statements.count == 1;
    batch->statement = out;
    batch->statement_depth = p->deepest = p->depth;
    p->refusal = &out->refusal;
    TRY(parse_any_statement(p, out));
    if (!out->text.len) out->text = tsql_text_since(p, first);
    EACH (item, out->body) {
        if (!item->text.len) item->text = out->text;
    }
    batch->statement = outer;
    p->refusal = outer ? &outer->refusal : NULL;
    parser_leave(p);
    return true;
}

// statements = { statement | ";" }
bool tsql_parse_statements(Parser *p, Statements *out) {
    while (p->token->kind != TOKEN_END && !at(p, "END")) {
        if (!take(p, ";")) TRY(tsql_parse_statement(p, PUSH(p->arena, out)));
    }
    return true;
}

bool tsql_parse_each(Parser *p, StatementRule *item, Statement *out) {
    Statements items = {0};
    Statement model = *out;
    TRY(item(p, out));
    if (!at(p, ",")) return true;
    APPEND(p->arena, &items, *out);
    model.lenient = out->lenient;
    while (take(p, ",")) {
        APPEND(p->arena, &items, model);
        TRY(item(p, &items.items[items.count - 1]));
    }
    *out = (Statement){
        .kind = STATEMENT_BLOCK, .pos = out->pos, .refusal = out->refusal, .body = items};
    return true;
}
