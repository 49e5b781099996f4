// Asks the driver for things. driver/session.py reads what is put here, in the same order.
#include "cluster/cluster.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/code.h"
#include "cluster/launch.h"
#include "cluster/link.h"
#include "objects/objects.h"

enum { ASK_SLOTS, ASK_GRAPH };
enum { REPLY_DONE, REPLY_PARCEL, REPLY_ADVANCED, REPLY_WARNING, REPLY_VERTEX_FAILED, REPLY_FAILED };

struct Cluster {
    Runtime *runtime;
    Arena *launch_arena, *shared_arena;
    Launch *launch;  // Null until it is needed, and with a standing driver.
    Strs shared;
};

Cluster *cluster_open(Arena *arena, Runtime *runtime) {
    return CLONE(arena, (Cluster){.runtime = runtime,
                                  .launch_arena = arena_open(arena),
                                  .shared_arena = arena_open(arena)});
}

void cluster_share(Cluster *cluster, Str place) {
    APPEND(cluster->shared_arena, &cluster->shared, str_copy(cluster->shared_arena, place));
}

// A driver that has stopped, or never started, is started anew.
static bool connect_own(Cluster *cluster, int *socket, Diag *diag) {
    if (cluster->launch && (*socket = connect_privately(cluster->launch->socket_path)) >= 0)
        return true;
    cluster->launch = NULL;
    arena_reset(cluster->launch_arena);
    TRY(launch_driver(cluster->launch_arena, cluster->runtime, NULL, &cluster->launch, diag));
    *socket = connect_privately(cluster->launch->socket_path);
    return *socket >= 0 ||
           FAIL(diag, E_INTERNAL, NOWHERE, "cannot reach the Spark driver: %s", strerror(errno));
}

static bool connect_standing(const char *path, int *socket, Diag *diag) {
    if ((*socket = connect_privately(path)) >= 0) return true;
    diag_set(diag, E_USAGE, NOWHERE, "no Spark driver of yours listens at %s: %s", path,
             strerror(errno));
    diag_hint(diag, "Start one with tarn spark, or unset TARN_SPARK_SOCKET.");
    return false;
}

static bool ask(Cluster *cluster, Arena *arena, int request, Link **out, Diag *diag) {
    const char *standing = getenv("TARN_SPARK_SOCKET");
    int socket;
    TRY(standing && *standing ? connect_standing(standing, &socket, diag)
                              : connect_own(cluster, &socket, diag));
    *out = link_open(arena, cluster->runtime, socket, diag);
    link_put_bytes(*out, code_release(arena));
    link_put_number(*out, request);
    return true;
}

static void put_port(Link *link, Port port) {
    link_put_number(link, port.wave);
    link_put_number(link, port.port);
}

static void put_strs(Link *link, Strs strs) {
    link_put_number(link, (int64_t)strs.count);
    EACH (each, strs) link_put_bytes(link, *each);
}

static void put_wave(Link *link, const Wave *wave) {
    link_put_bytes(link, wave->name);
    link_put_bytes(link, wave->program);
    put_strs(link, wave->assignments);
    link_put_number(link, (int64_t)wave->inflows.count);
    EACH (inflow, wave->inflows) {
        put_port(link, inflow->from);
        link_put_number(link, inflow->kind == INFLOW_BROADCAST);
    }
    link_put_number(link, (int64_t)wave->supplied.count);
    EACH (parcel, wave->supplied) {
        link_put_number(link, parcel->port);
        link_put_number(link, parcel->part);
        link_put_bytes(link, parcel->bytes);
    }
    link_put_number(link, wave->varies);
}

// What a worker needs in order to reach the shared places.
typedef struct {
    Strs variables, secrets;  // As NAME=VALUE.
    Strs paths;
} Access;

static bool find_access(Cluster *cluster, Arena *arena, Access *out, Diag *diag) {
    EACH (place, cluster->shared) {
        if (!is_object_url(*place)) {
            APPEND(arena, &out->paths, *place);
            continue;
        }
        Container *container;
        Str prefix;
        TRY(container_open(arena, *place, &container, &prefix, diag));
        container_watch(container, cluster->runtime);
        TRY(container_variables(container, arena, &out->variables, &out->secrets, diag));
    }
    return true;
}

static void put_graph(Link *link, Arena *arena, Access access, Waves waves, Collector *collector) {
    link_put_bytes(link, str_format(arena, "/proc/%d/exe", getpid()));
    put_strs(link, access.variables);
    put_strs(link, access.secrets);
    put_strs(link, access.paths);
    link_put_number(link, (int64_t)waves.count);
    EACH (wave, waves) put_wave(link, wave);
    link_put_number(link, (int64_t)collector->collected.count);
    EACH (port, collector->collected) put_port(link, *port);
}

