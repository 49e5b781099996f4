// Writes an object. Ranges come in any order, and a job may have many files open, so each part is
// gathered in a spill file. A thread sends it once it is full; only those on their way take memory.
// The first part waits for the end, since it may be amended, and is often the whole object.
#include <stdlib.h>

#include "store/cloud/cloud.h"

enum { FIRST_PART_BYTES = 8 << 20, PARTS_OF_A_SIZE = 1000, MOST_DOUBLINGS = 8 };

typedef struct Output Output;

typedef struct {
    Output *output;
    PartPlace place;
    Arena *arena;  // Of the spill file; null once it has been sent.
    SpillFile *spill;
    uint64_t filled_bytes;
    bool started, threaded;
    pthread_t thread;
} Part;

struct Output {
    OutFile file;
    Store *store;
    Str path;
    ObjectPlace place;

    pthread_mutex_t beginning;  // Guards the next two.
    Arena *upload_arena;
    Upload *upload;

    pthread_mutex_t mutex;  // Guards the rest.
    Arena *arena;
    LIST(Part *) parts;  // By number; null where nothing has been written.
    size_t joined;       // No part before it has a thread to join.
    uint64_t size;
    Diag *failure;
};

PartPlace part_at(uint64_t offset) {
    uint64_t start = 0, size = FIRST_PART_BYTES;
    size_t number = 0;
    for (int i = 0; i < MOST_DOUBLINGS && offset - start >= PARTS_OF_A_SIZE * size; i++) {
        start += PARTS_OF_A_SIZE * size;
        number += PARTS_OF_A_SIZE;
        size *= 2;
    }
    uint64_t before = (offset - start) / size;
    return (PartPlace){number + before, {start + before * size, size}};
}

// Two parts may always be on their way, so that one is read while the other is sent.
static void await_room(Store *s, size_t size) {
    pthread_mutex_lock(&s->transfer_mutex);
    while (s->uploading_bytes > size && s->uploading_bytes + size > transfer_limit_bytes(s))
        pthread_cond_wait(&s->uploaded, &s->transfer_mutex);
    s->uploading_bytes += size;
    pthread_mutex_unlock(&s->transfer_mutex);
}

static void leave_room(Store *s, size_t size) {
    pthread_mutex_lock(&s->transfer_mutex);
    s->uploading_bytes -= size;
    pthread_cond_broadcast(&s->uploaded);
    pthread_mutex_unlock(&s->transfer_mutex);
}

static bool send_bytes(Output *o, Part *part, Str bytes, bool is_whole, Diag *diag) {
    Container *c = o->place.container;
    if (is_whole)
        return object_put(c, o->place.key, bytes, (Precondition){0}, part->arena, &(Written){0},
                          diag);
    Upload *begun;
    pthread_mutex_lock(&o->beginning);
    if (!o->upload && upload_begin(c, o->place.key, o->upload_arena, &begun, diag))
        o->upload = begun;
    begun = o->upload;
    pthread_mutex_unlock(&o->beginning);
    return begun && upload_part(begun, part->place.number, bytes, diag);
}

// Room for it has been taken.
static void *send_part(void *argument) {
    Part *part = argument;
    Output *o = part->output;
    Diag diag = {0};
    size_t size = part->place.range.size;
    bool is_whole = !part->place.number && o->parts.count == 1;
    char *bytes = malloc(size + 1);
    if (!bytes) budget_exhausted("an upload", &diag);
    bool ok = bytes && spill_read(part->spill, 0, bytes, size, &diag) &&
              send_bytes(o, part, (Str){bytes, size}, is_whole, &diag);
    free(bytes);
    arena_close(part->arena);
    pthread_mutex_lock(&o->mutex);
    part->arena = NULL;
    if (!ok && !o->failure) o->failure = CLONE(o->arena, diag);
    pthread_mutex_unlock(&o->mutex);
    leave_room(o->store, size);
    return NULL;
}

