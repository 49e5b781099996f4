// U-SQL at a prompt. Each entry is a job, which begins with the earlier entries' rowsets and
// variables.
#include "usql/usql.h"

#include "cli/script.h"
#include "cli/shell/shell.h"

Str usql_query_prefix(Outline outline) {
    if (outline.token_count == 1U + outline.ends_statement &&
        str_starts_with(outline.first_token, STR("@")))
        return STR("@shown = SELECT * FROM\n");
    return words_contain("SELECT EXTRACT", outline.first_token, true) ? STR("@shown =\n") : STR("");
}

bool shell_parse_usql(Arena *arena, Str text, Statements *out, Diag *diag) {
    Str prefix = usql_query_prefix(entry_outline(arena, DIALECT_USQL, text)), name = STR("<shell>");
    Script *script = NEW(arena, Script);
    TRY(script_from_text(arena, name, str_format(arena, "%.*s%.*s", STR_ARG(prefix), STR_ARG(text)),
                         script, diag));
    if (prefix.len) {
        APPEND(arena, &script->origins, (Origin){0, name, 1});
        APPEND(arena, &script->origins, (Origin){(uint32_t)prefix.len, name, 1});
    }
    TRY(usql_language.parse(arena, script, out, diag));
    if (prefix.len) out->items[0].kind = STATEMENT_SELECT;
    return true;
}

static bool only_names_things(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_DECLARE:
    case STATEMENT_ASSIGN:
    case STATEMENT_ASSIGN_MANY:
    case STATEMENT_SET_OPTION:
    case STATEMENT_USING:
    case STATEMENT_IMPORT:
    case STATEMENT_USE_DATABASE:
    case STATEMENT_USE_SCHEMA: return true;
    case STATEMENT_DEFINE: return str_starts_with(s->name.items[0].text, STR("@"));
    default: return false;
    }
}

// Declaring a variable again gives it a new value, for the rowsets that are kept too.
static void add_statement(Arena *arena, Statements *job, size_t kept_count, const Statement *s) {
    EACH (old, *job) {
        if (s->kind != STATEMENT_DECLARE || old == job->items + kept_count) break;
        if (old->kind != s->kind || !str_equal(old->name.items[0].text, s->name.items[0].text))
            continue;
        *old = *s;
        return;
    }
    APPEND(arena, job, *s);
}

bool shell_run_usql(Shell *shell, Str text, Diag *diag) {
    Arena *arena = shell->kept_arena;
    Statements entry = {0}, job = {0};
    TRY(shell_parse_usql(arena, text, &entry, diag));
    if (!entry.count) return true;
    EACH (s, shell->kept) APPEND(arena, &job, *s);
    EACH (s, entry) add_statement(arena, &job, shell->kept.count, s);
    if (!connection_run_job(shell->connection, job, diag)) {
        EACH (s, shell->kept) {
            if (s->pos.script == diag->pos.script && !*diag->hint)
                diag_hint(diag, "This is in an earlier entry. .reset forgets those.");
        }
        return false;
    }
    shell->kept = (Statements){0};
    EACH (s, job) {
        if (only_names_things(s)) APPEND(arena, &shell->kept, *s);
    }
    return true;
}

void shell_forget_usql(Shell *shell) {
    shell->kept = (Statements){0};
    arena_reset(shell->kept_arena);
}

Str shell_database(const Shell *shell) {
    Str database = client_state(shell->connection).database;
    EACH (s, shell->kept) {
        if (shell->dialect == DIALECT_USQL && s->kind == STATEMENT_USE_DATABASE)
            database = s->name.items[0].text;
    }
    return database;
}