static bool get_parcel(Link *link, Collector *collector) {
    Port from;
    from.wave = (int)link_get_number(link);
    from.port = (int)link_get_number(link);
    int task = (int)link_get_number(link);
    Str bytes = link_get_bytes(link);
    return !link->failed && collector->take(collector, from, task, bytes, link->diag);
}

// task.c sends its Diag as it is, and then the note.
static void get_vertex_failure(Link *link, Collector *collector) {
    bool withheld = link_get_number(link);
    int wave = (int)link_get_number(link);
    Str bytes = link_get_bytes(link);
    if (link->failed) return;
    assert(bytes.len >= sizeof(Diag));
    memcpy(link->diag, bytes.ptr, sizeof(Diag));
    link->diag->pos = NOWHERE;
    if (withheld && (link->diag->code == E_STORAGE || link->diag->code == E_USAGE)) {
        diag_hint(link->diag,
                  "Your credentials were not sent, as Spark's network is not encrypted. Give the "
                  "executors their own, or set spark.authenticate and "
                  "spark.network.crypto.enabled.");
    }
    if (collector->failed)
        collector->failed(collector, wave, str_slice(bytes, sizeof(Diag), bytes.len), link->diag);
}

static void get_failure(Link *link) {
    Str message = link_get_bytes(link);
    if (!link->failed) diag_set(link->diag, E_INTERNAL, NOWHERE, "%.*s", STR_ARG(message));
    Str hint = link_get_bytes(link);
    if (!link->failed) diag_hint(link->diag, "%.*s", STR_ARG(hint));
}

static bool get_answer(Link *link, Collector *collector, int64_t *out) {
    for (;;) {
        int64_t reply = link_get_number(link);
        if (reply == REPLY_DONE) {
            *out = link_get_number(link);
            return !link->failed;
        }
        if (reply == REPLY_WARNING) {
            Str message = link_get_bytes(link);
            runtime_warn(link->runtime, "%.*s", STR_ARG(message));
        } else if (reply == REPLY_ADVANCED && collector) {
            int wave = (int)link_get_number(link), done = (int)link_get_number(link);
            if (collector->advanced && !link->failed) collector->advanced(collector, wave, done);
        } else if (reply == REPLY_PARCEL && collector) {
            TRY(get_parcel(link, collector));
        } else if (reply == REPLY_VERTEX_FAILED && collector) {
            get_vertex_failure(link, collector);
            return false;
        } else {
            get_failure(link);
            return false;
        }
    }
}

// Keeps the log of a driver that is to blame.
static bool conclude(Cluster *cluster, bool ok, Diag *diag) {
    if (ok || diag->code != E_INTERNAL || !cluster->launch) return ok;
    cluster->launch->keeps_log = true;
    if (!*diag->hint) diag_hint(diag, "Spark's log is %s.", cluster->launch->log_path);
    return false;
}

bool cluster_slots(Cluster *cluster, int *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Link *link;
    int64_t slots = 0;
    bool ok = ask(cluster, arena, ASK_SLOTS, &link, diag) && get_answer(link, NULL, &slots);
    arena_close(arena);
    *out = (int)slots;
    return conclude(cluster, ok, diag);
}

bool cluster_run(Cluster *cluster, Waves waves, Collector *collector, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Link *link;
    int64_t shuffled = 0;
    Access access = {0};
    bool ok =
        find_access(cluster, arena, &access, diag) && ask(cluster, arena, ASK_GRAPH, &link, diag);
    if (ok) put_graph(link, arena, access, waves, collector);
    ok = ok && get_answer(link, collector, &shuffled);
    arena_close(arena);
    collector->shuffled_bytes = (uint64_t)shuffled;
    cluster->shared = (Strs){0};
    arena_reset(cluster->shared_arena);
    return conclude(cluster, ok, diag);
}

// A socket that no one listens at is left from a driver that was killed.
static bool vacate(const char *path, Diag *diag) {
    struct stat status;
    if (lstat(path, &status)) return true;
    int socket = connect_privately(path);
    if (socket >= 0) close(socket);
    if (socket < 0 && errno == ECONNREFUSED && S_ISSOCK(status.st_mode) && !unlink(path))
        return true;
    return FAIL(diag, E_USAGE, NOWHERE, "%s is in use", path);
}

bool cluster_stand(Arena *arena, Runtime *runtime, const char *socket_path,
                   bool (*ready)(const char *log_path, Diag *diag), Diag *diag) {
    Launch *launch;
    TRY(vacate(socket_path, diag) && launch_driver(arena, runtime, socket_path, &launch, diag));
    launch->keeps_log = true;
    bool ok = ready(launch->log_path, diag);
    while (ok) ok = launch_check(launch, runtime, diag);
    launch_stop(launch);
    return diag->code == E_CANCELLED;
}
