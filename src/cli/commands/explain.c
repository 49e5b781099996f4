// `tarn explain`
#include "cli/command.h"

static bool pending(Program *program, Diag *diag) {
    (void)program;
    return fail_unsupported(diag, NOWHERE, "tarn explain");
}

const Command explain_command = {
    .name = "explain",
    .most_arguments = ANY_NUMBER,
    .summary = "Not supported yet.",
    .shared = "",
    .run = pending,
};
