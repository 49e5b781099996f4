// `tarn verify`
#include "cli/command.h"

static bool pending(Program *program, Diag *diag) {
    (void)program;
    return fail_unsupported(diag, NOWHERE, "tarn verify");
}

const Command verify_command = {
    .name = "verify",
    .most_arguments = ANY_NUMBER,
    .summary = "Not supported yet.",
    .shared = "",
    .run = pending,
};
