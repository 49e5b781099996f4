// Statements that tarn lacks altogether. Only their ends are looked for.
#include "tsql/parse/rules.h"

static const Refusal statements[] = {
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
    {"DROP TRIGGER", "triggers"},
    {"GOTO", NULL},
    {"REVERT", NULL},
    {"KILL", NULL},
    {"BACKUP", NULL},
    {"RESTORE", NULL},
    {"RECONFIGURE", NULL},
    {"BULK INSERT", NULL},
    {"RENAME DATABASE", NULL},
    {"ADD SENSITIVITY CLASSIFICATION", NULL},
    {0},
};

// What CREATE, ALTER and DROP may name.
static const char one_word_objects[] =
    "AGGREGATE ASSEMBLY CERTIFICATE DEFAULT ENDPOINT FULLTEXT QUEUE RULE SEQUENCE SERVICE SYNONYM "
    "TYPE XML";
static const char *const objects[] = {
    "APPLICATION ROLE",
    "ASYMMETRIC KEY",
    "COLUMN ENCRYPTION KEY",
    "COLUMN MASTER KEY",
    "DATABASE AUDIT SPECIFICATION",
    "DATABASE ENCRYPTION KEY",
    "EVENT SESSION",
    "EXTERNAL LIBRARY",
    "PARTITION FUNCTION",
    "PARTITION SCHEME",
    "PRIMARY XML INDEX",
    "REMOTE TABLE",
    "RESOURCE GOVERNOR",
    "RESOURCE POOL",
    "SECURITY POLICY",
    "SENSITIVITY CLASSIFICATION",
    "SERVER AUDIT",
    "SERVER CONFIGURATION",
    "SPATIAL INDEX",
    "SYMMETRIC KEY",
};

// Whether a word that could start a statement belongs to the refused one before it.
static bool at_inner_keyword(const Parser *p) {
    return at_any_ahead(p, -1, "AFTER BEFORE WITH CONFIGURATION SECONDARY") || at(p, "SET (") ||
           at(p, "MERGE RANGE") ||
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

Refusal tsql_refusal_at(const Parser *p) {
    if (at_ahead(p, 1, "MASTER KEY")) return (Refusal){0};
    for (const Refusal *refusal = statements; refusal->phrase; refusal++) {
        if (at(p, refusal->phrase))
            return (Refusal){refusal->phrase, refusal->what ?: refusal->phrase};
    }
    if (!at_any(p, "CREATE ALTER DROP")) return (Refusal){0};
    Str object = at_any_ahead(p, 1, one_word_objects) ? peek(p, 1)->text : (Str){0};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        if (at_ahead(p, 1, objects[i])) object = str_from(objects[i]);
    }
    if (!object.len) return (Refusal){0};
    const char *phrase =
        str_format(p->arena, "%.*s %.*s", STR_ARG(p->token->text), STR_ARG(object)).ptr;
    return (Refusal){phrase, phrase};
}
