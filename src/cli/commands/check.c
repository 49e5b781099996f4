// `tarn check [--syntax] PATH...`

#include <errno.h>
#include <fts.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/commands/check_summary.h"
#include "cli/messages.h"
#include "cli/script.h"

enum { MOST_REPORTS = 20 };  // Of errors, and of warnings, for one script.

typedef struct {
    Arena *arena;
    int errors, warnings;
} Check;

static void report(Check *c, const Diag *diag, Dialect dialect) {
    if (c->errors++ < MOST_REPORTS) print_error(diag, dialect == DIALECT_TSQL);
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

static void check_batches(Check *c, const Options *options, const LoadedScript *loaded) {
    ParsedBatches batches =
        parse_batches(c->arena, &options->connection, &loaded->script, loaded->dialect);
    EACH (batch, batches) {
        warn_of_refusals(c, batch->statements);
        if (batch->unset.len) {
            warn(c, batch->failure->pos, "cannot check the rest of this batch without a value for ",
                 batch->unset);
        } else if (batch->failure) {
            report(c, batch->failure, loaded->dialect);
        }
    }
}

static bool has_valid_syntax(Arena *parent, const Options *options, Str name) {
    Check c = {.arena = arena_open(parent)};
    LoadedScript loaded;
    Diag diag;
    if (script_load(c.arena, options, name, &loaded, &diag)) {
        check_batches(&c, options, &loaded);
    } else {
        report(&c, &diag, loaded.dialect);
    }
    int unshown = MAX(c.errors - MOST_REPORTS, 0) + MAX(c.warnings - MOST_REPORTS, 0);
    if (unshown) fprintf(stderr, "%.*s: %d more not shown\n", STR_ARG(name), unshown);
    arena_close(c.arena);
    return !c.errors;
}

static bool check_syntax(Arena *arena, const Options *options, Strs names, Diag *diag) {
    size_t valid = 0;
    EACH (name, names) valid += has_valid_syntax(arena, options, *name);
    Str summary = str_format(arena, "checked %zu script%s: %zu valid", names.count,
                             names.count == 1 ? "" : "s", valid);
    if (valid < names.count) {
        return FAIL(diag, E_INVALID, NOWHERE, "%.*s, %zu with errors", STR_ARG(summary),
                    names.count - valid);
    }
    fprintf(stderr, "tarn: %.*s\n", STR_ARG(summary));
    return true;
}

// A script that cannot be read is checked as an empty one.
static bool check_meaning(Arena *arena, Runtime *runtime, const Options *options, Strs names,
                          Diag *diag) {
    CheckedScripts scripts = {0};
    EACH (name, names) {
        LoadedScript loaded;
        bool ok = script_load(arena, options, *name, &loaded, diag);
        CheckedScript *checked = PUSH(arena, &scripts);
        checked->script = ok ? loaded.script : (Script){.name = *name, .text = STR("")};
        checked->dialect = loaded.dialect;
        if (!ok) finding_add(arena, checked, FINDING_ERROR, diag);
    }
    return check_project(arena, runtime, &options->connection, scripts, diag) &&
           print_check_summary(arena, scripts, options->format == RESULTS_JSON, diag);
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

// Prints each script's errors as it finds them. If there are any, `diag` is the summary.
static bool check(Program *program, Diag *diag) {
    Arena *arena = program->arena;
    const Options *options = &program->options;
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
    return given_text(options, "syntax")
               ? check_syntax(arena, options, names, diag)
               : check_meaning(arena, &program->runtime, options, names, diag);
}

const Command check_command = {
    .name = "check",
    .arguments = "PATH...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Report what keeps scripts from running.",
    .details =
        "Compiles scripts, or all those under folders, and writes nothing. For each it says "
        "whether it runs, and lists its errors and what tarn lacks.",
    .examples = "tarn check etl\ntarn check --syntax load.usql\n",
    .shared = "lake mount database dialect set format",
    .options =
        (const CommandOption[]){{"syntax", NULL, "Check only the syntax, which needs no lake."},
                                {0}},
    .run = check,
};
