#include "table/streamer.h"

#include <pthread.h>

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "parquet/column.h"
#include "table/output.h"

// A Parquet page's size is a signed 32-bit number.
enum { FILE_BYTES = 128 << 20, MOST_TEXT_BYTES = 1 << 30 };

typedef struct {
    PlainList values;
    Buffer definitions;  // Of uint16_t; empty until a value is null.
} Gathered;

typedef struct {
    Arena *arena;  // Has no parent, since a worker opens it. Holds its groups' summaries too.
    Gathered *columns;
    size_t rows;
    ChunkEncoder *encoder;
    Buffer encoded;
    size_t file;  // Its latest, counted from 1.
} Worker;

struct Streamer {
    Streaming work;
    Worker *workers;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    StreamedFiles files;
};

// Some rows of a batch.
typedef struct {
    size_t first, end;
} Slice;

static void start_worker(const Streaming *work, Worker *worker) {
    Budget *budget = &work->runtime->budget;
    Arena *arena = worker->arena = arena_open(NULL);
    worker->columns = NEW_ARRAY(arena, Gathered, work->columns.count);
    worker->encoder = chunk_encoder_open(arena, budget);
    buffer_open(&worker->encoded, arena, budget);
    for (size_t i = 0; i < work->columns.count; i++) {
        Gathered *column = &worker->columns[i];
        plain_open(&column->values, arena, budget,
                   physical_width(work->schema->columns.items[i]->type));
        buffer_open(&column->definitions, arena, budget);
    }
}

static void close_workers(void *streamer) {
    Streamer *s = streamer;
    for (int i = 0; i < s->work.runtime->threads; i++) {
        if (s->workers[i].arena) arena_close(s->workers[i].arena);
    }
}

Streamer *streamer_open(Arena *arena, Streaming streaming) {
    Streamer *s =
        CLONE(arena, (Streamer){streaming, NEW_ARRAY(arena, Worker, streaming.runtime->threads),
                                PTHREAD_MUTEX_INITIALIZER, .arena = arena});
    arena_defer(arena, close_workers, s);
    return s;
}

static void gather_shown(const Vector *vector, Slice slice, PlainList *out) {
    for (size_t row = slice.first; row < slice.end; row++) {
        if (vector_is_null(vector, row)) continue;
        Value value = vector_get(vector, row);
        char text[FORMAT_BYTES];
        plain_add_text(out, (Str){text, (size_t)(tsql_format_time(text, &value, ' ') - text)});
    }
}

// A short string's cell is its PLAIN encoding.
static void gather_text(const Vector *vector, Slice slice, PlainList *out) {
    for (size_t row = slice.first; row < slice.end; row++) {
        if (vector_is_null(vector, row)) continue;
        const Cell *cell = (const Cell *)vector->data + row;
        if (cell->len > CELL_INLINE_BYTES) {
            plain_add_text(out, cell_str(cell));
        } else {
            memcpy(buffer_extend(&out->bytes, LENGTH_BYTES + cell->len), cell, sizeof *cell);
            plain_end_value(out);
        }
    }
}

SPECIALIZED void gather_fixed(Vector vector, Slice slice, size_t width, PlainList *out) {
    size_t size = (slice.end - slice.first) * width;
    char *start = buffer_reserve(&out->bytes, size), *next = start;
    bool widens = type_width(vector.type) != width;
    if (!vector.valid && !widens && width < sizeof(Wide)) {
        next = mempcpy(start, (const char *)vector.data + slice.first * width, size);
        slice.first = slice.end;
    }
    for (size_t row = slice.first; row < slice.end; row++) {
        UInt128 n = 0;
        if (widens) {
            n = (UInt128)vector_integer(&vector, row);
        } else {
            memcpy(&n, (const char *)vector.data + row * width, width);
        }
        if (width == sizeof n) n = swap_128(n);
        memcpy(next, &n, width);
        next += vector_is_null(&vector, row) ? 0 : width;
    }
    out->bytes.len += (size_t)(next - start);
    out->count = out->bytes.len / width;
}

static void gather_definitions(const Vector *vector, Slice slice, size_t earlier_rows,
                               Buffer *out) {
    if (!vector->valid && !out->len) return;
    size_t missing = out->len ? 0 : earlier_rows;
    uint16_t *next = buffer_extend(out, (missing + slice.end - slice.first) * sizeof *next);
    while (missing--) *next++ = 1;
    for (size_t row = slice.first; row < slice.end; row++) *next++ = !vector_is_null(vector, row);
}

static void gather(const Streaming *work, Worker *worker, size_t column, Vector vector,
                   Slice slice) {
    PlainList *out = &worker->columns[column].values;
    vector.type = work->columns.items[column].type;
    if (!vector_has_null(&vector, slice.end)) vector.valid = NULL;
    gather_definitions(&vector, slice, worker->rows, &worker->columns[column].definitions);
    switch (out->width) {
    case 1: gather_fixed(vector, slice, 1, out); break;
    case 4: gather_fixed(vector, slice, 4, out); break;
    case 8: gather_fixed(vector, slice, 8, out); break;
    case 16: gather_fixed(vector, slice, 16, out); break;
    default:
        if (work->for_show && tsql_is_offset(vector.type)) {
            gather_shown(&vector, slice, out);
        } else {
            gather_text(&vector, slice, out);
        }
    }
}

static bool begin_file(Streamer *s, Diag *diag) {
    StreamedFile file = {.size = PARQUET_MAGIC.len};
    TRY(s->work.begin_file(s->work.context, s->arena, &file, diag) &&
        out_file_write(file.out, 0, PARQUET_MAGIC, diag));
    APPEND(s->arena, &s->files, file);
    return true;
}

