#include "table/parquet_writer.h"

#include "base/flavor.h"
#include "base/shape.h"
#include "delta/types.h"
#include "table/parquet_part.h"
#include "table/streamer.h"

typedef struct {
    Sink sink;
    Runtime *runtime;
    ParquetTarget target;
    Arena *arena;  // For what `finish` releases.
    ParquetSchema schema;
    Streamer *streamer;
} ParquetWriter;

static bool begin_file(void *writer, Arena *arena, StreamedFile *file, Diag *diag) {
    const ParquetTarget *target = &((ParquetWriter *)writer)->target;
    return store_new_file(target->store, target->path, arena, &file->out, diag);
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    ParquetWriter *w = (ParquetWriter *)sink;
    return runtime_check(w->runtime, diag) &&
           streamer_write(w->streamer, w->target.sorted ? 0 : worker, batch, diag);
}

bool parquet_writer_add_part(Sink *writer, const ParquetPart *part, Diag *diag) {
    ParquetWriter *w = (ParquetWriter *)writer;
    return streamer_add_groups(w->streamer, w->target.store, part->bytes, part->groups, diag);
}

static bool finish(Sink *sink, Diag *diag) {
    ParquetWriter *w = (ParquetWriter *)sink;
    StreamedFiles files;
    TRY(streamer_finish(w->streamer, &files, diag));
    sink->files_written = 1;
    sink->rows_written = files.items->rows;
    sink->bytes_written = files.items->size;
    if (w->target.part) {
        FileRange bytes = {w->target.path, PARQUET_MAGIC.len,
                           files.items->footer_offset - PARQUET_MAGIC.len};
        *w->target.part = (ParquetPart){bytes, files.items->groups, w->schema.leaves.count};
    } else {
        arena_close(w->arena);
    }
    return true;
}

static Type exported_type(Type type) { return tsql_is_time(type) ? type : delta_stored_type(type); }

// Every column is optional, as other engines write them, so that a folder's files go together.
static bool add_column(ParquetWriter *w, const Column *column, Diag *diag) {
    Type type = column->type.kind == TYPE_NULL ? TYPE(INT32) : column->type;
    if (!type_is_storable(type) && !type_is_complex(type))
        return FAIL(diag, E_TYPE_MISMATCH, NOWHERE,
                    "a Parquet file cannot hold column '%.*s', a %s", STR_ARG(column->name),
                    type_name(type));
    size_t leaf = w->schema.leaves.count;
    SchemaNode node = {column->name, OPTIONAL, .type = type, .upper_case = true};
    if (w->target.as_stored) node.storage = column->storage, node.upper_case = column->upper_case;
    schema_add_field(w->arena, &w->schema, node,
                     w->target.as_stored ? delta_stored_type : exported_type);
    for (; w->target.codecs && leaf < w->schema.leaves.count; leaf++)
        w->schema.leaves.items[leaf]->codec = w->target.codecs[column - w->target.columns.items];
    return true;
}

bool parquet_writer_open(Arena *arena, Runtime *runtime, const ParquetTarget *target, Sink **out,
                         Diag *diag) {
    ParquetWriter *w = CLONE(arena, (ParquetWriter){{.write = write_batch, .finish = finish},
                                                    runtime,
                                                    *target,
                                                    .arena = arena_open(arena)});
    EACH (column, target->columns) TRY(add_column(w, column, diag));
    w->streamer =
        streamer_open(w->arena, (Streaming){runtime, target->columns, &w->schema, true, begin_file,
                                            w, target->group_rows, target->group_bytes,
                                            .for_show = !target->as_stored});
    *out = &w->sink;
    return true;
}
