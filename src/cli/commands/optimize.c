// `tarn optimize TABLE`
#include "cli/connect.h"
#include "upkeep/upkeep.h"

static bool optimize_table(Program *p, Diag *diag) {
    const Options *o = &p->options;
    Connection *connection;
    return program_connect(p, &connection, diag) &&
           upkeep_optimize(connection, o->arguments.items[0], given_text(o, "full"), diag);
}

const Command optimize_command = {
    .name = "optimize",
    .arguments = "TABLE",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Merge a table's small files, and restore its layout.",
    .details =
        "It also rewrites files that have deletion vectors, and sorts other engines' files into "
        "the table's partitions, buckets and clustered order. No row changes, and inserts can go "
        "on meanwhile. The old files stay until a vacuum.",
    .examples = "tarn optimize dbo.Sales\n",
    .shared = "lake mount database format threads memory",
    .options = (const CommandOption[]){{"full", NULL, "Rewrite every file."}, {0}},
    .run = optimize_table,
};