static bool place_group(Streamer *s, Worker *worker, RowGroup *group, OutFile **out, Diag *diag) {
    if (!s->work.keeps_order) worker->file = s->files.count;
    if (!worker->file ||
        (!s->work.one_file && s->files.items[worker->file - 1].size >= FILE_BYTES)) {
        TRY(begin_file(s, diag));
        worker->file = s->files.count;
    }
    StreamedFile *file = &s->files.items[worker->file - 1];
    group->offset = file->size;
    file->size += worker->encoded.len;
    file->rows += group->rows;
    APPEND(s->arena, &file->groups, *group);
    *out = file->out;
    return true;
}

static bool write_group(Streamer *s, Worker *worker, Diag *diag) {
    if (!worker->rows) return true;
    size_t columns = s->work.columns.count;
    RowGroup group = {worker->rows, .chunks = NEW_ARRAY(worker->arena, ChunkSummary,
                                                        s->work.schema->leaves.count)};
    worker->encoded.len = worker->rows = 0;
    for (size_t i = 0; i < columns; i++) {
        Gathered *column = &worker->columns[i];
        ColumnValues values = {group.rows, .count = column->values.count, .plain = &column->values};
        if (values.count < group.rows)
            values.definitions = (const uint16_t *)column->definitions.ptr;
        column_encode(worker->encoder, s->work.schema, i, &values, worker->arena, &worker->encoded,
                      group.chunks);
        plain_clear(&column->values, column->values.width);
        column->definitions.len = 0;
    }
    OutFile *out;
    pthread_mutex_lock(&s->lock);
    bool ok = place_group(s, worker, &group, &out, diag);
    pthread_mutex_unlock(&s->lock);
    return ok && out_file_write(out, group.offset, buffer_str(&worker->encoded), diag);
}

static size_t text_bytes(const Batch *batch, Slice slice) {
    size_t bytes = 0;
    for (const Vector *v = batch->columns; v < batch->columns + batch->column_count; v++) {
        for (size_t row = slice.first; type_has_cells(v->type) && row < slice.end; row++)
            bytes += vector_is_null(v, row) ? 0 : ((const Cell *)v->data)[row].len;
    }
    return bytes;
}

// Rows with more text than a row group may have are taken half at a time.
static bool write_slice(Streamer *s, Worker *worker, const Batch *batch, Slice slice, Diag *diag) {
    size_t affordable = affordable_group_bytes(s->work.runtime), text = text_bytes(batch, slice);
    size_t most_rows = MIN(s->work.group_rows ? s->work.group_rows : SIZE_MAX, ROW_GROUP_ROWS);
    size_t room = slice.first + most_rows - worker->rows;
    if (s->work.group_rows && room < slice.end)
        return write_slice(s, worker, batch, (Slice){slice.first, room}, diag) &&
               write_slice(s, worker, batch, (Slice){room, slice.end}, diag);
    if (s->work.group_bytes) affordable = MIN(affordable, s->work.group_bytes);
    size_t middle = (slice.first + slice.end) / 2, bytes = 0;
    if (text > affordable && middle > slice.first)
        return write_slice(s, worker, batch, (Slice){slice.first, middle}, diag) &&
               write_slice(s, worker, batch, (Slice){middle, slice.end}, diag);
    if (text > MOST_TEXT_BYTES) return FAIL(diag, E_LIMIT, NOWHERE, "a row takes more than 1 GB");
    if (text > MAX(affordable, s->work.runtime->budget.limit / 4)) {
        budget_exhausted("a row of this size", diag);
        return false;
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        gather(&s->work, worker, i, batch->columns[i], slice);
        bytes += worker->columns[i].values.bytes.len + worker->columns[i].definitions.len;
    }
    worker->rows += slice.end - slice.first;
    return (worker->rows < most_rows && bytes < affordable) || write_group(s, worker, diag);
}

bool streamer_write(Streamer *s, int index, const Batch *batch, Diag *diag) {
    Worker *worker = &s->workers[index];
    if (!worker->arena) start_worker(&s->work, worker);
    return write_slice(s, worker, batch, (Slice){0, batch->rows}, diag);
}

bool streamer_add_groups(Streamer *s, Store *store, FileRange bytes, RowGroups groups, Diag *diag) {
    TRY(s->files.count || begin_file(s, diag));
    StreamedFile *file = &s->files.items[s->files.count - 1];
    uint64_t offset = file->size;
    EACH (group, groups) {
        APPEND(s->arena, &file->groups,
               (RowGroup){group->rows, group->offset - bytes.offset + offset, group->chunks});
        file->rows += group->rows;
    }
    file->size += bytes.size;
    return store_copy_range(store, s->work.runtime, bytes, file->out, offset, diag);
}

static bool write_rest(void *streamer, size_t index, int worker, Diag *diag) {
    (void)worker;
    Streamer *s = streamer;
    return write_group(s, &s->workers[index], diag);
}

bool streamer_finish(Streamer *s, StreamedFiles *files, Diag *diag) {
    size_t workers = (size_t)s->work.runtime->threads;
    while (workers && !s->workers[workers - 1].rows) workers--;
    TRY(runtime_parallel(s->work.runtime, workers, write_rest, s, diag));
    if (s->work.one_file && !s->files.count) TRY(begin_file(s, diag));
    EACH (file, s->files) {
        Builder footer = {.arena = s->arena};
        footer_encode(&footer, s->work.schema, file->groups);
        TRY(out_file_write(file->out, file->size, builder_str(&footer), diag) &&
            out_file_finish(file->out, diag));
        file->footer_offset = file->size;
        file->size += footer.len;
    }
    *files = s->files;
    return true;
}