static void start_sending(Output *o, Part *part) {
    await_room(o->store, part->place.range.size);
    pthread_mutex_lock(&o->mutex);
    part->started = true;
    bool threaded = part->threaded = !pthread_create(&part->thread, NULL, send_part, part);
    for (; o->joined < o->parts.count; o->joined++) {
        Part *earlier = o->parts.items[o->joined];
        if (!earlier || earlier->arena) break;
        if (earlier->threaded) pthread_join(earlier->thread, NULL);
        earlier->threaded = false;
    }
    pthread_mutex_unlock(&o->mutex);
    if (!threaded) send_part(part);
}

static void await_parts(Output *o) {
    EACH (part, o->parts) {
        if (*part && (*part)->threaded) pthread_join((*part)->thread, NULL);
        if (*part) (*part)->threaded = false;
    }
}

static bool check_failure(const Output *o, Diag *diag) {
    if (o->failure) *diag = *o->failure;
    return !o->failure;
}

// Under the mutex.
static bool find_part(Output *o, PartPlace place, Part **out, Diag *diag) {
    TRY(check_failure(o, diag));
    if (place.number >= UPLOAD_PARTS_MAX)
        return FAIL(diag, E_LIMIT, NOWHERE, "%s is too large for an object store",
                    show_path(o->path).text);
    while (o->parts.count <= place.number) APPEND(o->arena, &o->parts, NULL);
    *out = o->parts.items[place.number];
    if (*out) return true;
    Part part = {o, place, .arena = arena_open(NULL)};
    if (!store_new_spill(o->store, part.arena, &part.spill, diag)) {
        arena_close(part.arena);
        return false;
    }
    *out = o->parts.items[place.number] = CLONE(o->arena, part);
    return true;
}

static bool write_to_part(Output *o, PartPlace place, uint64_t offset, Str bytes, Diag *diag) {
    Part *part;
    pthread_mutex_lock(&o->mutex);
    bool ok = find_part(o, place, &part, diag);
    pthread_mutex_unlock(&o->mutex);
    TRY(ok && spill_write(part->spill, offset - place.range.offset, bytes, diag));
    pthread_mutex_lock(&o->mutex);
    o->size = MAX(o->size, offset + bytes.len);
    bool is_full = (part->filled_bytes += bytes.len) == place.range.size;
    pthread_mutex_unlock(&o->mutex);
    if (is_full && place.number) start_sending(o, part);
    return true;
}

bool cloud_write(OutFile *file, uint64_t offset, Str bytes, Diag *diag) {
    for (size_t done = 0, size; done < bytes.len; done += size) {
        PartPlace place = part_at(offset + done);
        size = MIN(bytes.len - done, place.range.offset + place.range.size - (offset + done));
        TRY(write_to_part((Output *)file, place, offset + done, str_slice(bytes, done, done + size),
                          diag));
    }
    return true;
}

bool cloud_finish(OutFile *file, Diag *diag) {
    Output *o = (Output *)file;
    TRY(o->parts.count || write_to_part(o, part_at(0), 0, STR(""), diag));
    EACH (each, o->parts) {
        Part *part = *each;
        assert(part);
        if (part->started) continue;
        part->place.range.size = MIN(part->place.range.size, o->size - part->place.range.offset);
        assert(part->filled_bytes >= part->place.range.size);
        start_sending(o, part);
    }
    await_parts(o);
    return check_failure(o, diag) && (!o->upload || upload_finish(o->upload, o->parts.count, diag));
}

static void close_output(void *argument) {
    Output *o = argument;
    await_parts(o);
    EACH (part, o->parts) {
        if (*part && (*part)->arena) arena_close((*part)->arena);
    }
    arena_close(o->upload_arena);
    arena_close(o->arena);
}

bool cloud_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag) {
    ObjectPlace place;
    TRY(locate_file(s, path, arena, &place, diag));
    Output *o = CLONE(arena, (Output){{.medium = &cloud_medium},
                                      s,
                                      str_copy(arena, path),
                                      place,
                                      PTHREAD_MUTEX_INITIALIZER,
                                      arena_open(NULL),
                                      .mutex = PTHREAD_MUTEX_INITIALIZER,
                                      .arena = arena_open(NULL),
                                      .joined = 1});
    arena_defer(arena, close_output, o);
    *out = &o->file;
    return true;
}
