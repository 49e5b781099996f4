// `tarn report`
#include "cli/command.h"

static bool pending(Program *program, Diag *diag) {
    (void)program;
    return fail_unsupported(diag, NOWHERE, "tarn report");
}

const Command report_command = {
    .name = "report",
    .most_arguments = ANY_NUMBER,
    .summary = "Not supported yet.",
    .shared = "",
    .run = pending,
};
