// `tarn vertex`
#include "exec/spark/vertex.h"

#include "cli/command.h"
#include "cli/messages.h"
#include "cluster/cluster.h"

static bool run_vertex(Program *p, Diag *diag) {
    Str libraries;
    if (given_text(&p->options, "libraries"))
        return cluster_libraries(p->arena, &libraries, diag) && print_output(libraries, diag);
    return vertex_run(p->arena, &p->runtime, diag);
}

const Command vertex_command = {
    .name = "vertex",
    .summary = "Run one task of a job. Spark calls it.",
    .examples = "tarn vertex --libraries\n",
    .shared = "",
    .options =
        (const CommandOption[]){{"libraries", NULL, "List the files that are shipped to workers."},
                                {0}},
    .run = run_vertex,
};
