#include "base/runtime.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

Cpu cpu_probe(void) {
#ifdef __x86_64__
    return (Cpu){.avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                         __builtin_cpu_supports("pclmul")};
#else
    return (Cpu){0};
#endif
}

static atomic_size_t *counter(Budget *budget) { return &(budget->shared ?: budget)->used; }

size_t budget_used(const Budget *budget) { return atomic_load(&(budget->shared ?: budget)->used); }

void budget_force(Budget *budget, size_t size) { atomic_fetch_add(counter(budget), size); }

bool budget_take(Budget *budget, size_t size) {
    size_t used = budget_used(budget);
    do {
        if (size > budget->limit || used > budget->limit - size) return false;
    } while (!atomic_compare_exchange_weak(counter(budget), &used, used + size));
    return true;
}

void budget_return(Budget *budget, size_t size) { atomic_fetch_sub(counter(budget), size); }

void budget_exhausted(const char *what, Diag *diag) {
    diag_set(diag, E_MEMORY, NOWHERE, "not enough memory for %s", what);
    diag_hint(diag, "Raise --memory, or lower --threads.");
}

// The first two numbers of a cgroup file; 0 for "max" or a missing one.
static void read_cgroup(const char *path, size_t numbers[2]) {
    char line[64] = "", *rest = line;
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file)) line[0] = 0;
    if (file) fclose(file);
    for (int i = 0; i < 2; i++) numbers[i] = strtoull(rest, &rest, 10);
}

void runtime_init(Runtime *runtime) {
    cpu_set_t cpus;
    size_t threads = sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : (size_t)CPU_COUNT(&cpus);
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t quota[2], limit[2];
    read_cgroup("/sys/fs/cgroup/cpu.max", quota);
    read_cgroup("/sys/fs/cgroup/memory.max", limit);
    if (quota[0] && quota[1]) threads = MIN(threads, (quota[0] + quota[1] - 1) / quota[1]);
    if (limit[0]) memory = MIN(memory, limit[0]);
    *runtime =
        (Runtime){.threads = (int)threads, .cpu = cpu_probe(), .memory_bytes = memory / 4 * 3};
    runtime->budget.limit = runtime->memory_bytes;
}

bool runtime_check(Runtime *runtime, Diag *diag) {
    return !atomic_load(&runtime->cancelled) || FAIL(diag, E_CANCELLED, NOWHERE, "interrupted");
}

void runtime_warn(Runtime *runtime, const char *format, ...) {
    if (runtime->is_quiet) return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (runtime->warn_client) {
        runtime->warn_client(runtime->client, message);
    } else if (runtime->warn) {
        runtime->warn(message);
    }
}

typedef struct {
    Runtime *runtime;
    Task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int workers;
    atomic_bool failed;
    Diag *diag;
} Crew;

static void *work(void *argument) {
    Crew *crew = argument;
    int worker = atomic_fetch_add(&crew->workers, 1);
    Diag diag = {0};
    while (!atomic_load(&crew->failed)) {
        size_t index = atomic_fetch_add(&crew->next, 1);
        if (index >= crew->count) break;
        if (runtime_check(crew->runtime, &diag) && crew->task(crew->context, index, worker, &diag))
            continue;
        if (!atomic_exchange(&crew->failed, true)) *crew->diag = diag;
    }
    return NULL;
}

bool runtime_parallel(Runtime *runtime, size_t count, Task *task, void *context, Diag *diag) {
    Crew crew = {
        .runtime = runtime, .task = task, .context = context, .count = count, .diag = diag};
    Arena *arena = arena_open(NULL);
    size_t wanted = MIN((size_t)runtime->threads, count), started = 0;
    pthread_t *threads = NEW_ARRAY(arena, pthread_t, wanted);
    while (started + 1 < wanted && !pthread_create(&threads[started], NULL, work, &crew)) started++;
    work(&crew);
    while (started) pthread_join(threads[--started], NULL);
    arena_close(arena);
    return !atomic_load(&crew.failed);
}

int64_t clock_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void random_bytes(void *out, size_t size) { arc4random_buf(out, size); }

Str random_uuid(Arena *arena) {
    uint16_t n[8];
    random_bytes(n, sizeof n);
    return str_format(arena, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", n[0], n[1], n[2],
                      n[3] & 0xFFF, (n[4] & 0x3FFF) | 0x8000, n[5], n[6], n[7]);
}
