// `tarn explain SCRIPT...`
#include "cli/connect.h"
#include "cli/record_files.h"
#include "cli/script.h"
#include "delta/json_tree.h"

static bool explain_each(Program *p, Connection *connection, LoadedScripts scripts, Diag *diag) {
    EACH (loaded, scripts) {
        p->numbers_errors = loaded->dialect == DIALECT_TSQL;
        TRY(connection_run(connection, &loaded->script, loaded->dialect, diag));
    }
    return true;
}

static bool explain(Program *p, Diag *diag) {
    const Options *o = &p->options;
    LoadedScripts scripts;
    Connection *connection;
    TRY(scripts_load(p->arena, o, &scripts, diag) &&
        scripts_use_settings(scripts, o->connection.settings, diag) &&
        record_files_check(o, diag) && program_connect(p, &connection, diag) &&
        connection_only_explains(connection, diag));
    bool ok = record_files_finish(o, connection, explain_each(p, connection, scripts, diag), diag);
    json_t *record = json_owned(p->arena, record_json(connection_record(connection)));
    return record_print(p->arena, o, record, ok ? diag : &(Diag){0}) && ok;
}

const Command explain_command = {
    .name = "explain",
    .arguments = "SCRIPT...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Show the scripts' stages, without running them.",
    .details =
        "Each job is a tree, in which rows flow up: with the partitions, buckets and files that "
        "its scans keep, and each exchange with its reason. Nothing is changed. A table that the "
        "scripts create counts as empty. --format json prints the job record instead.",
    .examples =
        "tarn explain totals.usql\n"
        "tarn explain tables.sql nightly.sql --set day=2026-05-03 --report plan.html\n",
    .shared = "lake mount database dialect set now format stats report threads memory on",
    .run = explain,
};
