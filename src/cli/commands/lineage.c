// `tarn lineage TABLE`
#include "cli/connect.h"
#include "cli/messages.h"
#include "exec/past.h"
#include "upkeep/jobs.h"

static bool lineage(Program *p, Diag *diag) {
    Connection *connection;
    json_t *found;
    TRY(program_connect(p, &connection, diag) &&
        upkeep_lineage(connection, p->options.arguments.items[0], p->arena, &found, diag));
    bool as_json = p->options.format == RESULTS_JSON;
    return print_output((as_json ? record_json_text : lineage_text)(p->arena, found), diag);
}

const Command lineage_command = {
    .name = "lineage",
    .arguments = "TABLE",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Show the files and tables that fed a table.",
    .details =
        "The tree goes through views, #temp tables, renames and SWITCH, and through tables that "
        "have since been dropped. It starts again when the table is created or truncated. "
        "--format json prints the links instead.",
    .examples = "tarn lineage dbo.Sales\n",
    .shared = "lake database format",
    .run = lineage,
};
