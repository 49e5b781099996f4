// `tarn vertex`
#include "cli/command.h"
#include "cli/messages.h"
#include "cluster/cluster.h"

static bool run_vertex(Program *p, Diag *diag) {
    Str libraries, program, assignment;
    if (given_text(&p->options, "libraries"))
        return cluster_libraries(p->arena, &libraries, diag) && print_output(libraries, diag);
    TaskPipe *task;
    TRY(task_open(p->arena, &p->runtime, &task, &program, &assignment, diag));
    fail_unsupported(diag, NOWHERE, "vertices");
    task_end(task, diag, STR(""));
    return true;
}

const Command vertex_command = {
    .name = "vertex",
    .summary = "Run one task of a job. Spark calls it.",
    .shared = "",
    .options =
        (const CommandOption[]){{"libraries", NULL, "List the files that are shipped to workers."},
                                {0}},
    .run = run_vertex,
};
