#include "table/file_writer.h"

#include <pthread.h>
#include <stdlib.h>

#include "table/draft.h"
#include "table/file_stats.h"

enum {
    MOST_OPEN_FILES = 64,
    MOST_OPEN_CHUNKS = 16 << 10,  // Their summaries wait in memory for the footer.
    SYNCING_THREADS = 16,  // They only wait, and a file system commits waiting syncs together.
};

struct FileWriter {
    Arena *arena;
    FileWork work;
    Buffer *encoded;  // One for each thread.
    LIST(NewFile *) open_files;
    size_t open_chunks;
    LIST(Piece) pieces;
    atomic_size_t next_piece;
    pthread_mutex_t lock;  // For `placed_groups` and sizes.
    pthread_cond_t placed;
    DataFiles files;
};

FileWriter *file_writer_open(Arena *arena, FileWork work) {
    FileWriter *w = NEW(arena, FileWriter);
    *w = (FileWriter){.arena = arena,
                      .work = work,
                      .encoded = NEW_ARRAY(arena, Buffer, work.threads),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .placed = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < work.threads; i++)
        buffer_open(&w->encoded[i], arena, &work.runtime->budget);
    return w;
}

// Row groups lie in their order, so each waits until the size of the one before it is known.
static uint64_t place_piece(FileWriter *w, const Piece *piece, size_t bytes) {
    NewFile *file = piece->file;
    pthread_mutex_lock(&w->lock);
    while (file->placed_groups != piece->index) pthread_cond_wait(&w->placed, &w->lock);
    uint64_t offset = file->groups.items[file->placed_groups++].offset = file->data.size;
    file->data.size += (int64_t)bytes;
    pthread_cond_broadcast(&w->placed);
    pthread_mutex_unlock(&w->lock);
    return offset;
}

// A task takes the next piece rather than its own, and places even one that fails, so that it
// leaves no gap for the others to wait on.
static bool write_piece(void *writer, size_t index, int worker, Diag *diag) {
    (void)index;
    FileWriter *w = writer;
    TRY(runtime_check(w->work.runtime, diag));
    const Piece *piece = &w->pieces.items[atomic_fetch_add(&w->next_piece, 1)];
    Buffer *encoded = &w->encoded[worker];
    encoded->len = 0;
    bool ok = w->work.encode(w->work.context, piece, worker, encoded, diag);
    uint64_t offset = place_piece(w, piece, encoded->len);
    return ok && out_file_write(piece->file->out, offset, buffer_str(encoded), diag);
}

static int compare_indexes(const void *a, const void *b) {
    size_t left = ((const Piece *)a)->index, right = ((const Piece *)b)->index;
    return (left > right) - (left < right);
}

// Threads that are in different files never wait for one another.
bool file_writer_flush(FileWriter *w, Diag *diag) {
    if (w->pieces.count) qsort(w->pieces.items, w->pieces.count, sizeof(Piece), compare_indexes);
    atomic_store(&w->next_piece, 0);
    Runtime encoding = {.threads = w->work.threads};
    TRY(runtime_parallel(&encoding, w->pieces.count, write_piece, w, diag));
    w->pieces.count = 0;
    return true;
}

static bool finish_file(void *writer, size_t index, int worker, Diag *diag) {
    (void)worker;
    FileWriter *w = writer;
    NewFile *file = w->open_files.items[index];
    Builder footer = {.arena = file->arena};
    footer_encode(&footer, &w->work.format->schema, file->groups);
    TRY(out_file_write(file->out, file->data.size, builder_str(&footer), diag));
    file->data.size += (int64_t)footer.len;
    return out_file_finish(file->out, diag);
}

static bool close_files(FileWriter *w, Diag *diag) {
    TRY(file_writer_flush(w, diag));
    Runtime syncing = {.threads = SYNCING_THREADS};
    TRY(runtime_parallel(&syncing, w->open_files.count, finish_file, w, diag));
    EACH (each, w->open_files) {
        NewFile *file = *each;
        file->data.stats = file_stats(w->work.results, &file->data, file->groups, w->work.format,
                                      w->work.target->table->layout.partition_columns);
        APPEND(w->work.results, &w->files, file->data);
        arena_close(file->arena);
    }
    w->open_files.count = w->open_chunks = 0;
    return true;
}

bool file_writer_begin(FileWriter *w, Values partition, NewFile **out, Diag *diag) {
    if (w->open_files.count == MOST_OPEN_FILES || w->open_chunks > MOST_OPEN_CHUNKS)
        TRY(close_files(w, diag));
    const TableTarget *target = w->work.target;
    Arena *arena = arena_open(w->arena), *results = w->work.results;
    NewFile *file = *out = CLONE(arena, (NewFile){.arena = arena});
    DataFile *data = &file->data;
    EACH (value, partition) APPEND(results, &data->partition, value_copy(results, *value));
    data->path = target_name_file(target, data->partition);
    data->size = (int64_t)PARQUET_MAGIC.len;
    APPEND(w->arena, &w->open_files, file);
    return store_new_file(target->store, data_file_path(arena, target->table, data), arena,
                          &file->out, diag) &&
           out_file_write(file->out, 0, PARQUET_MAGIC, diag);
}

void file_writer_add(FileWriter *w, size_t rows, const void *content) {
    NewFile *file = w->open_files.items[w->open_files.count - 1];
    size_t columns = w->work.format->schema.leaves.count;
    ChunkSummary *chunks = NEW_ARRAY(file->arena, ChunkSummary, columns);
    APPEND(w->arena, &w->pieces,
           (Piece){file, file->groups.count, content, chunks, arena_open(file->arena)});
    APPEND(file->arena, &file->groups, (RowGroup){.rows = rows, .chunks = chunks});
    w->open_chunks += columns;
}

bool file_writer_finish(FileWriter *w, DataFiles *files, Diag *diag) {
    TRY(close_files(w, diag));
    *files = w->files;
    return true;
}
