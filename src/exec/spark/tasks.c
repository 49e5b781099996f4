// Hands waves to the cluster, with the places that their vertices must reach.
#include <unistd.h>

#include "bind/files/file_set.h"
#include "exec/spark/coordinator.h"

// The coordinator looks through files itself up to this many vertices' worth.
enum { LOCAL_PROBE_VERTICES = 256, REMOTE_PROBE_VERTICES = 16 };

bool assign_task(const Coordinator *c, Wave *wave, Assignment assignment, Diag *diag) {
    Wire *w = wire_writer(c->arena, c->end);
    wire_assignment(w, &assignment);
    return wire_finish(w, PUSH(c->arena, &wave->assignments), diag);
}

// A lake's folder is made by its first write.
static void share_place(const Coordinator *c, Str place) {
    if (!str_starts_with(place, STR("/")) || !access(str_to_c(c->arena, place), F_OK))
        cluster_share(c->work->connection->cluster, place);
}

// The scratch folder was made by this process, and so tells the lake from another of its name.
bool run_waves(const Coordinator *c, Waves waves, Collector *collector, Diag *diag) {
    const Connection *connection = c->work->connection;
    share_place(c, c->lake.lake);
    EACH (mount, c->lake.mounts) {
        const char *equals = memchr(mount->ptr, '=', mount->len);
        share_place(c, str_slice(*mount, (size_t)(equals + 1 - mount->ptr), mount->len));
    }
    Str scratch;
    TRY(store_scratch_folder(connection->store, &scratch, diag) &&
        store_local_path(connection->store, scratch, c->arena, &scratch, diag));
    if (str_starts_with(scratch, str_format(c->arena, "%.*s" SYSTEM_FOLDER, STR_ARG(c->lake.lake))))
        share_place(c, scratch);
    return cluster_run(connection->cluster, waves, collector, diag);
}

typedef struct {
    Collector collector;
    Arena *arena;
    Strs answers;
} Answers;

static bool take_answer(Collector *collector, Port from, int task, Str bytes, Diag *diag) {
    (void)from, (void)diag;
    Answers *a = (Answers *)collector;
    a->answers.items[task] = str_copy(a->arena, bytes);
    return true;
}

typedef struct {
    Prober prober;
    const Coordinator *coordinator;
} WaveProber;

static bool run_errands(Prober *prober, Arena *arena, Strs errands, Strs *out, Diag *diag) {
    const Coordinator *c = ((WaveProber *)prober)->coordinator;
    Wave wave = {.name = STR("looking into files")};
    Answers a = {{.take = take_answer}, .arena = arena};
    APPEND(arena, &a.collector.collected, (Port){0, REPORT_PORT});
    EACH (errand, errands) {
        Assignment assignment = c->lake;
        assignment.errand = *errand;
        PUSH(arena, &a.answers);
        TRY(assign_task(c, &wave, assignment, diag));
    }
    *out = a.answers;
    return !errands.count || run_waves(c, (Waves){&wave, 1, 1}, &a.collector, diag);
}

Prober *prober_for(const Coordinator *c, const Rel *scan) {
    if (scan->kind != REL_EXTRACT || !scan->files.list->files.count) return NULL;
    bool is_remote =
        store_is_remote(c->work->connection->store, scan->files.list->files.items->path);
    double bytes =
        c->sizing.vertex_bytes * (is_remote ? REMOTE_PROBE_VERTICES : LOCAL_PROBE_VERTICES);
    return &CLONE(c->arena, (WaveProber){{(uint64_t)MIN(bytes, 1e18), run_errands}, c})->prober;
}
