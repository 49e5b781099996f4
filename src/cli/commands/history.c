// `tarn history TABLE`
#include "cli/connect.h"
#include "upkeep/upkeep.h"

static bool show_history(Program *p, Diag *diag) {
    Connection *connection;
    int64_t limit = INT64_MAX;
    return given_integer(&p->options, "limit", 1, INT32_MAX, &limit, diag) &&
           program_connect(p, &connection, diag) &&
           upkeep_history(connection, p->options.arguments.items[0], limit, diag);
}

const Command history_command = {
    .name = "history",
    .arguments = "TABLE",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "List a table's versions, newest first.",
    .details =
        "Each has its time in UTC, its operation, the table's rows and files, and the engine, "
        "script and statement that made it. A query reads one with FOR VERSION AS OF or FOR "
        "TIMESTAMP AS OF after the table's name.",
    .examples =
        "tarn history dbo.Sales --limit 10\n"
        "tarn sql 'SELECT COUNT(*) FROM dbo.Sales FOR VERSION AS OF 3'\n",
    .shared = "lake mount database format",
    .options = (const CommandOption[]){{"limit", "N", "Show only the last N versions."}, {0}},
    .run = show_history,
};
