// Writes an output file, or a file set. A set's rows arrive sorted by their paths, so one file is
// open at a time, however many there are.
#include "bind/files/stager.h"
#include "streams/streams.h"

static bool open_one_file(Arena *arena, Runtime *runtime, const Write *write, Sink **out,
                          Diag *diag) {
    return write->kind == WRITE_TEXT
               ? text_writer_open(arena, runtime, &write->text, out, diag)
               : parquet_writer_open(arena, runtime, &write->parquet, out, diag);
}

typedef struct {
    Sink sink;
    Runtime *runtime;
    const Write *write;
    Batch slice;
    Arena *file_arena;  // Has no parent, since the workers use it.
    Sink *file;
    Str path;
} Dealer;

static bool close_file(Sink *sink, Diag *diag) {
    Dealer *d = (Dealer *)sink;
    if (!d->file) return true;
    TRY(d->file->finish(d->file, diag));
    sink->rows_written += d->file->rows_written;
    sink->files_written += d->file->files_written;
    sink->bytes_written += d->file->bytes_written;
    d->file = NULL;
    arena_reset(d->file_arena);
    return true;
}

static bool open_file(Dealer *d, Str path, Diag *diag) {
    Write write = *d->write;
    d->path = str_copy(d->file_arena, path);
    return runtime_check(d->runtime, diag) &&
           stage_file(write.file_set, d->path, d->file_arena, &write, diag) &&
           open_one_file(d->file_arena, d->runtime, &write, &d->file, diag);
}

static void copy_rows(const Vector *from, size_t first, size_t rows, Vector *to) {
    size_t width = type_width(to->type);
    memcpy(to->data, (const char *)from->data + first * width, rows * width);
    memset(to->valid, 0xFF, BATCH_ROWS / 8);
    for (size_t row = 0; from->valid && row < rows; row++) {
        if (vector_is_null(from, first + row)) vector_set_null(to, row);
    }
}

static bool deal_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    Dealer *d = (Dealer *)sink;
    const Vector *paths = &batch->columns[d->slice.column_count];
    for (size_t first = 0, end = 0; first < batch->rows; first = end) {
        Str path = vector_text(paths, first);
        while (end < batch->rows && str_equal(vector_text(paths, end), path)) end++;
        if (!d->file || !str_equal(path, d->path))
            TRY(close_file(sink, diag) && open_file(d, path, diag));
        d->slice.rows = end - first;
        for (size_t i = 0; i < d->slice.column_count; i++)
            copy_rows(&batch->columns[i], first, d->slice.rows, &d->slice.columns[i]);
        TRY(d->file->write(d->file, worker, &d->slice, order, diag));
    }
    return true;
}

static void close_dealer(void *dealer) { arena_close(((Dealer *)dealer)->file_arena); }

bool open_file_sink(Arena *arena, Runtime *runtime, const Write *write, Sink **out, Diag *diag) {
    if (!write->file_set) return open_one_file(arena, runtime, write, out, diag);
    Columns columns = write->text.columns;
    Dealer *d = CLONE(arena, (Dealer){{.write = deal_batch, .finish = close_file},
                                      runtime,
                                      write,
                                      {NEW_ARRAY(arena, Vector, columns.count), columns.count, 0},
                                      .file_arena = arena_open(NULL)});
    arena_defer(arena, close_dealer, d);
    for (size_t i = 0; i < columns.count; i++)
        d->slice.columns[i] = vector_new(arena, columns.items[i].type, BATCH_ROWS);
    *out = &d->sink;
    return true;
}
