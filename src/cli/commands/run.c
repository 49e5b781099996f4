// `tarn run SCRIPT...` and `tarn sql TEXT`
#include "cli/command.h"
#include "cli/connect.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/record_files.h"
#include "cli/script.h"
#include "cli/terminal.h"

static bool run_each(Program *p, Connection *connection, LoadedScripts scripts, Diag *diag) {
    Arena *arena = arena_open(NULL);

    double start = clock_seconds();
    bool ok = attend_connection(arena, connection, diag);
    for (size_t i = 0; ok && i < scripts.count; i++) {
        p->numbers_errors = scripts.items[i].dialect == DIALECT_TSQL;
        ok = connection_run(connection, &scripts.items[i].script, scripts.items[i].dialect, diag);
    }
    arena_close(arena);
    if (ok && terminal_is_watched()) {
        Progress progress = connection_progress(connection);
        Str summary = progress_summary(p->arena, &progress, clock_seconds() - start);
        print_note(str_format(p->arena, "tarn: done in %.*s", STR_ARG(summary)));
    }
    return ok;
}

static bool run_scripts(Program *p, LoadedScripts scripts, Diag *diag) {
    const Options *o = &p->options;
    Connection *connection;
    return scripts_use_settings(scripts, o->connection.settings, diag) &&
           record_files_check(o, diag) &&
           connection_open(p->arena, &p->runtime, &o->connection, &connection, diag) &&
           record_files_finish(o, connection, run_each(p, connection, scripts, diag), diag);
}

static bool run_files(Program *p, Diag *diag) {
    LoadedScripts scripts;
    return scripts_load(p->arena, &p->options, &scripts, diag) && run_scripts(p, scripts, diag);
}

static bool run_text(Program *p, Diag *diag) {
    const Options *o = &p->options;
    LoadedScripts scripts = {0};
    LoadedScript *loaded = PUSH(p->arena, &scripts);
    loaded->dialect = o->has_dialect ? o->dialect : DIALECT_TSQL;
    return script_from_text(p->arena, STR("<sql>"), o->arguments.items[0], &loaded->script, diag) &&
           run_scripts(p, scripts, diag);
}

#define RUN_OPTIONS "lake mount database dialect set now format stats report threads memory on"

const Command run_command = {
    .name = "run",
    .arguments = "SCRIPT...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Run U-SQL and T-SQL scripts, in order.",
    .details =
        "A .usql script is one job, which commits whole or not at all. The .sql scripts are "
        "T-SQL on one connection, with GO batches and sqlcmd's $(name), :setvar and :r. "
        "The name - is standard input. The first error that no TRY catches stops the run.",
    .examples =
        "tarn run load.usql --lake mylake\n"
        "tarn run tables.sql nightly.sql --set day=2026-05-03 --report nightly.html\n",
    .shared = RUN_OPTIONS,
    .run = run_files,
};

const Command sql_command = {
    .name = "sql",
    .arguments = "TEXT",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Run T-SQL given as an argument.",
    .details =
        "Put the text in quotes. Results go to standard output, and messages to standard "
        "error.",
    .examples = "tarn sql 'SELECT TOP 5 * FROM dbo.Sales' --format json\n",
    .shared = RUN_OPTIONS,
    .run = run_text,
};
