// Each worker gathers a row group, encodes it, and takes the next place in the file for it. Rows
// keep no order.
#include "table/parquet_writer.h"

#include <pthread.h>

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"
#include "delta/types.h"
#include "parquet/footer.h"
#include "table/output.h"

typedef struct {
    PlainList values;
    Buffer definitions;  // Of uint16_t.
} Gathered;

typedef struct {
    Arena *arena;  // Has no parent, since a worker opens it. Holds its groups' summaries too.
    Gathered *columns;
    size_t rows;
    ChunkEncoder *encoder;
    Buffer encoded;
    Builder text;
} Worker;

typedef struct {
    Sink sink;
    Runtime *runtime;
    Columns columns;
    Arena *arena;  // For what `finish` releases.
    ParquetSchema schema;
    OutFile *file;
    Worker *workers;
    pthread_mutex_t lock;  // Guards `arena`, the rest, and the sink's counts.
    RowGroups groups;
} ParquetWriter;

static void start_worker(const ParquetWriter *w, Worker *worker) {
    Budget *budget = &w->runtime->budget;
    Arena *arena = worker->arena = worker->text.arena = arena_open(NULL);
    worker->columns = NEW_ARRAY(arena, Gathered, w->columns.count);
    worker->encoder = chunk_encoder_open(arena, budget);
    buffer_open(&worker->encoded, arena, budget);
    for (size_t i = 0; i < w->columns.count; i++) {
        Gathered *column = &worker->columns[i];
        plain_open(&column->values, arena, budget, physical_width(w->schema.leaves.items[i]->type));
        buffer_open(&column->definitions, arena, budget);
    }
}

static void close_workers(void *writer) {
    ParquetWriter *w = writer;
    for (int i = 0; i < w->runtime->threads; i++) {
        if (w->workers[i].arena) arena_close(w->workers[i].arena);
    }
}

// Other engines have neither GUIDs nor offsets, and get the text that T-SQL shows.
static Str text_at(const Vector *vector, size_t row, Builder *scratch) {
    scratch->len = 0;
    if (vector->type.kind == TYPE_GUID) {
        builder_map_case(scratch, vector_text(vector, row), CASE_UPPER);
    } else if (tsql_is_offset(vector->type)) {
        Value value = vector_get(vector, row);
        char *start = builder_reserve(scratch, FORMAT_BYTES);
        scratch->len = (size_t)(tsql_format_time(start, &value, ' ') - start);
    } else {
        return vector_text(vector, row);
    }
    return builder_str(scratch);
}

SPECIALIZED void gather_fixed(const Vector *vector, size_t rows, size_t width, PlainList *out) {
    char *start = buffer_reserve(&out->bytes, rows * width), *next = start;
    bool widens = type_width(vector->type) != width;
    for (size_t row = 0; row < rows; row++) {
        UInt128 n = 0;
        if (widens) {
            n = (UInt128)vector_integer(vector, row);
        } else {
            memcpy(&n, (const char *)vector->data + row * width, width);
        }
        if (width == sizeof n) n = swap_128(n);
        memcpy(next, &n, width);
        next += vector_is_null(vector, row) ? 0 : width;
    }
    out->bytes.len += (size_t)(next - start);
    out->count = out->bytes.len / width;
}

static void gather(const Vector *vector, size_t rows, Gathered *out, Builder *scratch) {
    uint16_t *definitions = buffer_extend(&out->definitions, rows * sizeof(uint16_t));
    for (size_t row = 0; row < rows; row++) definitions[row] = !vector_is_null(vector, row);
    switch (out->values.width) {
    case 1: gather_fixed(vector, rows, 1, &out->values); break;
    case 4: gather_fixed(vector, rows, 4, &out->values); break;
    case 8: gather_fixed(vector, rows, 8, &out->values); break;
    case 16: gather_fixed(vector, rows, 16, &out->values); break;
    default:
        for (size_t row = 0; row < rows; row++) {
            if (definitions[row]) plain_add_text(&out->values, text_at(vector, row, scratch));
        }
    }
}

