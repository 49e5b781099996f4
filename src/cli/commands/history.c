// `tarn history`
#include "cli/command.h"

static bool pending(Program *program, Diag *diag) {
    (void)program;
    return fail_unsupported(diag, NOWHERE, "tarn history");
}

const Command history_command = {
    .name = "history",
    .most_arguments = ANY_NUMBER,
    .summary = "Not supported yet.",
    .shared = "",
    .run = pending,
};
