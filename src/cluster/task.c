// A vertex's end of its task. Standard input is a file, and standard output a pipe of frames;
// driver/vertex.py writes the one and reads the other.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "cluster/cluster.h"

#define TRAILER_MARK "tarntask"

typedef struct {
    uint64_t offset, size;
} Extent;

// The last bytes of the input.
typedef struct {
    int64_t wave, task, threads, memory_bytes;
    Extent program, assignment, arrivals;
    char mark[sizeof TRAILER_MARK - 1];
} Trailer;

typedef struct {
    int64_t inflow, sender;
    Extent parcel;
} Arrival;

enum { FRAME_PARCEL, FRAME_SUCCESS, FRAME_FAILURE };

typedef struct {
    int32_t kind, part;
    uint64_t size;
} Frame;

// Goes with a parcel all the way.
typedef struct {
    int32_t wave, port, sender, sequence;
} Label;

struct TaskPipe {
    Str input;
    LIST(Receiveds) inflows;
    int output;
    pthread_mutex_t sending;
    Label next;
};

static void close_task(void *argument) {
    TaskPipe *task = argument;
    munmap((void *)task->input.ptr, task->input.len);
    close(task->output);
}

static Str extent_bytes(const TaskPipe *task, Extent extent) {
    return str_slice(task->input, extent.offset, extent.offset + extent.size);
}

static bool map_input(Str *input, Trailer *trailer) {
    struct stat status;
    TRY(!fstat(STDIN_FILENO, &status) &&
        pread(STDIN_FILENO, trailer, sizeof *trailer, status.st_size - (off_t)sizeof *trailer) ==
            sizeof *trailer &&
        !memcmp(trailer->mark, TRAILER_MARK, sizeof trailer->mark));
    input->len = (size_t)status.st_size;
    input->ptr = mmap(NULL, input->len, PROT_READ, MAP_SHARED, STDIN_FILENO, 0);
    return input->ptr != MAP_FAILED;
}

// Where Spark sets no limit, tasks share half of the memory by their cores. The JVM has the rest.
static void take_share(Runtime *runtime, const Trailer *trailer) {
    enum { LEAST_BYTES = 100000000 };
    size_t cores = (size_t)runtime->threads, threads = MIN((size_t)trailer->threads, cores);
    size_t bytes = (size_t)trailer->memory_bytes ?: runtime->memory_bytes / 3 * 2 / cores * threads;
    runtime->threads = (int)trailer->threads;
    runtime->budget.limit = runtime->memory_bytes = MAX(bytes, LEAST_BYTES);
}

bool task_open(Arena *arena, Runtime *runtime, TaskPipe **out, Str *program, Str *assignment,
               Diag *diag) {
    TaskPipe *task = CLONE(arena, (TaskPipe){.sending = PTHREAD_MUTEX_INITIALIZER});
    Trailer trailer;
    if (!map_input(&task->input, &trailer)) {
        diag_set(diag, E_USAGE, NOWHERE, "standard input holds no task");
        diag_hint(diag, "Spark runs tarn vertex for a job that has --on spark.");
        return false;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // Spark stops a task by killing its Python process.
    // Whatever a library prints must not be taken for a frame.
    task->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    arena_defer(arena, close_task, task);
    task->next = (Label){.wave = (int32_t)trailer.wave, .sender = (int32_t)trailer.task};
    take_share(runtime, &trailer);
    const Arrival *arrivals = (const Arrival *)extent_bytes(task, trailer.arrivals).ptr;
    for (size_t i = 0; i < trailer.arrivals.size / sizeof(Arrival); i++) {
        while (task->inflows.count <= (size_t)arrivals[i].inflow) (void)PUSH(arena, &task->inflows);
        APPEND(arena, &task->inflows.items[arrivals[i].inflow],
               (Received){(int)arrivals[i].sender, extent_bytes(task, arrivals[i].parcel)});
    }
    *program = extent_bytes(task, trailer.program);
    *assignment = extent_bytes(task, trailer.assignment);
    *out = task;
    return true;
}

Receiveds task_inflow(const TaskPipe *task, size_t inflow) {
    return inflow < task->inflows.count ? task->inflows.items[inflow] : (Receiveds){0};
}

static bool write_frame(TaskPipe *task, Frame frame, Str head, Str body) {
    frame.size = head.len + body.len;
    struct iovec pieces[] = {
        {&frame, sizeof frame}, {(void *)head.ptr, head.len}, {(void *)body.ptr, body.len}};
    for (size_t left = sizeof frame + frame.size; left;) {
        ssize_t result = writev(task->output, pieces, COUNT_OF(pieces));
        TRY(result >= 0 || errno == EINTR);
        size_t written = (size_t)MAX(result, 0);
        left -= written;
        for (struct iovec *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++) {
            size_t step = MIN(written, piece->iov_len);
            if (step)
                *piece = (struct iovec){(char *)piece->iov_base + step, piece->iov_len - step};
            written -= step;
        }
    }
    return true;
}

bool task_send(TaskPipe *task, Parcel parcel, Diag *diag) {
    if (parcel.bytes.len > MOST_PARCEL_BYTES)
        return FAIL(diag, E_LIMIT, NOWHERE,
                    "a batch of rows is too large to send between vertices");
    pthread_mutex_lock(&task->sending);
    task->next.port = parcel.port;
    bool ok = write_frame(task, (Frame){.kind = FRAME_PARCEL, .part = parcel.part},
                          (Str){(const char *)&task->next, sizeof task->next}, parcel.bytes);
    task->next.sequence++;
    pthread_mutex_unlock(&task->sending);
    return ok || FAIL(diag, E_CANCELLED, NOWHERE, "the task was stopped");
}

void task_end(TaskPipe *task, const Diag *failure, Str note) {
    pthread_mutex_lock(&task->sending);
    write_frame(task, (Frame){.kind = failure ? FRAME_FAILURE : FRAME_SUCCESS},
                (Str){(const char *)failure, failure ? sizeof *failure : 0}, note);
    pthread_mutex_unlock(&task->sending);
}