static bool write_group(ParquetWriter *w, Worker *worker, Diag *diag) {
    if (!worker->rows) return true;
    RowGroup group = {worker->rows,
                      .chunks = NEW_ARRAY(worker->arena, ChunkSummary, w->columns.count)};
    worker->encoded.len = worker->rows = 0;
    for (size_t i = 0; i < w->columns.count; i++) {
        Gathered *column = &worker->columns[i];
        ColumnValues values = {group.rows, .count = column->values.count, .plain = &column->values};
        if (values.count < group.rows)
            values.definitions = (const uint16_t *)column->definitions.ptr;
        group.chunks[i] = chunk_encode(worker->encoder, w->schema.leaves.items[i], &values,
                                       worker->arena, &worker->encoded);
        plain_clear(&column->values, column->values.width);
        column->definitions.len = 0;
    }
    pthread_mutex_lock(&w->lock);
    group.offset = w->sink.bytes_written;
    w->sink.bytes_written += worker->encoded.len;
    w->sink.rows_written += group.rows;
    APPEND(w->arena, &w->groups, group);
    pthread_mutex_unlock(&w->lock);
    return out_file_write(w->file, group.offset, buffer_str(&worker->encoded), diag);
}

static bool write_batch(Sink *sink, int index, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    ParquetWriter *w = (ParquetWriter *)sink;
    Worker *worker = &w->workers[index];
    if (!worker->arena) start_worker(w, worker);
    size_t bytes = 0;
    for (size_t i = 0; i < w->columns.count; i++) {
        Gathered *column = &worker->columns[i];
        Vector vector = batch->columns[i];
        vector.type = w->columns.items[i].type;
        gather(&vector, batch->rows, column, &worker->text);
        bytes += column->values.bytes.len + column->definitions.len;
    }
    worker->rows += batch->rows;
    bool full = worker->rows >= ROW_GROUP_ROWS || bytes >= affordable_group_bytes(w->runtime);
    return runtime_check(w->runtime, diag) && (!full || write_group(w, worker, diag));
}

static bool write_rest(void *writer, size_t index, int worker, Diag *diag) {
    (void)worker;
    ParquetWriter *w = writer;
    return write_group(w, &w->workers[index], diag);
}

static bool finish(Sink *sink, Diag *diag) {
    ParquetWriter *w = (ParquetWriter *)sink;
    TRY(runtime_parallel(w->runtime, (size_t)w->runtime->threads, write_rest, w, diag));
    Builder footer = {.arena = w->arena};
    footer_encode(&footer, &w->schema, w->groups);
    TRY(out_file_write(w->file, sink->bytes_written, builder_str(&footer), diag) &&
        out_file_finish(w->file, diag));
    sink->bytes_written += footer.len;
    sink->files_written = 1;
    arena_close(w->arena);
    return true;
}

// Every column is optional, as other engines write them, so that a folder's files go together.
static bool add_column(ParquetWriter *w, const Column *column, Diag *diag) {
    Type type = column->type.kind == TYPE_NULL ? TYPE(INT32) : column->type;
    if (!type_is_storable(type))
        return FAIL(diag, E_TYPE_MISMATCH, NOWHERE,
                    "a Parquet file cannot hold column '%.*s', a %s", STR_ARG(column->name),
                    type_name(type));
    schema_add(w->arena, &w->schema,
               (SchemaNode){column->name, OPTIONAL,
                            .type = tsql_is_time(type) ? type : delta_stored_type(type)});
    return true;
}

bool parquet_writer_open(Arena *arena, Runtime *runtime, const ParquetTarget *target, Sink **out,
                         Diag *diag) {
    ParquetWriter *w = NEW(arena, ParquetWriter);
    *w = (ParquetWriter){
        .sink = {.write = write_batch, .finish = finish, .bytes_written = PARQUET_MAGIC.len},
        .runtime = runtime,
        .columns = target->columns,
        .arena = arena_open(arena),
        .workers = NEW_ARRAY(arena, Worker, runtime->threads),
        .lock = PTHREAD_MUTEX_INITIALIZER};
    arena_defer(w->arena, close_workers, w);
    EACH (column, target->columns) TRY(add_column(w, column, diag));
    *out = &w->sink;
    return store_new_file(target->store, target->path, w->arena, &w->file, diag) &&
           out_file_write(w->file, 0, PARQUET_MAGIC, diag);
}
