#include "cli/check.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>

#include "cli/messages.h"
#include "cli/script.h"
#include "convert/parse.h"
#include "tsql/parse/parser.h"
#include "usql/parse/parser.h"

// Later ones are worse.
typedef enum { VERDICT_VALID, VERDICT_UNSUPPORTED, VERDICT_INVALID, VERDICTS } Verdict;

enum { MOST_REPORTS = 20 };  // Of errors, and of warnings, for one script.

typedef struct {
    Arena *arena;
    Verdict verdict;
    int errors, warnings;
} Check;

static void report(Check *c, const Diag *diag, Dialect dialect) {
    if (c->errors++ < MOST_REPORTS) print_error(diag, dialect == DIALECT_TSQL);
    c->verdict =
        MAX(c->verdict, diag->code == E_UNSUPPORTED ? VERDICT_UNSUPPORTED : VERDICT_INVALID);
}

static void warn(Check *c, Pos pos, const char *message, Str subject) {
    if (c->warnings++ >= MOST_REPORTS) return;
    Location at = pos_locate(pos);
    fprintf(stderr, "%.*s:%d:%d: warning: %s%.*s\n", STR_ARG(at.file), at.line, at.column, message,
            STR_ARG(subject));
}

static void warn_of_refusals(Check *c, Statements statements) {
    EACH (statement, statements) {
        if (statement->refusal.text.len) {
            warn(c, statement->refusal.pos,
                 "valid, but tarn cannot run it: ", statement->refusal.text);
            continue;
        }
        warn_of_refusals(c, statement->body);
        warn_of_refusals(c, statement->handler);
        EACH (branch, statement->branches) warn_of_refusals(c, branch->body);
    }
}

// A $(name) with no value passes as a name, but may stand for anything. Gives one that could
// explain an error at `pos`, as it is there, is just before it or starts its line; or nothing.
static Str unset_variable_near(Pos pos) {
    Str text = pos.script->text;
    const char *line = trim_blanks(pos_locate(pos).text).ptr;
    size_t before = pos.offset;
    while (before && is_blank_byte(text.ptr[before - 1])) before--;
    const char *dollar = memrchr(text.ptr, '$', before);
    size_t start = dollar ? (size_t)(dollar - text.ptr) : 0;
    size_t places[] = {pos.offset, (size_t)(line - text.ptr), start};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        size_t size = scripting_variable_size(text, places[i]);
        bool is_near = i < 2 || start + size >= before;
        if (size && is_near) return str_slice(text, places[i], places[i] + size);
    }
    return (Str){0};
}

static void check_batch(Check *c, const Script *batch) {
    Arena *arena = arena_open(c->arena);
    Statements statements;
    Diag diag;
    if (tsql_parse(arena, batch, &statements, &diag)) {
        warn_of_refusals(c, statements);
    } else {
        Str variable = unset_variable_near(diag.pos);
        if (variable.len)
            warn(c, diag.pos, "cannot check the rest of this batch without a value for ", variable);
        if (!variable.len) report(c, &diag, DIALECT_TSQL);
    }
    arena_close(arena);
}

static bool check_tsql(Check *c, const Script *script, Settings given, Diag *diag) {
    Settings settings = {0};
    EACH (setting, given) APPEND(c->arena, &settings, *setting);
    Batches *batches = batches_open(c->arena, script, &settings, script_include);
    batches_tolerate(batches);
    for (;;) {
        const Script *batch;
        int64_t times;
        TRY(batches_next(batches, &batch, &times, diag));
        if (!batch) return true;
        check_batch(c, batch);
    }
}

static Verdict check_script(Arena *parent, const Options *options, Str name) {
    Check c = {.arena = arena_open(parent)};
    LoadedScript loaded;
    Diag diag;
    bool ok = script_load(c.arena, options, name, &loaded, &diag) &&
              (loaded.dialect == DIALECT_TSQL
                   ? check_tsql(&c, &loaded.script, options->connection.settings, &diag)
                   : usql_parse(c.arena, &loaded.script, &(Statements){0}, &diag));
    if (!ok) report(&c, &diag, loaded.dialect);
    int unshown = MAX(c.errors - MOST_REPORTS, 0) + MAX(c.warnings - MOST_REPORTS, 0);
    if (unshown) fprintf(stderr, "%.*s: %d more not shown\n", STR_ARG(name), unshown);
    arena_close(c.arena);
    return c.verdict;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_tree(void *tree) { fts_close(tree); }

// Hidden folders are left out, and so are links to folders, which may form a loop.
static bool find_scripts(Arena *arena, const Options *options, Str path, Strs *out, Diag *diag) {
    char *roots[] = {(char *)str_to_c(arena, path), NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree) return FAIL(diag, E_USAGE, NOWHERE, "cannot open %s: %s", roots[0], strerror(errno));
    arena_defer(arena, close_tree, tree);
    for (FTSENT *entry; (entry = fts_read(tree));) {
        Str name = str_from(entry->fts_path);
        if (entry->fts_info == FTS_D && entry->fts_level && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) continue;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
            return FAIL(diag, E_USAGE, NOWHERE, "cannot open %s: %s", entry->fts_path,
                        strerror(entry->fts_errno));
        }
        Dialect dialect;
        if (!entry->fts_level) {
            TRY(script_choose_dialect(options, name, &dialect, diag));
        } else if (!script_name_dialect(name, &dialect) || entry->fts_info == FTS_DEFAULT) {
            continue;
        }
        APPEND(arena, out, str_copy(arena, name));
    }
    return true;
}

bool check_command(Arena *arena, const Options *options, Diag *diag) {
    Strs names = {0};
    EACH (path, options->arguments) {
        if (str_is(*path, "-")) {
            APPEND(arena, &names, *path);
            TRY(script_choose_dialect(options, *path, &(Dialect){0}, diag));
        } else {
            TRY(find_scripts(arena, options, *path, &names, diag));
        }
    }
    if (!names.count)
        return FAIL(diag, E_USAGE, NOWHERE, "found no .sql, .dsql or .usql script to check");
    size_t counts[VERDICTS] = {0};
    EACH (name, names) counts[check_script(arena, options, *name)]++;
    Builder summary = {.arena = arena};
    builder_format(&summary, "checked %zu script%s: %zu valid", names.count,
                   names.count == 1 ? "" : "s", counts[VERDICT_VALID]);
    if (counts[VERDICT_INVALID])
        builder_format(&summary, ", %zu with errors", counts[VERDICT_INVALID]);
    if (counts[VERDICT_UNSUPPORTED])
        builder_format(&summary, ", %zu with U-SQL that tarn cannot read yet",
                       counts[VERDICT_UNSUPPORTED]);
    if (counts[VERDICT_VALID] < names.count) {
        return FAIL(diag, counts[VERDICT_INVALID] ? E_INVALID : E_UNSUPPORTED, NOWHERE, "%.*s",
                    STR_ARG(builder_str(&summary)));
    }
    fprintf(stderr, "tarn: %.*s\n", STR_ARG(builder_str(&summary)));
    return true;
}
