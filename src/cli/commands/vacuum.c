// `tarn vacuum [TABLE]`
#include "cli/connect.h"
#include "cli/messages.h"
#include "convert/calendar.h"
#include "upkeep/upkeep.h"

static bool vacuum_lake(Program *p, Diag *diag) {
    enum { MOST_HOURS = 1000000 };
    const Options *o = &p->options;
    Connection *connection;
    int64_t hours = DEFAULT_RETAIN_HOURS;
    TRY(given_integer(o, "retain-hours", 0, MOST_HOURS, &hours, diag) &&
        program_connect(p, &connection, diag));
    VacuumOptions options = {.retain_us = hours * HOUR_US,
                             .overrides_tables = given_text(o, "retain-hours"),
                             .dry_run = given_text(o, "dry-run")};
    return upkeep_vacuum(connection, o->arguments.count ? o->arguments.items[0] : (Str){0}, options,
                         print_note, diag);
}

const Command vacuum_command = {
    .name = "vacuum",
    .arguments = "[TABLE]",
    .most_arguments = 1,
    .summary = "Remove the files that only old versions and dropped tables need.",
    .details =
        "Every version from the retention period can still be read and restored. What killed jobs "
        "left goes too, and old log entries. It never removes what a running job or a tracked "
        "table's changes need, nor your own files.",
    .examples =
        "tarn vacuum --dry-run\n"
        "tarn vacuum dbo.Sales --retain-hours 24\n",
    .shared = "lake mount database now format",
    .options = (const CommandOption[]){{"retain-hours", "N",
                                        "The retention period. Default: 168, a week."},
                                       {"dry-run", NULL, "List what would go, and remove nothing."},
                                       {0}},
    .run = vacuum_lake,
};
