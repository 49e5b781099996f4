// `tarn jobs [ID]`
#include "upkeep/jobs.h"

#include "cli/connect.h"
#include "cli/record_files.h"
#include "exec/past.h"

enum { USUAL_LAST = 20 };

static bool list_jobs(Program *p, Connection *connection, Diag *diag) {
    int64_t last = USUAL_LAST;
    if (p->options.stats_path || p->options.report_path) {
        diag_set(diag, E_USAGE, NOWHERE, "cannot write a report or record without a job's id");
        diag_hint(diag, "`tarn jobs last --report FILE` takes the newest.");
        return false;
    }
    return given_integer(&p->options, "last", 1, INT32_MAX, &last, diag) &&
           upkeep_jobs(connection, (size_t)last, diag);
}

static bool jobs(Program *p, Diag *diag) {
    const Options *o = &p->options;
    Connection *connection;
    json_t *record;
    TRY(program_connect(p, &connection, diag));
    if (!o->arguments.count) return list_jobs(p, connection, diag);
    TRY(past_job_load(connection, o->arguments.items[0], p->arena, &record, diag));
    return o->stats_path || o->report_path ? record_files_write(o, record, diag)
                                           : record_print(p->arena, o, record, diag);
}

const Command jobs_command = {
    .name = "jobs",
    .arguments = "[ID]",
    .most_arguments = 1,
    .summary = "List the commands that wrote to the lake, or show one.",
    .details =
        "The lake keeps the records of the last 500, and lists them newest first. With an ID, the "
        "start of one, or the word last, this prints that command's stages with what was "
        "measured; --report and --stats write its page and its record instead.",
    .examples =
        "tarn jobs\n"
        "tarn jobs last --report last.html\n",
    .shared = "lake format stats report",
    .options =
        (const CommandOption[]){{"last", "N", "List only the newest N. The default is 20."}, {0}},
    .run = jobs,
};
