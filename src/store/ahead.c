#include "store/medium.h"

enum { HEAD_BYTES = 1 << 20, FOOTER_BYTES = 64 << 10, SMALL_FILE_BYTES = 2 * FOOTER_BYTES };

struct FileQueue {
    Store *store;
    KnownFiles files;
    ReadOrder order;
    pthread_mutex_t mutex;  // Guards the rest.
    size_t next;            // The first that no one has started to open.
    struct Opening {
        Arena *arena;  // Null unless the file waits to be taken.
        InFile *file;
    } * openings;
};

static ByteRange first_range(KnownFile file, ReadOrder order) {
    if (order == READ_FROM_START) return (ByteRange){0, HEAD_BYTES};
    if (file.size <= SMALL_FILE_BYTES) return (ByteRange){0, SMALL_FILE_BYTES};
    return (ByteRange){file.size - FOOTER_BYTES, FOOTER_BYTES};
}

bool store_open_known(Store *s, KnownFile file, ReadOrder order, Arena *arena, InFile **out,
                      Diag *diag) {
    FirstRead first = {.range = first_range(file, order)};
    return medium_of(s, file.path)->open_file(s, file.path, first, arena, out, diag);
}

void in_file_expect(InFile *file, ByteRanges ranges, ReadCount count) {
    if (file->medium->expect) file->medium->expect(file, ranges, count);
}

static void close_opening(void *arena) {
    if (arena) arena_close(arena);
}

static void close_queue(void *argument) {
    const FileQueue *queue = argument;
    for (size_t i = 0; i < queue->next; i++) close_opening(queue->openings[i].arena);
}

FileQueue *file_queue_open(Arena *arena, Store *s, KnownFiles files, ReadOrder order) {
    FileQueue *queue =
        CLONE(arena, (FileQueue){s, files, order, PTHREAD_MUTEX_INITIALIZER,
                                 .openings = NEW_ARRAY(arena, struct Opening, files.count)});
    arena_defer(arena, close_queue, queue);
    return queue;
}

// A failure here comes again when the file is taken.
static void start_opening(FileQueue *queue, size_t index) {
    KnownFile known = queue->files.items[index];
    if (!known.path.len || !store_is_remote(queue->store, known.path)) return;
    struct Opening opening = {.arena = arena_open(NULL)};
    FirstRead first = {first_range(known, queue->order), .in_background = true};
    if (cloud_medium.open_file(queue->store, known.path, first, opening.arena, &opening.file,
                               &(Diag){0})) {
        queue->openings[index] = opening;
    } else {
        arena_close(opening.arena);
    }
}

bool file_queue_take(FileQueue *queue, size_t index, Arena *arena, InFile **out, Diag *diag) {
    size_t ahead = MIN(STORE_WORKERS, transfer_limit_bytes(queue->store) / HEAD_BYTES);
    pthread_mutex_lock(&queue->mutex);
    queue->next = MAX(queue->next, index + 1);
    while (queue->next < MIN(index + 1 + ahead, queue->files.count))
        start_opening(queue, queue->next++);
    struct Opening opening = queue->openings[index];
    queue->openings[index].arena = NULL;
    pthread_mutex_unlock(&queue->mutex);
    if (!opening.arena)
        return store_open_known(queue->store, queue->files.items[index], queue->order, arena, out,
                                diag);
    arena_defer(arena, close_opening, opening.arena);
    *out = opening.file;
    return opening.file->medium->await_open(opening.file, diag);
}
