// `tarn verify [TABLE]`
#include "cli/connect.h"
#include "cli/messages.h"
#include "upkeep/upkeep.h"

static bool verify_lake(Program *p, Diag *diag) {
    Strs arguments = p->options.arguments;
    Connection *connection;
    return program_connect(p, &connection, diag) &&
           upkeep_verify(connection, arguments.count ? arguments.items[0] : (Str){0}, print_note,
                         diag);
}

const Command verify_command = {
    .name = "verify",
    .arguments = "[TABLE]",
    .most_arguments = 1,
    .summary = "Check a lake's logs and files for damage.",
    .details =
        "It reads every row, and compares it with the statistics, bucket tags and sort order that "
        "the log states. Each fault is a row of the result, and makes the exit status 1.",
    .examples =
        "tarn verify --lake backup\n"
        "tarn verify dbo.Sales\n",
    .shared = "lake mount database format threads memory",
    .run = verify_lake,
};
