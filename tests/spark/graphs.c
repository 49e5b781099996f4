// Runs small graphs through src/cluster, to show what no script can: exact parcels, crashes and
// attempts that differ. It is its own vertex. Usage: graphs FOLDER WAVE...
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cluster/cluster.h"

enum { TASKS = 3, LARGE_PARCELS = 40, LARGE_BYTES = 1 << 20, DEALT = 60 };

static Arena *arena;
static Runtime runtime;

static const char *place(Str folder, const char *name) {
    return str_format(arena, "%.*s/%s", STR_ARG(folder), name).ptr;
}

static bool is_first(Str folder, const char *name) {
    return open(place(folder, name), O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0;
}

// Says that it has begun, and goes on when the test lets it.
static void stall(Str folder) {
    is_first(folder, str_format(arena, "pid-%d", getpid()).ptr);
    while (access(place(folder, "go"), F_OK)) usleep(10000);
}

// Sends what it received, as "inflow:sender:parcel", in one line.
static bool tell(TaskPipe *task, Str assignment, Diag *diag) {
    Builder line = {.arena = arena};
    builder_add(&line, assignment);
    for (size_t i = 0; i < 4; i++) {
        EACH (got, task_inflow(task, i))
            builder_format(&line, " %zu:%d:%.*s", i, got->sender, STR_ARG(got->bytes));
    }
    return task_send(task, (Parcel){.bytes = builder_str(&line)}, diag);
}

static Parcel large_parcel(int n) {
    return (Parcel){0, n, {memset(arena_alloc(arena, LARGE_BYTES), n, LARGE_BYTES), LARGE_BYTES}};
}

// A program is words that name what to do, and then a folder.
static bool obey(TaskPipe *task, Str program, Str assignment, Diag *diag) {
    const char *words = str_to_c(arena, program);
    Str folder = str_from(strchr(words, '/') ?: "");
#define SAYS(word) words_contain(words, STR(word), false)
    if (SAYS("count")) is_first(folder, random_uuid(arena).ptr);
    if (SAYS("stall")) stall(folder);
    for (int i = 0; SAYS("letters") && i < 4; i++) {
        Str text = str_format(arena, "%.*s%d", STR_ARG(assignment), i);
        TRY(task_send(task, (Parcel){0, i, text}, diag));
    }
    if (SAYS("letters")) TRY(task_send(task, (Parcel){1, 0, assignment}, diag));
    for (int i = 0; SAYS("deal") && i < DEALT; i++) {
        Str text = str_format(arena, "%.*s%d", STR_ARG(assignment), i);
        TRY(task_send(task, (Parcel){0, (int)arc4random_uniform(TASKS), text}, diag));
    }
    for (int i = 0; SAYS("large") && i < LARGE_PARCELS; i++)
        TRY(task_send(task, large_parcel(i), diag));
    EACH (got, task_inflow(task, 0)) {
        if (SAYS("forward")) TRY(task_send(task, (Parcel){.bytes = got->bytes}, diag));
    }
    if (SAYS("tell")) TRY(tell(task, assignment, diag));
    if (SAYS("share")) {
        Str share = str_format(arena, "%d %zu", runtime.threads, runtime.memory_bytes >> 20);
        TRY(task_send(task, (Parcel){.bytes = share}, diag));
    }
    if (SAYS("crash") || (SAYS("crash-once") && is_first(folder, "crashed"))) raise(SIGKILL);
    return !SAYS("fail") || FAIL(diag, E_DIVIDE_BY_ZERO, NOWHERE, "division by zero");
}

static bool run_vertex(Diag *diag) {
    TaskPipe *task;
    Str program, assignment;
    TRY(task_open(arena, &runtime, &task, &program, &assignment, diag));
    task_end(task, obey(task, program, assignment, diag) ? NULL : diag, STR("the note"));
    return true;
}

static bool print_parcel(Collector *collector, Port from, int task, Str bytes, Diag *diag) {
    (void)collector, (void)diag;
    if (bytes.len == LARGE_BYTES && !memcmp(bytes.ptr, bytes.ptr + 1, bytes.len - 1)) {
        printf("%d.%d %d large %d\n", from.wave, from.port, task, bytes.ptr[0]);
    } else {
        printf("%d.%d %d %.*s\n", from.wave, from.port, task, STR_ARG(bytes));
    }
    return true;
}

static void note_failure(Collector *collector, int wave, Str note, Diag *diag) {
    (void)collector;
    diag_hint(diag, "Wave %d, %.*s.", wave, STR_ARG(note));
}

// "PROGRAM[<WAVE.PORT | *WAVE.PORT ...]": `<` shuffles and `*` broadcasts.
static Wave read_wave(const char *text, const char *folder) {
    Str words = {text, strcspn(text, "<*")};
    Wave wave = {.name = words,
                 .program = str_format(arena, "%.*s %s", STR_ARG(words), folder),
                 .varies = strstr(text, "deal")};
    for (char *at = (char *)text + words.len; *at;) {
        Inflow *inflow = PUSH(arena, &wave.inflows);
        inflow->kind = *at == '<' ? INFLOW_SHUFFLE : INFLOW_BROADCAST;
        inflow->from.wave = (int)strtol(at + 1, &at, 10);
        inflow->from.port = (int)strtol(at + 1, &at, 10);
    }
    for (int i = 0; str_is(words, "supplied large") && i < LARGE_PARCELS; i++)
        APPEND(arena, &wave.supplied, large_parcel(i));
    if (wave.supplied.count) return wave;
    bool is_supplied = str_is(words, "supplied");
    for (int i = 0; i < TASKS; i++) {
        Str letter = str_format(arena, "%c", (is_supplied ? 'x' : 'a') + i);
        if (is_supplied) APPEND(arena, &wave.supplied, (Parcel){0, i, letter});
        if (!is_supplied) APPEND(arena, &wave.assignments, letter);
    }
    return wave;
}

static bool run_graph(int count, char **arguments, Diag *diag) {
    Cluster *cluster = cluster_open(arena, &runtime);
    Collector collector = {.take = print_parcel, .failed = note_failure};
    Waves waves = {0};
    for (int i = 1; i < count; i++) APPEND(arena, &waves, read_wave(arguments[i], arguments[0]));
    APPEND(arena, &collector.collected, (Port){count - 2, 0});
    int slots;
    TRY(cluster_slots(cluster, &slots, diag));
    cluster_share(cluster, str_from(arguments[0]));
    TRY(cluster_run(cluster, waves, &collector, diag));
    fprintf(stderr, "%d slots, %zu bytes\n", slots, (size_t)collector.shuffled_bytes);
    return true;
}

static void cancel(int signal) {
    (void)signal;
    runtime.cancelled = true;
}

int main(int argc, char **argv) {
    arena = arena_open(NULL);
    runtime_init(&runtime);
    signal(SIGINT, cancel);
    Diag diag;
    Str listed = STR("");
    bool ok = strcmp(argv[1], "vertex") != 0 ? run_graph(argc - 1, argv + 1, &diag)
              : argc > 2                     ? cluster_libraries(arena, &listed, &diag)
                                             : run_vertex(&diag);
    printf("%.*s", STR_ARG(listed));
    if (!ok) fprintf(stderr, "%s. %s\n", diag.message, diag.hint);
    arena_close(arena);
    return ok ? 0 : error_exit_status(diag.code);
}
