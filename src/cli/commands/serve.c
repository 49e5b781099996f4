// `tarn serve`
#include "cli/command.h"

static bool pending(Program *program, Diag *diag) {
    (void)program;
    return fail_unsupported(diag, NOWHERE, "tarn serve");
}

const Command serve_command = {
    .name = "serve",
    .most_arguments = ANY_NUMBER,
    .summary = "Not supported yet.",
    .shared = "",
    .run = pending,
};
