// `tarn restore TABLE`
#include "cli/connect.h"
#include "upkeep/upkeep.h"

static bool restore_table(Program *p, Diag *diag) {
    const Options *o = &p->options;
    Connection *connection;
    bool by_version = given_text(o, "version"), by_time = given_text(o, "time");
    if (by_version && by_time)
        return FAIL(diag, E_USAGE, NOWHERE, "cannot restore by both --version and --time");
    When when = {.kind = by_version ? WHEN_VERSION : by_time ? WHEN_TIME : WHEN_LAST};
    return given_integer(o, "version", 0, INT64_MAX, &when.value, diag) &&
           given_time(o, "time", &when.value, diag) && program_connect(p, &connection, diag) &&
           upkeep_restore(connection, o->arguments.items[0], when, diag);
}

const Command restore_command = {
    .name = "restore",
    .arguments = "TABLE",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Take a table back to an earlier version, or bring a dropped one back.",
    .details =
        "The rows, columns and layout of that version become the table's next one, so a restore "
        "can be undone too. The target of a LOAD INTO gets its watermark and its list of files "
        "from then. A dropped table needs neither option.",
    .examples =
        "tarn restore dbo.Sales --version 3\n"
        "tarn restore dbo.Sales --time 2026-05-03T08:30:00\n"
        "tarn restore dbo.Dropped\n",
    .shared = "lake mount database format",
    .options =
        (const CommandOption[]){{"version", "N", "The version, as `tarn history` lists it."},
                                {"time", "TIMESTAMP", "The table as it was at this time, in UTC."},
                                {0}},
    .run = restore_table,
};
